import pytest

from agent.analysis.alert import Alert
from agent.analysis.digests import LogDigest, LogPattern, MetricDigest, MetricShift, Observation
from agent.analysis.ranking.ranker import rank
from agent.analysis.ranking.runtime import change_behind, outage, still_serves
from agent.analysis.runtime_state import Instance, Rollout, ServiceStatus
from agent.analysis.things import Thing
from agent.analysis.weights import Weights
from memory.phrases import verbatim
from tests.support.digests import problem

NOW = 1_000_000
ONSET = NOW - 120
CALLS = [("edge", "billing"), ("billing", "ledger")]
WELL = MetricDigest(series=1, last_sample=NOW, shifts=[], steady={"error_rate": 0})
SHIFT = MetricShift(metric="error_rate", kind="errors", baseline=0, value=1, onset=ONSET, score=30)
FAILING = MetricDigest(series=1, last_sample=NOW, shifts=[SHIFT])


def status(kind=None, *states, since=ONSET, desired=None, **more):
    return ServiceStatus(
        instances=[Instance(name=str(n), state=state) for n, state in enumerate(states)],
        problems=[problem(kind, since=since, **more)] if kind else [],
        desired=len(states) if desired is None else desired,
    )


def revision(number, at, changed=True):
    return Rollout(revision=number, at=at, changes=[verbatim("image")] if changed else [])


def errors(message):
    pattern = LogPattern(
        template=message, example=message, count=60, level="error", trend="new", first=ONSET
    )
    return LogDigest(lines=500, entries=500, errors=60, patterns=[pattern])


def ranking(focus=(), **seen):
    observations = {name: Observation(**parts) for name, parts in seen.items()}
    return rank(observations, CALLS, now=NOW, focus=focus)


def verdict(**seen):
    result = ranking(**seen)
    return result.status, result.suspects[0].service, result.suspects[0].cause


@pytest.mark.parametrize(
    "faulty",
    [
        status("image_pull", "starting"),
        status("service_selector", "running", since=None, effect="cut_off"),
        status("oom_killed", "running"),
        status("quota", desired=2),
        status("zero_replicas"),
    ],
)
def test_a_fault_that_the_runtime_names_is_diagnosed(faulty):
    result = ranking(edge={"metrics": WELL}, billing={"status": faulty, "metrics": WELL})
    first = result.suspects[0]
    assert (result.status, first.service, first.cause) == ("diagnosed", "billing", "problem")
    assert first.problem == faulty.problems[0]


@pytest.mark.parametrize(
    ("kind", "logged", "named"),
    [
        ("wrong_address", "lookup ledgr: no such host", "wrong_address"),
        ("liveness_kills", "lookup ledgr: no such host", "unknown_host"),
        ("drain_blocked", "request failed", None),
    ],
)
def test_a_limit_is_the_reason_only_if_it_can_be(kind, logged, named):
    seen = {"status": status(kind, "running", effect="limit"), "logs": errors(logged)}
    why = ranking(billing=seen).suspects[0].why
    assert (why and why.kind) == named


def test_a_limit_is_no_outage():
    capped = status("any", "running", effect="limit")
    assert (capped.faults, outage(capped, Weights()), still_serves(capped)) == ([], 0, True)
    assert ranking(billing={"status": capped, "metrics": WELL}).status == "healthy"


@pytest.mark.parametrize("culprit", [None, Thing(kind="node", name="n1")])
def test_a_fault_outside_the_service_is_not_put_down_to_its_revision(culprit):
    [problem] = status("any", "failed", culprit=culprit).problems
    latest = revision(2, ONSET - 10)
    assert change_behind([latest], problem, ONSET, NOW) == (None if culprit else latest)


@pytest.mark.parametrize("idle", ["reports", "ledger"])
@pytest.mark.parametrize(
    "billing", [{"metrics": FAILING}, {"status": status("crash_loop", "failed")}]
)
def test_a_service_that_was_stopped_long_ago_explains_nothing_new(idle, billing):
    stopped = {"status": status("zero_replicas", since=NOW - 500_000)}
    assert verdict(billing=billing, **{idle: stopped})[:2] == ("diagnosed", "billing")


def test_an_undated_stop_that_nothing_depends_on_does_not_outrank_a_symptom():
    stopped = {"status": status("zero_replicas", since=None)}
    assert verdict(billing={"metrics": FAILING}, reports=stopped)[:2] == ("diagnosed", "billing")


def test_an_old_problem_counts_when_it_is_named_or_asked_about():
    stopped = {"status": status("zero_replicas", since=NOW - 500_000)}
    refused = {"logs": errors("connection refused: ledger:80")}
    expected = ("diagnosed", "ledger", "problem")
    assert verdict(billing=refused, ledger=stopped) == expected
    assert verdict(billing={"metrics": WELL}, ledger=stopped, focus=["ledger"]) == expected
    assert ranking(billing={"metrics": WELL}, ledger=stopped).status == "inconclusive"


@pytest.mark.parametrize(
    ("rollouts", "blamed"),
    [
        ([revision(2, ONSET - 60), revision(1, 0, changed=False)], 2),
        ([revision(3, ONSET - 10, changed=False), revision(2, ONSET - 60)], 2),
        ([revision(3, ONSET - 10, changed=False), revision(2, ONSET - 90_000)], None),
        ([revision(2, ONSET + 60)], None),
    ],
)
@pytest.mark.parametrize(
    "trouble", [{"metrics": FAILING}, {"status": status("crash_loop", "failed")}]
)
def test_only_a_change_shortly_before_the_onset_is_blamed(rollouts, blamed, trouble):
    first = ranking(edge={"metrics": FAILING}, billing=trouble | {"rollouts": rollouts}).suspects[0]
    assert (first.service, first.cause == "rollout") == ("billing", bool(blamed))
    assert (first.rollout and first.rollout.revision) == blamed


def test_a_victims_change_earns_no_blame():
    changed = {"metrics": FAILING, "rollouts": [revision(2, ONSET - 60)]}
    result = ranking(billing=changed, ledger={"status": status("crash_loop", "failed")})
    assert result.suspects[0].service == "ledger"
    assert not any(suspect.rollout for suspect in result.suspects)


def test_a_change_decides_between_two_that_look_alike():
    changed = {"metrics": FAILING, "rollouts": [revision(2, ONSET - 60)]}
    assert verdict(a={"metrics": FAILING}, b=changed)[1:] == ("b", "rollout")


def test_a_harmless_change_is_healthy():
    assert ranking(billing={"metrics": WELL, "rollouts": [revision(2, ONSET)]}).status == "healthy"


def test_missing_instances_and_unmuted_alerts_are_not_healthy():
    def with_alert(muted):
        return {"metrics": WELL, "alerts": [Alert(name="Backlog", since=ONSET, muted=muted)]}

    short = {"metrics": WELL, "status": status(None, "running", desired=3)}
    assert ranking(billing=short).status == "inconclusive"
    assert verdict(edge={"metrics": WELL}, billing=with_alert(False))[:2] == (
        "inconclusive",
        "billing",
    )
    assert ranking(billing=with_alert(True)).status == "healthy"
