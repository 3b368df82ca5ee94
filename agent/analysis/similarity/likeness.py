"""How alike the present incident and a past one are, by their fingerprints or by a text."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping

from agent.analysis.digests import Observation
from agent.analysis.metrics import signals
from agent.analysis.similarity.features_from_text import (
    MOST_CHARACTERS,
    TextSign,
    signs_in,
    words_in,
)
from agent.analysis.similarity.fingerprints import (
    MOST_FEATURES,
    Fingerprint,
    feature,
    heaviest,
    log_feature,
    series_feature,
)
from agent.analysis.weights import Weights
from memory.phrases import shorten

# A report cuts a template to this length.
_QUOTED_LENGTH = 140
# This much of an error's words must be in a quoted line.
_SAME_ERROR = 0.8
_LEAST_WORDS = 3


def cosine(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    shared = sum(weight * other[name] for name, weight in one.items() if name in other)
    return shared and shared / math.hypot(*one.values()) / math.hypot(*other.values())


def quotes_error(text: str, template: str) -> bool:
    """Whether a line of the text holds the error. A few common words would be found anywhere."""
    own = words_in(shorten(template, _QUOTED_LENGTH))
    if len(own) < _LEAST_WORDS:
        return False
    lines = text[:MOST_CHARACTERS].casefold().splitlines()
    # Cutting every line into words would be slow.
    longest = max(sorted(own), key=len)
    return any(
        len(own & words_in(line)) >= _SAME_ERROR * len(own) for line in lines if longest in line
    )


class FingerprintReader:
    """Turns texts into fingerprints, in the terms of the present incident."""

    def __init__(
        self,
        present: Fingerprint,
        observations: Mapping[str, Observation],
        spellings: Mapping[str, str],
    ) -> None:
        """`spellings` gives the service for each of its names."""
        self._services = {spelling.casefold(): name for spelling, name in spellings.items()}
        longest_first = "|".join(map(re.escape, sorted(self._services, key=len, reverse=True)))
        self._naming = re.compile(rf"(?<![a-z0-9])(?:{longest_first or '(?!)'})(?![a-z0-9])")
        self._errors = [
            (service, words_in(shorten(pattern.template, _QUOTED_LENGTH)), name)
            for service, seen in observations.items()
            for pattern in (seen.logs.patterns if seen.logs else [])
            if (name := log_feature(service, pattern)) in present
        ]
        self._shifted_in: defaultdict[str, set[str]] = defaultdict(set)
        for service, seen in observations.items():
            for shift in seen.metrics.shifts if seen.metrics else []:
                self._shifted_in[shift.metric].add(service)

    def fingerprint(self, text: str, weights: Weights) -> Fingerprint:
        told = {
            self._feature(sign): weights.named_series if sign.is_bare else weights.told
            for sign in reversed(signs_in(text))
        }
        return heaviest(told, MOST_FEATURES)

    def _feature(self, sign: TextSign) -> str:
        named = [self._services[each] for each in self._naming.findall(sign.lead_in.casefold())]
        if not sign.metric:
            return self._error(sign.words, named)
        owners = named[-1:] or list(self._shifted_in.get(sign.metric, ()))
        # What is left unplaced is told apart by its line.
        service = owners[0] if len(owners) == 1 else f"?{sign.lead_in[:12]}"
        kind = signals.kind_of(sign.metric)
        falls = signals.hurts_when_falling(sign.metric, kind)
        return series_feature(service, sign.metric, kind, rose=not falls)

    def _error(self, words: frozenset[str], named: list[str]) -> str:
        alike = [
            (service in named[-1:], len(own & words) / len(own | words), name)
            for service, own, name in self._errors
            if len(own) > 1
            and len(own & words) >= _SAME_ERROR * len(own)
            and (not named or not service or service in named)
        ]
        unseen = feature("".join(named[-1:]), "log", " ".join(sorted(words)))
        return max(alike, key=lambda each: each[:2])[2] if alike else unseen
