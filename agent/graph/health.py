"""What stands between a ranking that found nothing and the word "healthy" (invariant 7)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from agent.alerts.firing import describe_alert
from agent.analysis.alert import Alert
from agent.analysis.digests import Observation
from agent.analysis.metrics.warning_signs import warning_signs
from agent.analysis.ranking.suspects import Ranking
from agent.catalog import Catalog
from agent.evidence import Evidence
from agent.graph.health_question import shifts_of, topics_in, unheard
from agent.graph.quoted_trouble import opening_complaint, quoted_alert
from agent.graph.state import State, is_bare_replay
from agent.name_matching import fold, whole_word
from agent.tools.describing import describe_problem, describe_shift, describe_unseen
from agent.tools.log_doubts import describe_slowdown, unread_without_cover
from agent.tools.quotes import one_line
from agent.tools.registry import traits_of
from memory.phrases import Phrase, names, say


@dataclass(frozen=True)
class Doubts:
    evidence: list[Evidence]
    observations: Mapping[str, Observation]
    ranking: Ranking
    state: State
    catalog: Catalog
    asked_about: list[str]
    now: float

    def unexplained(self) -> Iterator[Phrase]:
        """Signs of trouble that the ranking does not weigh."""
        if alert := quoted_alert(self.state.request):
            yield say("doubt.alert", alert=one_line(alert))
        for alert_name, described in self._alerts():
            if not (alert and alert_name in alert):
                yield say("doubt.firing", alert=described)
        for item in self.evidence:
            if item.is_quote and item.finding.observation:
                yield say("doubt.seen", subject=item.subject, fact=item.finding.facts[0])
            elif is_of_the_sweep(item) and item.finding.abnormal and self._is_ruled_out(item):
                yield say("gap.ruled_out.abnormal", services=names([item.service or ""]))
        yield from self._shifts()
        yield from self._slowdowns()
        yield from self._evictions()

    def unheard(self) -> Iterator[Phrase]:
        """What the question speaks of, and no reading does."""
        request, catalog = self.state.request, self.catalog
        strangers = catalog.names.strangers_in(request.question)
        yield from (say("doubt.unheard", words=stranger) for stranger in strangers)
        if not (strangers or is_bare_replay(request, catalog)):
            for text in filter(None, (request.text, opening_complaint(request))):
                yield from unheard(text, self.asked_about, self.observations, catalog)

    def unseen(self) -> Iterator[Phrase]:
        """What could not be checked is never fine."""
        yield from self.state.scope.unseen
        for item in filter(is_of_the_sweep, self.evidence):
            if item.service not in self.ranking.parked and _has_failed(item):
                yield from item.finding.gaps[-1:] or [say("doubt.failed", subject=item.subject)]
            if item.service and (seen := item.finding.observation) and item.ok:
                for reading in (seen.status, seen.logs):
                    yield from describe_unseen(item.service, reading.unseen if reading else [])
        for name in self.asked_about:
            seen = self.observations.get(name)
            # That its processes run does not show that it serves.
            if seen is None or not (seen.logs or seen.metrics or seen.has_seen_requests):
                yield say("doubt.unread", service=name)
        for name, seen in self._in_question():
            if name in self.asked_about or not (seen.logs and seen.logs.is_sporadic):
                yield from unread_without_cover(name, seen)

    def _in_question(self) -> Iterator[tuple[str, Observation]]:
        """The services that were asked about or, if none was, all."""
        for name, seen in self.observations.items():
            if name in self.asked_about or not (self.asked_about or name in self.ranking.parked):
                yield name, seen

    def _slowdowns(self) -> Iterator[Phrase]:
        for name, seen in self._in_question():
            for fact in describe_slowdown(seen.logs) if seen.logs else []:
                yield say("doubt.seen", subject=say("subject.fetch_logs", service=name), fact=fact)

    def _is_ruled_out(self, item: Evidence) -> bool:
        return item.service in self.state.scope.guidance.ruled_out

    def _alerts(self) -> Iterator[tuple[str, Phrase]]:
        """Those that were asked about come first, and count whatever their severity."""
        firing: list[tuple[Alert, str | None]] = [
            (alert, name)
            for name, seen in self.observations.items()
            if name not in self.state.scope.guidance.ruled_out
            for alert in seen.alerts or []
        ]
        firing += [(alert, None) for item in self.evidence for alert in item.finding.stray_alerts]
        question = fold(self.state.request.question)
        named = [each for each in firing if whole_word(fold(each[0].name)).search(question)]
        news = [(alert, name) for alert, name in firing if self._counts(alert, name)]
        for alert, _ in (*named, *(each for each in news if each not in named)):
            yield alert.name, describe_alert(alert, self.catalog)

    def _counts(self, alert: Alert, service: str | None) -> bool:
        if alert.is_passed_over:
            return False
        if alert.is_severe or service in self.asked_about:
            return True
        return alert.is_fresh(self.now) and (bool(service) or self._is_near(alert))

    def _is_near(self, alert: Alert) -> bool:
        """A warning from a namespace that the question does not reach says nothing to it."""
        namespace = alert.labels.get("namespace")
        if not (namespace and self.asked_about) or "node" in alert.labels:
            return True
        read = {item.service for item in self.evidence} & self.catalog.services.keys()
        subjects = [self.catalog.services[name].subject for name in read if name]
        return any(not each or each.namespace in (None, namespace) for each in subjects)

    def _shifts(self) -> Iterator[Phrase]:
        """Those that nobody suffers from yet: warning signs, and any in what was asked about."""
        left_out = {*self.state.scope.guidance.ruled_out, *self.ranking.parked}
        topics = topics_in(self.state.request.text, self.catalog)
        for name, seen in self.observations.items():
            if seen.metrics is None or name in left_out:
                continue
            shifts = warning_signs(seen.metrics)
            if name in self.asked_about or not self.asked_about:
                shifts += shifts_of(topics, seen.metrics)
            for shift in shifts[:1]:
                subject = say("subject.query_metrics", service=name)
                yield say("doubt.seen", subject=subject, fact=describe_shift(shift))

    def _evictions(self) -> Iterator[Phrase]:
        """One pod that has been replaced is routine."""
        evicted = [
            (name, problem)
            for name, seen in self.observations.items()
            if seen.status
            for problem in seen.status.problems
            if problem.kind == "evicted" and problem not in seen.status.faults
        ]
        count = sum(len(problem.instances) or 1 for _, problem in evicted)
        if count > 1:
            name, problem = evicted[0]
            yield say("doubt.evictions", count=count, service=name, what=problem.detail)


def what_stands_out(item: Evidence) -> Phrase:
    """Of an abnormal check."""
    seen = item.finding.observation
    problems = seen.status.problems if seen and seen.status else []
    fact = describe_problem(problems[0]) if problems else item.finding.facts[0]
    return say("doubt.seen", subject=item.subject, fact=fact)


def is_of_the_sweep(item: Evidence) -> bool:
    # A plan's retry of a swept check takes its place among the evidence.
    swept = traits_of(item.call.tool).swept
    return item.is_swept or (bool(swept and not swept.args) and set(item.call.args) <= {"service"})


def _has_failed(item: Evidence) -> bool:
    swept = traits_of(item.call.tool).swept
    # What an overview missed could concern any service.
    if swept and swept.overview == "also":
        return bool(item.finding.gaps)
    is_of_services = bool(item.service or (swept and swept.focused_by))
    return is_of_services and (not item.ok or item.finding.stale)
