"""What memory adds to an investigation."""

import json
import re
from dataclasses import replace

import pytest

from agent.analysis.alert import Alert
from agent.catalog import Catalog
from agent.graph import briefer
from memory.cases.corrections import Corrections
from memory.cases.record import Case, Caution
from memory.deploys.record import RecordedChange
from memory.deploys.repository import record_changes
from memory.keys import Audience, Origin
from tests.emulators.model import Call, Failure
from tests.support.agent_only import OWNER, agent_alone, read, service, shift
from tests.support.sources import sharing
from tests.support.telemetry import NOW, POOL_ERROR

DAY = 86_400
OPERATOR = Audience(operator=True)
PUBLIC = Origin(channel="imported", visibility="public")


@pytest.fixture
async def agent(tmp_path):
    async with agent_alone(tmp_path, None) as opened:
        yield opened


async def known(agent, origin=PUBLIC, **fields):
    usual = {"id": "INC-7", "title": "A bad night", "body": "", "created": NOW - 30 * DAY}
    case = Case(standing="confirmed", origin=origin, **usual | fields)
    return await agent.core.cases.remember(case)


def corrections(agent):
    return Corrections(agent.core.store)


def similar(answer):
    return [case.id for case in answer.result.report.similar]


async def test_a_case_packs_its_episodes_and_fingerprint(agent):
    await agent.ask()
    case = await agent.core.cases.get("W1", OPERATOR)
    assert (case.service, case.error_type, case.standing) == ("orders", "exhaustion", "guessed")
    assert f"orders|log|{POOL_ERROR}" in case.fingerprint and POOL_ERROR in case.signatures
    best = (await agent.core.episodes.that_helped(case.run_id))[0]
    assert (best.service, best.environment, best.at) == ("orders", "production", NOW)
    assert (best.tool, best.error_type) == ("fetch_logs", "exhaustion")
    assert best.args["keyword"] in best.observation and "orders" in best.goal


async def test_a_repeat_in_other_words_says_why_when_what_fixed_it_and_who_confirmed(agent):
    await agent.ask()
    await corrections(agent).confirm("W1", OWNER, fix="closed the leaking cursor")
    agent.clock.at += 60
    answer = await agent.ask(text="customers cannot pay")
    assert re.search(r"Seen before, in case W1 \([\d-]+\). closed the leaking cursor", answer.brief)
    hit = answer.text.split("Case W1: why is web failing? · 20")[1]
    assert "the error (" in hit and "the evidence (" in hit and "Confirmed by slack:UOWNER" in hit
    assert "That weighs in the ranking." in answer.text


async def test_recurrence_reaches_the_report(agent):
    for _ in range(3):
        agent.clock.at += DAY
        answer = await agent.ask()
    assert "Recurring: the third" in answer.text


async def test_its_own_guesses_never_make_it_surer(agent):
    first, _, third = [await agent.ask() for _ in range(3)]
    sureness = [[(s.service, s.confidence) for s in a.conclusion.suspects] for a in (first, third)]
    assert sureness[0] == sureness[1]
    assert "Cause (not confirmed)" in third.text and "weighs" not in third.text


async def test_a_confirmed_case_comes_before_a_guess(agent):
    for _ in range(3):
        await agent.ask()
    await corrections(agent).confirm("W2", OWNER)
    assert similar(await agent.ask())[0] == "W2"


async def test_a_refuted_case_is_not_offered_nor_its_diagnosis_repeated(agent):
    assert (await agent.ask()).conclusion.culprit == "orders"
    await corrections(agent).refute("W1", OWNER)
    answer = await agent.ask()
    assert similar(answer) == [] and answer.conclusion.culprit != "orders"
    assert "was told that this was wrong" in answer.text


async def test_a_follow_up_drops_a_case_that_was_refuted_meanwhile(agent):
    await agent.ask()
    assert similar(await agent.ask()) == ["W1"]
    await corrections(agent).refute("W1", OWNER)
    assert "W1" not in similar(await agent.ask(text="and now?", follows="2"))


async def test_a_true_cause_with_nothing_wrong_today_is_a_suspect_and_no_diagnosis(agent):
    await agent.ask()
    await corrections(agent).confirm("W1", OWNER, cause="stock held a lock", service="stock")
    answer = await agent.ask()
    assert answer.conclusion.suspects[0].service == "stock"
    assert (answer.conclusion.status, answer.result.actions) == ("inconclusive", [])
    assert "Cause: stock held a lock" in answer.text and "Wrongly suspected: orders" in answer.text


async def test_a_private_case_is_neither_shown_nor_weighed_elsewhere(agent):
    private = Origin(channel=agent.request(channel="C9").origin.channel, visibility="private")
    await known(agent, private, body=f"ERROR {POOL_ERROR}", service="stock", root_cause="A lock")
    elsewhere = await agent.ask()
    assert "INC-7" not in elsewhere.result.model_dump_json()
    assert "INC-7" in similar(await agent.ask(channel="C9"))


