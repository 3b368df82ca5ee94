"""Reads which other services an error message names."""

import re
from collections.abc import Collection, Iterable

_GENERIC_ENDING = re.compile(r"[-_. ]?(service|svc|server)$")
_PATH = re.compile(r"/[\w./-]+")
_SEPARATOR = re.compile(r"[-_. ]")


class Names:
    """Finds known services in text, however their names are joined or capitalised."""

    def __init__(self, services: Iterable[str]) -> None:
        self._full = {service: _as_words(service) for service in services}
        stems = {service: _GENERIC_ENDING.sub("", service.lower()) for service in self._full}
        self._short = {
            service: _as_words(stem, plural=True)
            for service, stem in stems.items()
            if len(stem) > 2
        }

    def blamed(self, text: str, author: str, callees: Collection[str]) -> list[str]:
        """The services that `author` blames in `text`.

        Failing a full name, the author's own callees are also known by their stem: "could not get
        cart" blames cart-service. Wrapped errors end with their cause, so the last one counts.
        """
        matches = [
            (match.span(), service)
            for service, pattern in self._full.items()
            for match in pattern.finditer(text)
        ]
        spans = {span for span, _ in matches}
        named = {service for span, service in matches if not _inside_another(span, spans)}
        if named := named - {author}:
            return sorted(named)
        # The path of the failed request says what the user wanted, not what broke.
        rest = _PATH.sub(" ", self._full[author].sub(" ", text))
        mentions = [
            (match.start(), callee)
            for callee in self._short.keys() & set(callees)
            for match in self._short[callee].finditer(rest)
        ]
        return [max(mentions)[1]] if mentions else []


def _as_words(name: str, *, plural: bool = False) -> re.Pattern[str]:
    joined = r"[-_. ]?".join(re.escape(word) for word in _SEPARATOR.split(name))
    if plural:
        joined = f"{joined[:-1]}(?:y|ies)" if joined.endswith("y") else f"{joined}s?"
    return re.compile(rf"(?<![a-z0-9]){joined}(?![a-z0-9])", re.IGNORECASE)


def _inside_another(span: tuple[int, int], spans: set[tuple[int, int]]) -> bool:
    """As "payment" is in "inside-payment"."""
    return any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in spans)
