"""An empty pool is a leak only if what it connects to is seen to be well."""

import pytest

from agent.analysis.runtime_state import Instance, ServiceStatus
from tests.support.digests import FAILING, line, log, metrics, ranking

EMPTY = line("HikariPool-1 - Connection is not available, request timed out after 30000ms", 200)
RUNNING = ServiceStatus(instances=[Instance(name="0", state="running")])
QUIET = log(line("checkpoint complete", 10, "info", "steady", first=7000), served=0)
STARVED = metrics({"error_rate": 0, "longest_transaction_seconds": 0.2}, tps=(90, 20))


def api(*more):
    return [metrics(**FAILING), log(EMPTY, *more)]


RESUMED = log(line("duration: 38.5 ms statement: UPDATE stock", 90, "info", first=7000))


@pytest.mark.parametrize("db", [[metrics()], [metrics({"rps": 20}), QUIET], [log()], [RESUMED]])
def test_beside_a_database_that_is_seen_at_work_it_is_a_leak(db):
    result = ranking("api>db", api=api(), db=db)
    first = result.suspects[0]
    assert (result.status, first.cause, first.dependency_doubts) == ("diagnosed", "exhaustion", [])


def test_a_logged_leak_explains_why_an_unlocked_database_has_less_to_do():
    detected = line("Connection leak detection triggered for PgConnection@1f", 20, "warning")
    assert ranking("api>db", api=api(detected), db=[STARVED]).suspects[0].cause == "exhaustion"


@pytest.mark.parametrize(
    ("calls", "seen", "doubt"),
    [
        ("api>db", {}, "unseen"),
        ("api>db", {"db": [RUNNING, QUIET]}, "unseen"),
        ("api>db", {"db": [metrics({"error_rate": 0, "cpu_percent": 5})]}, "unseen"),
        ("api>mail", {"mail": [metrics()]}, "unknown"),
        ("", {}, "unknown"),
        ("api>db", {"db": [metrics({"rps": 20, "longest_transaction_seconds": 40})]}, "stuck"),
        ("api>db", {"db": [metrics(queries_waiting=(0, 40))]}, "unwell"),
        ("api>db", {"db": [log(line("duration: 9400.1 ms", 9, "info", first=7000))]}, "new_lines"),
        ("api>db", {"db": [STARVED]}, "unseen"),
        (
            "api>db",
            {"db": [log()], "api": api(line("The connection attempt failed.", 150))},
            "cut_off",
        ),
    ],
)
def test_otherwise_it_is_an_open_question(calls, seen, doubt):
    result = ranking(calls, **{"api": api()} | seen)
    suspect = next(each for each in result.suspects if each.service == "api")
    assert (suspect.cause, suspect.dependency_doubts[0].key) == ("drained", f"dependency.{doubt}")
    assert (result.status, suspect.confidence <= 0.5) == ("inconclusive", True)


@pytest.mark.parametrize(
    "seen",
    [
        {"db": [log(line("process 7 still waiting for ShareLock", 40, "info"))]},
        {"db": [log()], "api": api(line("Lock wait timeout exceeded", 150))},
        {"db": [metrics(row_locks_waiting=(0, 40))]},
    ],
)
def test_a_lock_is_the_databases(seen):
    result = ranking("api>db", **{"api": api()} | seen)
    first = result.suspects[0]
    assert (result.status, first.service, "lock" in first.why.kind) == ("diagnosed", "db", True)
