import pytest

from agent.analysis.digests import LogDigest, LogPattern, MetricDigest, MetricShift, Observation
from agent.analysis.metrics.signals import kind_of
from agent.analysis.ranking.ranker import rank
from agent.analysis.ranking.service_names import ServiceNames
from agent.analysis.runtime_state import Instance, ServiceStatus

CALLS = [("edge", "billing"), ("billing", "ledger-db")]
USUAL = {"rps": 20, "error_rate": 0, "latency_ms": 20}
FAILING = {"error_rate": (0, 0.6), "latency_ms": (20, 1000)}
POOL_ERROR = "timed out after 30s waiting for a connection from the pool"


def metrics(steady=None, **moved):
    shifts = [
        MetricShift(metric=name, kind=kind_of(name), baseline=old, value=new, onset=100, score=30)
        for name, (old, new) in moved.items()
    ]
    level = {name: value for name, value in (USUAL | (steady or {})).items() if name not in moved}
    return MetricDigest(series=5, last_sample=200, shifts=shifts, steady=level)


def logs(message, trend="new", count=60):
    pattern = LogPattern(
        template=message, example=message, count=count, level="error", trend=trend, first=90
    )
    return LogDigest(lines=500, entries=500, errors=count, patterns=[pattern])


def status(*states):
    return ServiceStatus(instances=[Instance(name=str(n), state=s) for n, s in enumerate(states)])


def ranking(**seen):
    """Each service is given as its digests; ledger_db stands for ledger-db."""
    fields = {MetricDigest: "metrics", LogDigest: "logs", ServiceStatus: "status"}
    observations = {
        name.replace("_", "-"): Observation(**{fields[type(part)]: part for part in parts})
        for name, parts in seen.items()
    }
    return rank(observations, CALLS)


def verdict(**seen):
    result = ranking(**seen)
    return result.status, result.suspects[0].service, result.suspects[0].cause


def test_the_cause_is_told_from_its_victim_with_all_its_evidence():
    result = ranking(
        edge=[metrics(**FAILING), logs("upstream timed out: http://billing/pay")],
        billing=[metrics(**FAILING, pool_in_use=(1, 10)), logs(POOL_ERROR)],
        ledger_db=[metrics()],
    )
    first = result.suspects[0]
    assert (result.status, first.service, first.cause) == ("diagnosed", "billing", "exhaustion")
    assert (first.victims, first.blamed_by, first.onset) == (["edge"], ["edge"], 100)
    assert (first.shifts[0].metric, first.patterns[0].example) == ("pool_in_use", POOL_ERROR)
    assert first.confidence > 0.5 > result.suspects[1].confidence


@pytest.mark.parametrize(
    ("billing", "cause"),
    [
        ([metrics(**FAILING, pool_in_use=(1, 10))], "exhaustion"),
        ([metrics(**FAILING, pool_idle=(9, 0))], "exhaustion"),
        ([metrics(pool_waiting=(0, 25))], "exhaustion"),
        ([logs(POOL_ERROR)], "exhaustion"),
        ([logs(POOL_ERROR, trend="steady", count=400)], "exhaustion"),
        ([logs("accept: too many open files", trend=None)], "exhaustion"),
        ([metrics({"pool_size": 100}, **FAILING, pool_in_use=(1, 10))], "errors"),
        ([metrics(latency_ms=(20, 1000), pool_in_use=(1, 5), queue_depth=(0, 9))], "latency"),
        ([logs("request rejected: queue is full")], "errors"),
        ([metrics(**FAILING, rps=(20, 60), pool_in_use=(1, 10)), logs(POOL_ERROR)], "overload"),
        ([metrics(error_rate=(0, 0.6), rps=(20, 60)), logs("KeyError: 'total'")], "errors"),
        ([metrics(**FAILING, memory_percent=(40, 97))], "memory"),
        ([metrics(**FAILING, memory_percent=(10, 30))], "errors"),
        ([logs("java.lang.OutOfMemoryError: Java heap space")], "memory"),
        ([metrics(**FAILING, cpu_percent=(10, 99))], "cpu"),
        ([status("stopped", "stopped")], "down"),
        ([status("running", "failed")], "down"),
    ],
)
def test_causes(billing, cause):
    edge = [metrics(error_rate=(0, 0.1))]
    seen = {"edge": edge, "billing": billing, "ledger_db": [metrics()]}
    assert verdict(**seen) == ("diagnosed", "billing", cause)


