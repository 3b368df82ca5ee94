"""What a question about health asks after, and whether the readings speak to it.

A word counts as heard only if it is ordinary, names a service that was read, or has a reading of
its own. So a thing that nobody thought of is never called healthy.
"""

import re
from collections.abc import Iterator, Mapping

from agent.analysis.digests import Observation
from agent.analysis.signals import kind_of, words_of
from agent.catalog import Catalog, Service, fold, whole_word
from agent.request import Request
from agent.vocabulary import Topic, vocabulary
from memory.phrases import Phrase, names, say, shorten

_MOST_READ_CHARACTERS = 2000
_CLAUSE_END = re.compile(r"[,;!?\n，。；！？]|\.(?:\s|$)| [-–—] ")
# Links, mentions and emoji.
_NO_WORDS = re.compile(r"https?://\S+|@\S+|(?<!\w):[a-z_+-]+:")
_AMOUNT = re.compile(r"v?\d+(?:am|pm|[smhd]|ms|mins?|hrs?|ish)?")


def unheard(
    text: str, asked_about: list[str], observations: Mapping[str, Observation], catalog: Catalog
) -> Iterator[Phrase]:
    """What the text speaks of, and no reading does. With no service asked about, any will do."""
    words, read = vocabulary(), [catalog.services[n] for n in observations if n in catalog.services]
    about = [name for name in asked_about if name in observations]
    seen = [observations[name] for name in about or observations]
    metrics = [metric for each in seen for metric in _metrics_of(each)]
    measured = {word for metric in metrics for word in words_of(metric).split()}
    called = _words_for(read, catalog)
    for clause in _CLAUSE_END.split(_NO_WORDS.sub(" ", text[:_MOST_READ_CHARACTERS])):
        plain = words.in_english(_without_names(clause, read))
        said = [words.respelt(word, called) for word in words.split(plain, called)]
        strange = [
            word
            for word in said
            if not (words.knows(word) or _AMOUNT.fullmatch(word))
            and {word, word.removesuffix("s"), f"{word}s"}.isdisjoint(called | measured)
            and not any(name in observations for name in catalog.called(word))
        ]
        is_of_nothing_known = not about and len(catalog.services) > 1 and _complains(said)
        if strange or is_of_nothing_known:
            yield say("doubt.unheard", words=shorten(clause, 100))
            continue
        for topic in dict.fromkeys(filter(None, map(words.topic_of, said))):
            if not _is_shown(words.topics[topic], metrics, seen):
                key = "doubt.no_reading.of" if about else "doubt.no_reading"
                yield say(key, topic=say(f"topic.{topic}"), services=names(about[:3]))


def quoted_alert(request: Request) -> str | None:
    """The alert that the request came with, unless it is known to be over."""
    words = vocabulary()
    for quote in reversed(request.quotes):
        if quote.source != "alert":
            continue
        if request.unasked:
            return quote.text
        title = words.split(quote.text.strip().partition("\n")[0])
        if _is_recovery(title):
            return None
        if words.good_news.isdisjoint(title) or not words.bad_news.isdisjoint(title):
            return quote.text
    return None


def opening_complaint(request: Request) -> str | None:
    """What a person began the thread with, which a bare "can you check?" is about."""
    first = next(iter(request.quotes), None)
    if first is None or first.source != "thread":
        return None
    return None if _is_recovery(vocabulary().split(first.text[:100])) else first.text


def _is_recovery(title: list[str]) -> bool:
    return not vocabulary().recoveries.isdisjoint(title[:2]) and "firing" not in title


def _complains(said: list[str]) -> bool:
    """It takes a failure for granted. If that is of no known service, it was seen elsewhere."""
    words = vocabulary()
    if not any(word in words.failures for word in said):
        return False
    is_question = any(word in words.asking for word in (*said[:1], *said[-1:])) or any(
        word in words.wondering for word in said
    )
    return not is_question or not words.asking_why.isdisjoint(said)


def _is_shown(topic: Topic, metrics: list[str], seen: list[Observation]) -> bool:
    if topic.status:
        return any(each.status for each in seen)
    named = topic.named and re.compile(rf"\b(?:{topic.named})\b")
    return any(
        kind_of(metric) in topic.kinds or (named and named.search(words_of(metric)))
        for metric in metrics
    )


def _metrics_of(seen: Observation) -> list[str]:
    if seen.metrics is None or seen.metrics.stale:
        return []
    return [*seen.metrics.steady, *(shift.metric for shift in seen.metrics.shifts)]


def _words_for(services: list[Service], catalog: Catalog) -> set[str]:
    spellings = [catalog.environment]
    for service in services:
        spellings += [*service.every_name, (service.subject and service.subject.namespace) or ""]
    return {word for each in spellings for word in re.findall(r"[^\W_]+", each.casefold())}


def _without_names(clause: str, services: list[Service]) -> str:
    """A word inside a service's whole name, such as "queue", asks after nothing more."""
    folded = fold(clause)
    spellings = {fold(name) for service in services for name in service.every_name}
    for spelling in sorted(spellings, key=len, reverse=True):
        if spelling in folded:
            folded = whole_word(spelling).sub(" it ", folded)
    return folded