async def test_a_case_of_another_environment_is_shown_and_not_weighed(agent):
    fingerprint = (await agent.ask()).result.report.fingerprint
    await known(
        agent, fingerprint=fingerprint, environment="staging", service="stock", root_cause="A lock"
    )
    answer = await agent.ask()
    assert "INC-7" in similar(answer) and "weighs" not in answer.text


async def test_a_new_error_recalls_again_and_the_model_is_told(tmp_path):
    async with agent_alone(tmp_path, max_steps=1) as agent:
        dead_end = Caution(kind="dead_end", text="The firewall was fine")
        body = "ERROR a line about expired certificate"
        await known(agent, body=body, root_cause="Nobody renewed it", cautions=[dead_end])
        answer = await agent.ask(read("expired certificate"), Failure(401))
        planning, reviewing = (json.dumps(each, default=str) for each in agent.model.requests[:2])
    assert "INC-7" not in planning
    assert "Nobody renewed it" in reviewing and "The firewall was fine" in reviewing
    assert "⚠ Dead end: The firewall was fine" in answer.text


async def test_a_search_that_found_nothing_is_kept_as_a_dead_end(tmp_path):
    async with agent_alone(tmp_path, max_steps=1) as agent:
        await agent.ask(read("absent deadlock", "stock"), Failure(401))
        [caution] = (await agent.core.cases.get("W1", OPERATOR)).cautions
    assert (caution.kind, caution.service) == ("dead_end", "stock")


async def test_a_team_fact_about_the_suspect_reaches_the_planner_and_the_report(tmp_path):
    fact = "orders must be drained before any restart"
    async with agent_alone(tmp_path, max_steps=1) as agent:
        await known(agent, kind="fact", title=fact, body=fact, service="orders")
        other = "stock is counted on Sundays"
        await known(agent, id="INC-8", kind="fact", title=other, body=other, service="stock")
        answer = await agent.ask(Failure(401))
        assert fact in json.dumps(agent.model.requests[0], default=str)
    assert f"Team note INC-7: {fact}" in answer.text and other not in answer.text


async def test_the_report_names_the_runbook_that_applies(agent, tmp_path):
    (tmp_path / "books").mkdir()
    (tmp_path / "books/pool.md").write_text(
        f"# Pool exhausted\n\nThe log says `{POOL_ERROR}`.\n\n## Fix\n\nLook for leaked cursors.\n"
    )
    (tmp_path / "books/disk.md").write_text("# Disk full\n\nDelete old snapshots.\n")
    await agent.core.runbooks.folders.add(tmp_path / "books", OWNER)
    answer = await agent.ask()
    assert "pool.md" in answer.text.split("Mitigation now")[1] and "disk.md" not in answer.text


@pytest.mark.parametrize(
    ("changed", "said"),
    [("orders", "in orders began just after a change"), (None, "The latest change on record")],
)
async def test_a_recorded_change_is_among_the_first_findings(agent, changed, said):
    agent.catalog.shared = replace(agent.catalog.shared, records_changes=True)
    change = RecordedChange(
        kind="flag", at=NOW - 200, environment="production", service=changed, summary="new-cart on"
    )
    await record_changes(agent.core.store, {"key": change})
    answer = await agent.ask()
    assert said in answer.progress and "new-cart on" in answer.progress
    assert ("new-cart on" in answer.text.splitlines()[0]) == bool(changed)


class Firing:
    def __init__(self, *alerts):
        self.alerts = list(alerts)

    async def firing(self):
        return self.alerts


async def test_of_too_many_services_the_alerted_ones_are_swept_first(agent, monkeypatch):
    monkeypatch.setattr("agent.graph.looking.MOST_SERVICES", 3)
    services = [service(f"app-{n}") for n in range(6)]
    services += [service("zed", "zoo"), service("zoo", errors=[POOL_ERROR], shifts=[shift()])]
    alert = Alert(name="Slow", since=NOW, severity="critical", labels={"service": "zed"})
    agent.catalog = Catalog("production", services, sharing(alerts={"alerts": Firing(alert)}))
    answer = await agent.ask(text="what is wrong?")
    assert answer.conclusion.suspects[0].service == "zoo"


async def test_a_sweep_that_left_services_out_is_not_called_healthy(agent, monkeypatch):
    monkeypatch.setattr("agent.graph.looking.MOST_SERVICES", 2)
    agent.catalog = Catalog("production", [service(f"app-{n}") for n in range(3)])
    assert (await agent.ask(text="what is wrong?")).conclusion.status == "inconclusive"


async def test_the_same_evidence_is_ranked_once(agent, monkeypatch):
    assess, ranked = briefer.assess, []
    monkeypatch.setattr(briefer, "assess", lambda *given: ranked.append(1) or assess(*given))
    answer = await agent.ask()
    assert answer.searched and len(ranked) == 1


async def test_a_models_own_search_gives_the_cause(tmp_path):
    async with agent_alone(tmp_path) as agent:
        await known(agent, body="expired certificate", root_cause="Nobody renewed it")
        search = Call("search_cases", {"query": "expired certificate"})
        await agent.ask(search, Failure(401), text="any old certificates?", may_be_question=True)
        assert "cause: Nobody renewed it" in agent.model.requests[1]["messages"][-1]["content"]
