"""Finds the actions that a message speaks of, each with its mood."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.understanding.action_words import ActionWords, action_words, plain_rest
from bot.understanding.clauses import ScoredClause
from bot.understanding.lexicon import lexicon
from bot.understanding.moods import ASKING, Mood, SpokenOf
from bot.understanding.repertoire import DECLINED, TRIED, UNDO


@dataclass(frozen=True)
class ActionTalk:
    action: str
    mood: Mood
    # Of its clause.
    position: int


def talk_of_actions(clauses: Sequence[ScoredClause]) -> list[ActionTalk]:
    talk: list[ActionTalk] = []
    for position, scored in enumerate(clauses):
        follows = talk and talk[-1].position == position - 1
        tied = talk[-1] if follows and scored.clause.is_tied else None
        own = [
            ActionTalk(words.name, SpokenOf(words, verb, clauses, position).mood, position)
            for words, verb in _verbs_in(scored)
        ]
        if tied and not own and scored.masked.all("service") and not plain_rest(scored.masked.text):
            # "Restart orders and payments".
            own = [ActionTalk(tied.action, tied.mood, position)]
        # "Cancel the silence" forbids none.
        is_undoing = any(each.action == UNDO and each.mood == "order" for each in own)
        talk += [each for each in own if each.mood not in ASKING and not is_undoing]
        # "Undo the rollback" asks for one thing.
        if asking := [each for each in own if each.mood in ASKING]:
            meant = max(asking, key=lambda each: scored.scores.get(each.action, 0))
            mood = tied.mood if tied and tied.mood != "order" else meant.mood
            talk.append(ActionTalk(meant.action, mood, position))
    return talk


def _verbs_in(scored: ScoredClause) -> list[tuple[ActionWords, re.Match[str]]]:
    """Each action's plain verb, and an idiom for the one that the clause is most like."""
    text = scored.masked.text
    every = {name: words for name, words in action_words().items() if not words.unless.find(text)}
    found = [(words, verb) for words in every.values() if (verb := words.verbs.find(text))]
    likeliest = every.get(next((name for name in scored.scores if name in every), ""))
    if likeliest is None or likeliest.verbs.find(text):
        return found
    has_an_object = (
        likeliest.objects.find(text) or lexicon().synonyms["instances"].find(text) or "{" in text
    )
    is_talked_of = not found and has_an_object and scored.best in (TRIED, DECLINED)
    is_like = scored.best == likeliest.name or is_talked_of
    idiom = likeliest.idioms.find(text) if is_like else None
    # The "roll" of "roll back" is no second action.
    if idiom and not any(
        verb.start() <= idiom.start() < verb.end() and verb[0] != idiom[0] for _, verb in found
    ):
        found.append((likeliest, idiom))
    return found
