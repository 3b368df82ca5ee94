"""Whose requests have begun to fail or slow, asked of all services at once."""

from agent.sources.protocols import Subject
from agent.tools.overview import RequestSurvey
from tests.servers.prometheus_estate import CONVENTIONS, HOUR, workload

WELL = [workload("web"), Subject("idle"), Subject("no-status"), Subject("moved")]


async def test_it_finds_the_failing_and_the_slow_in_every_convention(source):
    broken = [workload(name) for name in CONVENTIONS]
    risen = await source.shared_capabilities()[RequestSurvey].risen([*WELL, *broken], HOUR)
    failing = {each.service: round(each.size, 1) for each in risen if each.is_failing}
    slower = {each.service: round(each.size) for each in risen if not each.is_failing}
    assert failing == dict.fromkeys(CONVENTIONS, 0.3)
    assert slower == dict.fromkeys(CONVENTIONS, 10)


async def test_failing_as_ever_counts_only_if_most_requests_do(source):
    # All of web-api's requests have always failed.
    survey = source.shared_capabilities()[RequestSurvey]
    risen = await survey.risen([workload("web"), workload("web-api")], HOUR)
    assert [(each.service, each.size) for each in risen] == [("web-api", 1)]
