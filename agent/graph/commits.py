"""The commits of the deploy that is under suspicion: reading them, and their place in a report."""

from agent.analysis.ranking.runtime import SOON_AFTER, change_before
from agent.analysis.ranking.suspects import Suspect
from agent.analysis.runtime_state import Rollout
from agent.evidence import Evidence
from agent.reasoners.base import Briefing, Conclusion
from agent.reasoners.rules.conclusion import is_worth_naming
from agent.reasoners.rules.reasoner import closer_looks
from agent.request import ToolCall
from agent.sources.git.tools.commits import rank_commits
from memory.phrases import Moment, Phrase
from memory.wording import message

_STARTING_SECONDS = 300

_GO_BACK = message(
    "code.errors_go_back",
    en="The errors of {service} go back to its rollout at {at:minute} (revision {revision}), "
    "where its log begins.",
    zh="{service} 的错误自 {at:minute} 发布（版本 {revision}）起就存在，更早的日志已不可查。",
)


def commit_checks(briefing: Briefing) -> list[ToolCall]:
    """They end the sweep, so that a model starts from them too."""
    for lead in filter(is_worth_naming, briefing.ranking.suspects[:1]):
        if rollout := _where_its_log_begins(lead, briefing):
            lead = lead.model_copy(update={"cause": "rollout", "rollout": rollout})
        if service := briefing.catalog.find(lead.service):
            return [call for call in closer_looks(lead, service) if call.tool == rank_commits.name]
    return []


def unproven_rollout(conclusion: Conclusion, briefing: Briefing) -> list[Phrase]:
    named = [each.service for each in conclusion.suspects[:1]]
    return [
        _GO_BACK(service=lead.service, at=Moment(at=rollout.at), revision=str(rollout.revision))
        for lead in briefing.ranking.suspects[:1]
        if conclusion.status == "inconclusive" and is_worth_naming(lead) and lead.service in named
        if (rollout := _where_its_log_begins(lead, briefing))
    ]


def _where_its_log_begins(lead: Suspect, briefing: Briefing) -> Rollout | None:
    """A pod's log goes with the pod, so errors that came with a rollout have no start to show."""
    seen = briefing.observations.get(lead.service)
    if lead.rollout or lead.change or not (seen and seen.logs and seen.logs.first):
        return None
    if not any(each.level == "error" and each.trend == "ongoing" for each in seen.logs.patterns):
        return None
    rollout = change_before(seen.rollouts or [], seen.logs.first, _STARTING_SECONDS)
    return rollout if rollout and (seen.logs.last or 0) - rollout.at <= SOON_AFTER else None


def commit_evidence(conclusion: Conclusion, briefing: Briefing) -> list[Evidence]:
    """The latest reading, if it is about the service that the report names."""
    own = [item for lead in conclusion.suspects[:1] for item in briefing.about(lead.service)]
    ranked = [item for item in own if item.call.tool == rank_commits.name]
    return ranked[-1:]


def commit_lines(evidence: list[Evidence]) -> tuple[list[Phrase], list[Phrase]]:
    """The one for the short report, and those for Details."""
    facts = [fact for item in evidence if not item.finding.is_empty for fact in item.finding.facts]
    return [fact for fact in facts if fact.key.startswith("code.verdict")], facts[1:]
