"""Whether a case that was found is the same trouble or a related one, and why it matched."""

from collections.abc import Mapping, Sequence

from memory.search import sameness
from memory.search.query import Match
from memory.search.question import ParsedQuery
from memory.search.relevance import WordWeights, chance, is_telling, signs, weights_of
from memory.search.sameness import FIELD, Candidate
from memory.search.terms import is_chinese
from memory.search.vocabulary import INCIDENTAL

# A team note is short and names no trouble, so two telling words in common are much.
_WORDS_OF_A_FACT = 1.5
_CERTAINTY_OF_A_FACT = 0.8
_CLOSE_IN_MEANING = 0.5
# Of a signature's words, this much must be in the query.
_SAME_SIGNATURE = 0.8
_LEAST_SIGNATURE = 3
_MOST_SHARED = 5
# Any of these makes a case related: rare words that are a fair share of the query's, many
# words, or the meaning.
_RARE, _SHARE_OF_THE_RELATED = 0.5, 0.3
_CHANCE_OF_THE_RELATED = 0.3
_NEAR_IN_MEANING = 0.45
# One word in common is chance, unless the meaning bears it out.
_SAME_IN_MEANING, _DOUBT = 0.58, 0.52
_THE_VERY_MEANING, _FAR_CLOSER = 0.7, 0.25
_CERTAINTY_OF_A_QUOTATION = 0.7


class Judge:
    """Of one case, for one query. `field` has the best hits of that query."""

    def __init__(
        self,
        question: ParsedQuery,
        rarity: Mapping[str, float],
        own: Candidate,
        field: Sequence[Candidate],
    ) -> None:
        self._question, self._rarity, self._own, self._field = question, rarity, own, field
        self._document, self._known, self._cosine = own.document, own.known, own.scored.cosine
        self._telling = {word for word, weight in question.weights.items() if is_telling(weight)}

    def signs_of_the_subject(self) -> list[float] | None:
        return signs(self._question.weights, self._known, self._cosine)

    def signs_of_sameness(self) -> list[float] | None:
        if self.signs_of_the_subject() is None:
            return None
        return sameness.signs(self._question.weights, self._rarity, self._own, self._field)

    def certainty(self) -> float:
        """That it is the same trouble, from 0 to 1. A refuted case is never an answer."""
        case = self._document.case
        if case.standing == "refuted":
            return 0.0
        if case.kind == "fact":
            as_fact = _CERTAINTY_OF_A_FACT if self._is_its_subject() else 0.0
            return max(as_fact, chance(self.signs_of_the_subject()))
        found = self.signs_of_sameness()
        sure = 0.0 if found is None else sameness.chance(found)
        if self._is_quoted() or self._is_a_paraphrase():
            return max(sure, _CERTAINTY_OF_A_QUOTATION)
        return sure * _DOUBT if self._rests_on_one_word() else sure

    def is_related(self) -> bool:
        """Whether it is worth showing as the closest. One rare word in common is enough."""
        if self._document.case.standing == "refuted" or not self._telling:
            return False
        shared, could_be = self._worth_shared()
        return (
            (shared > 0 and shared >= could_be)
            or (shared >= _RARE and shared >= _SHARE_OF_THE_RELATED * could_be)
            or chance(self.signs_of_the_subject()) >= _CHANCE_OF_THE_RELATED
            or (self._cosine or 0) >= _NEAR_IN_MEANING
        )

    def missing(self) -> list[str]:
        """What was asked and the case does not mention, as the asker wrote it, the rarest first."""
        lacking = {
            written: max(self._rarity.get(word, 0) for word in own)
            for own, written in self._question.pieces.items()
            # Chinese is not cut into words, and may only be worded in another way.
            if own.isdisjoint(self._known) and not any(map(is_chinese, own))
            if not (written.endswith("ly") or written.casefold() in INCIDENTAL.split())
        }
        return sorted(lacking, key=lambda written: -lacking[written])[:_MOST_SHARED]

    def reasons(self, service: str | None) -> list[Match]:
        case, cosine, found = self._document.case, self._cosine, []
        if same := [each for each in case.signatures if _holds(self._question.weights, each)]:
            found.append(Match(by="signature", shared=same[:_MOST_SHARED]))
        if shared := self._shared_words():
            found.append(Match(by="words", shared=shared))
        if cosine is not None and cosine >= _CLOSE_IN_MEANING:
            found.append(Match(by="meaning"))
        if service and case.service and service.casefold() == case.service.casefold():
            found.append(Match(by="service", shared=[case.service]))
        return found

    def _rests_on_one_word(self) -> bool:
        """And more was asked: a "DDoS attack" is not just any attack."""
        shared, could_be = self._worth_shared()
        is_reworded = (self._cosine or 0) >= _SAME_IN_MEANING
        return len(self._telling & self._known.keys()) < 2 and shared < could_be and not is_reworded

    def _is_a_paraphrase(self) -> bool:
        """Or a translation, which may share no word: its meaning is far closer than any rival's."""
        if self._cosine is None or self._cosine < _THE_VERY_MEANING:
            return False
        rivals = (each for each in self._field[:FIELD] if each.is_rival_of(self._own))
        return all(self._cosine - (each.scored.cosine or 0) >= _FAR_CLOSER for each in rivals)

    def _is_quoted(self) -> bool:
        """The case has the telling words side by side, as of an error, and no rival has them."""
        asked = self._telling
        if len(asked) < 2 or not asked <= self._known.keys():
            return False
        rivals = (each for each in self._field[:FIELD] if each.is_rival_of(self._own))
        return self._own.has_together(asked) and not any(asked <= r.known.keys() for r in rivals)

    def _worth_shared(self) -> tuple[float, float]:
        """Of the telling words, by their rarity: those that the case has, and those it could."""
        telling = {
            word: self._rarity[word] * weight
            for word, weight in self._question.weights.items()
            if is_telling(weight) and (word in self._known or not is_chinese(word))
        }
        return sum(telling[word] for word in telling if word in self._known), sum(telling.values())

    def _is_its_subject(self) -> bool:
        question = self._question
        shared = (weight for word, weight in question.weights.items() if word in self._known)
        names_the_same = bool(question.named & question.services_in(self._document.trouble()))
        return names_the_same or sum(filter(is_telling, shared)) >= _WORDS_OF_A_FACT

    def _shared_words(self) -> list[str]:
        pieces = self._question.pieces.items()
        return [written for own, written in pieces if own <= self._known.keys()][:_MOST_SHARED]


def _holds(asked: WordWeights, signature: str) -> bool:
    own = weights_of(signature)
    shared = sum(weight for word, weight in own.items() if word in asked)
    return shared >= max(_LEAST_SIGNATURE, _SAME_SIGNATURE * sum(own.values()))
