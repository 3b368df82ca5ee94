"""What shows of a report before a click."""

from datetime import UTC

import pytest

from agent.analysis.digests import LogPattern
from agent.graph.damage import logged
from bot.views.brevity import briefly
from bot.views.progress import StepLine
from bot.views.words import Words
from memory.clock import StoppedClock
from memory.phrases import say, verbatim
from tests.emulators.model import Failure, ScriptedModel
from tests.support.replies import PLAN, respond
from tests.support.telemetry import write_telemetry

QUESTION = "why is web failing?"


@pytest.mark.parametrize(
    ("example", "line"),
    [
        ("2026-03-01 10:00:00 ERROR timed out after 1200 ms", "timed out after 1200 ms"),
        ("2026-03-01 10:00:00 ERROR 1 --- [main] c.a.Orders   : no such table", "no such table"),
        ('{"level": "error", "msg": "no route to 10.0.0.7"}', "no route to 10.0.0.7"),
        ("ERROR request failed\nServletException: x\nIOException: full", "IOException: full"),
    ],
)
def test_the_log_line_is_a_real_one(example, line):
    pattern = LogPattern(template="<n>", count=9, level="error", example=example)
    assert logged("orders", pattern).params["line"] == line


def test_a_step_that_found_nothing_new_names_no_evidence():
    step = StepLine(number=2, goal=verbatim("Logs"), note=say("attempt.nothing_new", id="E13"))
    assert Words(UTC, StoppedClock(0)).text(step.text, "en").endswith("nothing new)")


def test_citations_go_and_an_error_code_stays():
    said = briefly(verbatim("A duplicate key (E11000) after <n> tries [E2, E3]."), ["E2", "E3"])
    assert said == verbatim("A duplicate key (E11000) after … tries.")


async def test_a_healthy_report_says_so_and_what_it_could_not_check(bot):
    write_telemetry(bot.folder, None)
    _, report = await bot.say("is something wrong with web?")
    assert report.brief.splitlines()[1:] == [
        "No action needed.",
        "Could not check: status of web (no source)",
        "[ Details ]  [ Right ]  [ Wrong ]",
    ]


async def test_a_models_report_names_its_suspect_and_says_its_fix_once(world):
    conclusion = respond(action=None, headline="A pool is leaking.", mitigation="Close the cursor.")
    async with ScriptedModel([PLAN, conclusion]) as model:
        world.use_model(model)
        async with world.running():
            _, report = await world.say(QUESTION)
    assert report.brief.startswith("A pool is leaking.\nThe suspect is order-service.\n60% of")
    assert report.brief.count("Close the cursor.") == 1


async def test_a_models_outage_is_said_once(world):
    async with ScriptedModel([Failure(503)]) as model:
        world.use_model(model)
        async with world.running():
            shown = await world.say(QUESTION)
    assert sum(each.brief.count("the built-in rules took over") for each in shown) == 1


async def test_forget_erases_a_report_that_was_posted_again(bot):
    await bot.say("why is web failing? don't restart it")
    [whole] = await bot.say("details")
    assert "Root cause" in whole.brief
    await bot.say("forget case W1", user="U2")
    assert await bot.core.outbox.get(whole.versions[-1].slot) is None
