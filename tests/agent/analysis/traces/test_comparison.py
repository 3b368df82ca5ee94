"""What a comparison of traces hands the ranking, and whom that then names."""

import pytest

from agent.analysis.digests import Observation
from agent.analysis.ranking.ranker import rank
from agent.analysis.traces.comparison import compare
from agent.analysis.traces.features import readings_of
from agent.analysis.traces.span import Span
from agent.analysis.traces.steps import ids_by_service, lines_by_id
from agent.analysis.traces.visits import visits_in
from tests.support.digests import FAILING, metrics
from tests.support.telemetry import NOW
from tests.support.traced_shop import HOST, ONSET, WELL, Fault, shop_traces

FLAKY = Fault(failing={"postgres": 0.1})


def ranked(spans, *more, **named):
    readings = readings_of(compare(spans, *more, **named))
    seen = {name: Observation(readings={"traces": each}) for name, each in readings.items()}
    return rank(seen, [], now=NOW)


@pytest.mark.parametrize(
    ("fault", "culprit", "wording"),
    [
        (Fault(slow={"postgres": 300}), "postgres", "peer_time"),
        (Fault(slow={HOST: 900}), HOST, "peer_time"),
        (Fault(slow={"orders": 300}), "orders", "own_time"),
        (Fault(slow={"stock": 300}), "stock", "own_time"),
        (Fault(slow={"stock-b": 500}), "stock", "one_instance"),
        (Fault(far={"stock": 200}), "stock", "lost_time"),
        (Fault(far={"web": 200}), "web", "lost_time.all_round"),
        (Fault(failing={"stock": 0.4}), "stock", "own_error"),
        (Fault(failing={HOST: 0.5}), HOST, "call_error"),
        (Fault(down="stock"), "stock", "call_error"),
        # Requests queue in front of a slow database.
        (Fault(slow={"postgres": 300, "orders": 400}), "postgres", "peer_time"),
    ],
)
def test_the_place_where_trouble_starts_is_diagnosed_and_dated(fault, culprit, wording):
    ranking = ranked(shop_traces(fault))
    first = ranking.suspects[0]
    assert (ranking.status, first.service) == ("diagnosed", culprit)
    assert first.origin.reason.key == f"traced.{wording}"
    assert first.onset == pytest.approx(ONSET, abs=30)
    assert culprit == "web" or "web" in first.victims


def test_a_service_whose_every_link_is_slow_is_blamed_and_not_its_callees():
    ranking = ranked(shop_traces(Fault(far={"orders": 200})))
    assert [each.service for each in ranking.suspects if each.origin] == ["orders"]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("usual", [WELL, FLAKY])
def test_calm_traces_are_healthy_though_they_may_always_have_errors(usual, seed):
    assert ranked(shop_traces(usual, usual=usual, seed=seed)).status == "healthy"


def test_many_requests_that_fail_all_along_are_neither_healthy_nor_blamed():
    broken = Fault(failing={"postgres": 0.9})
    ranking = ranked(shop_traces(broken, usual=broken))
    assert ranking.status == "inconclusive"
    assert not any(each.origin for each in ranking.suspects)


def test_errors_that_were_always_there_are_not_blamed_for_a_slowdown():
    fault = Fault(slow={"stock": 300}, failing=FLAKY.failing)
    ranking = ranked(shop_traces(fault, usual=FLAKY))
    assert [each.service for each in ranking.suspects if each.origin] == ["stock"]


def test_trouble_that_is_over_counts_only_for_an_alert_of_its_time():
    spans = shop_traces(Fault(slow={"stock": 300}), end=NOW + 900, count=500, until=NOW)
    assert ranked(spans).status == "healthy"
    assert ranked(spans, alert_time=ONSET + 30).suspects[0].service == "stock"


def test_trouble_that_fills_the_sample_shows_against_a_healthy_period_of_any_date():
    spans = shop_traces(Fault(slow={"postgres": 300}), start=ONSET, count=40)
    later = shop_traces(start=NOW + 9000, end=NOW + 9600, count=40)
    assert not compare(spans).deviations
    assert ranked(spans, later).suspects[0].service == "postgres"


def test_a_few_traces_show_no_health():
    assert ranked(shop_traces(count=8)).status == "inconclusive"


