"""A message's own line: masked, cut into clauses, and scored against the examples.

It takes a few milliseconds, and the first time far more, so it is used off the event loop.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import dropwhile

from agent.environments import Environments
from agent.name_matching import names_a_kind
from agent.request import Declined
from agent.sources.protocols import Traces
from bot.understanding.action_talk import ActionTalk, talk_of_actions
from bot.understanding.action_words import action_words, plain_rest
from bot.understanding.clauses import ScoredClause, clauses_of
from bot.understanding.intents import Intent
from bot.understanding.lexicon import lexicon, word_list
from bot.understanding.masking import Masked, mask
from bot.understanding.moods import ASKING, is_a_question
from bot.understanding.orders import corrected, is_misaimed, order_for
from bot.understanding.pastes import is_pasted
from bot.understanding.phrasing import LONGEST_COMMAND, own_line
from bot.understanding.repertoire import (
    REMARK,
    REQUESTS,
    RULE_OUT,
    UNDO,
    WHAT_IF,
    Askable,
    Repertoire,
)
from bot.understanding.which_environment import without_places
from bot.understanding.which_service import could_be_service

# What the best score must reach, and by how much it must lead that of any other family.
_LIKELY = (0.2, 0.06)
# The same, for what is costly to get wrong.
_CLEAR = (0.3, 0.12)
_MOST_CLAUSES = 12
_ONE_REQUEST = word_list(
    "trace, span, hop, waterfall, critical path, example, sample, time, breakdown, break down, "
    "a slow, a failed, a failing, one, 链路, 调用链, 瀑布图, 关键路径, 个, 条, 例子, 时间, 耗时"
)


class ParsedMessage:
    def __init__(self, text: str, environments: Environments, repertoire: Repertoire) -> None:
        self.text, self.line = text, own_line(text)
        self.environments = environments
        self.repertoire = repertoire

    def of_line(self, line: str) -> "ParsedMessage":
        return ParsedMessage(line, self.environments, self.repertoire)

    @cached_property
    def masked(self) -> Masked:
        return mask(self.line, self.environments)

    @cached_property
    def scores(self) -> dict[str, float]:
        """Without whatever would change something, and is denied or only asked about."""
        by_name = self.repertoire.by_name
        scores = self.repertoire.scores(self.masked)
        return {name: score for name, score in scores.items() if not self.denies(by_name[name])}

    @cached_property
    def has_traces(self) -> bool:
        return any(catalog.has(Traces) for catalog in self.environments.catalogs.values())

    def denies(self, askable: Askable) -> bool:
        text = self.masked.text
        if askable.teaches and is_a_question(text):
            return True
        if askable.sort == "action" and action_words()[askable.name].unless.find(text):
            return True
        if askable.family == REQUESTS and not (self.has_traces or _ONE_REQUEST.find(text)):
            # "Any failed requests?" is then for the logs and metrics to answer.
            return True
        cues = word_list(askable.cues).find_all(text)
        marks = lexicon().moods["denies"]

        def is_denied(cue: re.Match[str]) -> bool:
            before = text[: cue.start()]
            return any(
                not plain_rest(before[mark.end() :]) and "," not in before[mark.end() :]
                for mark in marks.find_all(before)
            )

        return (
            any(map(is_denied, [*cues[-1:], *word_list(askable.name).find_all(text)]))
            if askable.cues
            else False
        )

    def needs_confirming(self, askable: Askable) -> bool:
        is_uncued = askable.cues and not word_list(askable.cues).find(self.masked.text)
        return askable.needs_confirming or bool(is_uncued)

    @cached_property
    def clauses(self) -> list[ScoredClause]:
        clauses = clauses_of(self.line)[:_MOST_CLAUSES]
        masks = [
            mask(without_places(each.words, self.environments), self.environments)
            for each in clauses
        ]
        return list(map(ScoredClause, clauses, masks, map(self.repertoire.scores, masks)))

    @cached_property
    def talk(self) -> list[ActionTalk]:
        return talk_of_actions(self.clauses)

    @property
    def has_paste(self) -> bool:
        """Or is too long to have been read whole."""
        is_cut = len(self.text) > 2 * LONGEST_COMMAND or len(self.clauses) == _MOST_CLAUSES
        return is_cut or is_pasted(self.line) or "\n" in self.text.strip()

    def words_of(self, talk: ActionTalk) -> str:
        return self.clauses[talk.position].clause.words

    def best(self, scores: Mapping[str, float], *, clearly: bool = False) -> Askable | None:
        """None unless it is far enough ahead."""
        if not scores:
            return None
        by_name = self.repertoire.by_name
        best = by_name[next(iter(scores))]
        families: defaultdict[str, list[float]] = defaultdict(list)
        for name, score in scores.items():
            families[by_name[name].family or name].append(max(score, 0))
        own = sum(families.pop(best.family or best.name)[:2])
        least, lead = _CLEAR if clearly or best.teaches else _LIKELY
        return best if own >= least and own - max(map(max, families.values())) >= lead else None

    def intent_for(self, name: str, words: str = "") -> Intent:
        """With its slots filled from `words`: by default the clause that asks, or the line."""
        # Finding the talk of actions builds the index of examples, which is slow.
        spoken = self.talk if name in action_words() else []
        asking = [each for each in spoken if each.action == name and each.mood in ASKING]
        words = words or (self.words_of(asking[0]) if asking else self.line)
        sort = self.repertoire.by_name[name].sort
        if name == UNDO:
            return Intent("undo", name, words=words)
        if sort == "action":
            return corrected(
                order_for(name, words, self.line, self.environments), self._correction(words)
            )
        if sort == "investigate":
            rules_out = self._ruled_out() if name == RULE_OUT else []
            return Intent("investigate", name, words=words, rules_out=rules_out)
        if sort == "look":
            return Intent("look", name, words=words)
        if name == WHAT_IF and (talk := [each for each in self.talk if each.action != UNDO]):
            order = self.intent_for(talk[0].action, self.words_of(talk[0]))
            args = {**order.args, "tool": order.name}
            return replace(order, kind="command", name=name, args=args, words="")
        # What follows the first line may be the paste that a command is about.
        words = self.text if words == self.line else words
        return Intent("command", REMARK if sort == "remark" else name, words=words)

    def doubts(self, order: Intent, *, is_vouched_for: bool = False) -> bool:
        """Whether the words give reason to doubt that they ask for that action on that target."""
        moods = {each.mood for each in self.talk if each.action == order.name}
        is_quoted = self.masked.all("quote") and not moods
        is_unsaid = moods and moods.isdisjoint(ASKING)
        is_off_target = order.kind == "act" and is_misaimed(
            order, self.environments, is_vouched_for=is_vouched_for
        )
        return bool(order.is_guess or is_quoted or is_unsaid or is_off_target or self.has_paste)

    def declined(self) -> list[Declined]:
        catalogs = self.environments.catalogs.values()
        declined = []
        for talk in self.talk:
            if talk.mood in ("forbids", "tried") and talk.action != UNDO:
                typed = self.clauses[talk.position].masked.all("service")
                named = [
                    name for word in typed for each in catalogs for name in each.names.called(word)
                ]
                declined += [Declined(tool=talk.action, service=name) for name in named]
                declined += [] if named else [Declined(tool=talk.action)]
        return list(dict.fromkeys(declined))

    def is_a_name(self, typed: str) -> bool:
        catalogs = self.environments.catalogs.values()
        is_strange = any(catalog.names.strangers_in(typed) for catalog in catalogs)
        return could_be_service(typed, self.environments) or names_a_kind(typed) or is_strange

    def _correction(self, words: str) -> Masked | None:
        """The last clause after those words that only gives another target or number."""
        later = list(dropwhile(lambda each: each.clause.words != words, self.clauses))[1:]
        corrects = lexicon().moods["corrects"]
        if not any(corrects.find(each.masked.text) for each in later):
            return None
        given = [
            each.masked
            for each in later
            if (each.masked.all("service") or each.masked.all("count"))
            and not plain_rest(each.masked.text, corrects)
            and not re.match("not |不是", each.masked.text)
        ]
        return given[-1] if given else None

    def _ruled_out(self) -> list[str]:
        """Only where the words leave no doubt, since it can refute a case."""
        named = list(dict.fromkeys(self.masked.all("service")))
        is_hedged = is_a_question(self.masked.text) or lexicon().moods["hedge"].find(self.line)
        return named if len(named) == 1 and not is_hedged else []