def test_overload_is_sized_by_its_callers_traffic_when_its_own_is_unknown():
    result = ranking(edge=[metrics(**FAILING, rps=(20, 70))], billing=[logs(POOL_ERROR)])
    first = result.suspects[0]
    assert (first.service, first.cause, first.load_factor) == ("billing", "overload", 3.5)


def test_a_pool_that_a_slow_callee_fills_is_not_exhaustion():
    result = ranking(
        edge=[metrics(**FAILING)],
        billing=[metrics(**FAILING, pool_in_use=(1, 10)), logs(POOL_ERROR)],
        ledger_db=[metrics(latency_ms=(2, 900))],
    )
    assert result.suspects[0].service == "ledger-db"
    assert result.suspects[0].victims == ["billing", "edge"]
    assert "exhaustion" not in [suspect.cause for suspect in result.suspects]


def test_an_unobserved_service_is_known_from_blame():
    seen = {"edge": [metrics(**FAILING)], "billing": [logs("connection refused: ledger-db:5432")]}
    assert verdict(**seen) == ("diagnosed", "ledger-db", "blamed")


def test_a_callees_exhaustion_is_not_the_callers():
    seen = {"billing": [logs("ledger-db said: FATAL: too many connections")]}
    assert verdict(**seen)[1:] == ("ledger-db", "named")


def test_a_proxy_that_relays_failures_is_not_diagnosed_as_their_cause():
    edge = [logs('"GET /pay HTTP/1.1" 502 0')]
    assert ranking(edge=edge).status == "inconclusive"
    assert verdict(edge=edge, ledger_db=[logs("panic: bad page", count=3)])[1] == "ledger-db"


def test_a_burst_that_is_over_does_not_make_background_errors_look_heavy():
    past, usual = logs(POOL_ERROR, "ended", 300), logs("TimeoutException", "steady", 5)
    both = past.model_copy(update={"errors": 305, "patterns": past.patterns + usual.patterns})
    assert ranking(billing=[both]).status == "healthy"


def test_a_known_incident_is_never_healthy():
    result = rank({"billing": Observation(metrics=metrics())}, CALLS, alerted=True)
    assert (result.status, [s.confidence for s in result.suspects]) == ("inconclusive", [0, 0, 0])


def test_two_unrelated_faults_are_inconclusive():
    result = rank({name: Observation(metrics=metrics(**FAILING)) for name in "ab"}, [("a", "c")])
    assert result.status == "inconclusive"
    assert [suspect.service for suspect in result.suspects] == ["a", "b", "c"]
    assert max(suspect.confidence for suspect in result.suspects) <= 0.5


@pytest.mark.parametrize(
    "billing",
    [
        [metrics(), status("running", "stopped")],
        [metrics(rps=(20, 60), cpu_percent=(10, 40), pool_in_use=(1, 5))],
        [logs(POOL_ERROR, trend="ended")],
        [logs("card declined", trend="steady", count=10)],
        [logs("broken pipe", count=1)],
    ],
)
def test_healthy(billing):
    result = ranking(billing=billing)
    assert (result.status, result.suspects) == ("healthy", [])


@pytest.mark.parametrize(
    "billing",
    [
        [],
        [status("running")],
        [metrics(), status("starting")],
        [LogDigest(lines=0, entries=0, errors=0)],
        [metrics(**FAILING).model_copy(update={"stale": True})],
        [metrics().model_copy(update={"has_baseline": False})],
        [metrics({"error_rate": 0.5})],
        [metrics(memory_percent=(40, 97))],
        [logs("card declined", trend=None, count=1)],
        [logs("card declined", trend="steady", count=400)],
    ],
)
def test_what_is_unchecked_or_doubtful_is_inconclusive(billing):
    assert ranking(billing=billing).status == "inconclusive"


def test_a_dense_graph_with_cycles_gives_ten_suspects():
    names = [f"service{number}" for number in range(30)]
    observations = {name: Observation(metrics=metrics(**FAILING)) for name in names}
    result = rank(observations, [(caller, callee) for caller in names for callee in names])
    assert (result.status, len(result.suspects)) == ("inconclusive", 10)


@pytest.mark.parametrize(
    ("text", "blamed"),
    [
        ("dial tcp LedgerService:7000: refused", ["ledger-service"]),
        ("could not load ledger", ["ledger-service"]),
        ("tax-billing returned 500", ["tax-billing"]),
        ("prebillings failed in web", []),
    ],
)
def test_blame_goes_to_whole_names(text, blamed):
    names = ServiceNames(["web", "ledger-service", "billing", "tax-billing"])
    assert names.blamed(text, "web", ["ledger-service", "billing"]) == blamed