@pytest.mark.parametrize(
    ("count", "seconds", "is_measured", "status"),
    [
        (6, 1, False, "inconclusive"),
        (6, 1, True, "diagnosed"),
        (6, 60, False, "diagnosed"),
        (10, 1, False, "diagnosed"),
    ],
)
def test_one_pause_is_a_diagnosis_only_beside_other_signs(count, seconds, is_measured, status):
    slow = shop_traces(Fault(slow={"postgres": 300}), start=NOW - seconds, count=count)
    readings = readings_of(compare(shop_traces(end=NOW - seconds) + slow))
    seen = {name: Observation(readings={"traces": each}) for name, each in readings.items()}
    if is_measured:
        seen["web"] = seen["web"].updated_by(Observation(metrics=metrics(**FAILING)))
    ranking = rank(seen, [], now=NOW)
    assert (ranking.status, ranking.suspects[0].service) == (status, "postgres")


def test_a_missing_call_makes_a_suspect_and_alone_no_diagnosis():
    ranking = ranked(shop_traces(Fault(hasty="orders")))
    first = ranking.suspects[0]
    assert (ranking.status, first.service) == ("inconclusive", "orders")
    assert first.origin.reason.params["other"] == HOST


@pytest.mark.parametrize(
    ("later", "missing"),
    [
        (["INFO taking order 7"], "stock reserved for sku"),
        (["INFO taking order 7", "INFO stock reserved for sku=tea until Tue Feb 3"], None),
        # The newest lines have not been shipped yet.
        ([], None),
    ],
)
def test_a_usual_log_line_is_missed_whatever_data_it_holds(later, missing):
    usual = ["INFO taking order 5", "INFO stock reserved for sku=jam until Mon Jan 2"]
    spans = shop_traces()
    messages = [
        (span.start, f"{text} trace_id={span.trace_id}")
        for span in spans
        if (span.service, span.kind) == ("orders", "server")
        for text in (later if span.start >= ONSET else usual)
    ]
    logs = {"orders": lines_by_id(messages, ids_by_service(spans)["orders"], str)}
    found = [each.measure.other for each in compare(spans, logs=logs).deviations]
    assert found == ([missing] if missing else [])


def test_the_call_graph_has_databases_and_outside_hosts():
    calls = {("web", "orders"), ("web", "stock"), ("orders", "stock")}
    calls |= {("orders", "postgres"), ("orders", HOST)}
    assert set(compare(shop_traces(count=3)).calls) == calls


def test_own_time_leaves_out_parallel_calls_once_and_survives_a_circle_of_parents():
    spans = [
        Span("t", "1", None, "web", "GET /", 10.0, 100),
        Span("t", "2", "1", "web", "query", 10.01, 50, peer="db"),
        Span("t", "3", "1", "web", "query", 10.03, 500, peer="db"),
        Span("t", "4", "5", "web", "a", 10.0, 1),
        Span("t", "5", "4", "web", "b", 10.0, 1),
    ]
    assert [visit.own_ms for visit in visits_in(spans)] == [pytest.approx(10)]


def with_a_consumer(usual, wait):
    """`orders` sends a message, which `mailer` takes after so many seconds, if that is past."""
    spans = shop_traces()
    for span in [each for each in spans if (each.service, each.kind) == ("orders", "server")]:
        sent = Span(span.trace_id, "p", span.span_id, "orders", "send", span.start, 1)
        start = span.start + (wait if span.start > ONSET else usual)
        taken = Span(span.trace_id, "c", "p", "mailer", "process", start, 40, kind="consumer")
        spans += [sent._replace(kind="producer", peer="kafka"), *[taken] * (start < NOW)]
    return spans


@pytest.mark.parametrize(
    ("usual", "wait", "kinds"),
    [
        (0.01, 0.3, set()),
        (60, 60, set()),
        (0.01, 20, {"queue_time"}),
        (0.01, 9999, {"unconsumed"}),
    ],
)
def test_a_late_or_stopped_consumer_is_named_and_not_its_producer(usual, wait, kinds):
    spans = with_a_consumer(usual, wait)
    assert {each.measure.kind for each in compare(spans).deviations} == kinds
    assert [each.service for each in ranked(spans).suspects[:1]] == ["mailer"] * len(kinds)


def test_steady_failure_shows_behind_an_untraced_proxy_and_among_health_checks():
    def served(n, name, **more):
        return Span(str(n), "s", "proxy", "web", name, NOW - n, 5, kind="server", **more)

    spans = [served(n, "GET /healthz") for n in range(200) if n % 10]
    stream = [served(n, "Watch")._replace(duration_ms=600_000) for n in range(200, 220)]
    assert ranked(spans + stream).status == "healthy"
    failed = [served(n, "POST /buy", error=True) for n in range(0, 200, 10)]
    assert ranked(spans + failed).status == "inconclusive"
