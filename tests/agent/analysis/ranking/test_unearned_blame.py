"""Faults that are real, but are not the cause, and blame that a measurement contradicts."""

import pytest

from agent.analysis.digests import Observation
from agent.analysis.ranking.ranker import rank
from agent.analysis.runtime_state import Instance, Rollout, ServiceStatus
from memory.phrases import verbatim
from tests.support.digests import FAILING, NOW, ONSET, line, log, metrics, problem, ranking


def status(kind, running, since):
    return ServiceStatus(
        instances=[Instance(name=str(n), state="running") for n in range(running)],
        problems=[problem(kind, since=since)],
        desired=running,
    )


@pytest.mark.parametrize("since", [None, NOW - 500_000])
def test_a_parked_workload_leaves_an_estate_healthy(since):
    seen = {
        "web": Observation(metrics=metrics()),
        "importer": Observation(status=status("zero_replicas", 0, since)),
    }
    result = rank(seen, [], now=NOW)
    assert (result.status, result.parked) == ("healthy", ["importer"])
    assert rank(seen, [("web", "importer")], now=NOW).status != "healthy"
    assert rank(seen, [], now=NOW, focus=["importer"]).suspects[0].service == "importer"


def test_a_workload_that_nothing_calls_is_not_blamed_for_having_just_stopped():
    result = ranking("", web=[metrics()], importer=[status("zero_replicas", 0, ONSET), log()])
    assert result.status == "inconclusive"


@pytest.mark.parametrize(
    "fault", [status("evicted", 2, NOW - 20), status("oom_killed", 2, NOW - 20)]
)
def test_a_replaced_pod_elsewhere_does_not_displace_a_bad_rollout(fault):
    rollout = Rollout(revision=2, at=ONSET - 30, changes=[verbatim("image")])
    seen = {
        "api": Observation(metrics=metrics(error_rate=(0, 0.3)), rollouts=[rollout]),
        "stock": Observation(metrics=metrics(), status=fault),
    }
    result = rank(seen, [("api", "stock")], now=NOW)
    first = result.suspects[0]
    assert (result.status, first.service, first.cause) == ("diagnosed", "api", "rollout")


@pytest.mark.parametrize(
    ("caller", "callee"),
    [(metrics(**FAILING), [metrics()]), (metrics(error_rate=(0, 0.6)), [log()])],
    ids=["the callee answers as ever", "the caller never waited"],
)
def test_one_callers_timeouts_convict_no_callee_against_the_measurements(caller, callee):
    timeouts = log(line("POST http://quotes:8080/quote: Read timed out", 300))
    result = ranking("api>quotes", api=[caller, timeouts], quotes=callee)
    assert next(each.confidence for each in result.suspects if each.service == "quotes") <= 0.5


def test_they_do_convict_one_that_has_slowed():
    timeouts = log(line("POST http://quotes:8080/quote: Read timed out", 300))
    slow = [metrics(latency_ms=(20, 3000))]
    result = ranking("api>quotes", api=[metrics(**FAILING), timeouts], quotes=slow)
    assert (result.status, result.suspects[0].service) == ("diagnosed", "quotes")
