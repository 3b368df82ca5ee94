"""Takes a model's choice of what people stated, as far as the text bears it out."""

from collections.abc import Sequence

from agent.reasoners.lessons import ThreadExcerpt, ThreadExcerpts
from bot.chat.adapter import Comment
from bot.learning.cues import clause_spans, has, is_question, own_words, sentences, trimmed
from bot.learning.lesson import Lesson, Statement


def as_chosen(chosen: ThreadExcerpts, comments: Sequence[Comment]) -> Lesson | None:
    """None if anything that it chose was not said."""
    cause, fix = (_stated(each, comments) if each else None for each in (chosen.cause, chosen.fix))
    if (chosen.cause and not cause) or (chosen.fix and not fix):
        return None
    return Lesson(cause, fix)


def _stated(excerpt: ThreadExcerpt, comments: Sequence[Comment]) -> Statement | None:
    words = trimmed(excerpt.words)
    if not (words and 1 <= excerpt.message <= len(comments)):
        return None
    comment = comments[excerpt.message - 1]
    if words not in own_words(comment.text) or not (parts := sentences(words)):
        return None
    around = next((each for each in sentences(comment.text) if parts[0] in each), None)
    if around is None or is_question(around):
        return None
    # "The cache" stands in "it is not the cache" too.
    at = around.index(parts[0])
    clause = next((around[a:b] for a, b in clause_spans(around) if b > at), around)
    return None if has(clause, "denial", "guess") else Statement(comment.author, words)
