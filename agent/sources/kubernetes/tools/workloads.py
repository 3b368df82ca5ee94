"""Tools that read what a runtime such as Kubernetes records of a service."""

from agent.analysis.digests import Observation
from agent.analysis.log_state import current_errors
from agent.analysis.ranking.suspects import Suspect
from agent.catalog import Service
from agent.evidence import Finding
from agent.sources.kubernetes.objects import gist_of
from agent.sources.protocols import RuntimeEvent, Workload
from agent.tools.context import ToolContext
from agent.tools.deploys import list_changes
from agent.tools.describing import describe_history, describe_pattern
from agent.tools.logs import fetch_logs
from agent.tools.phrasing import Phrasing
from agent.tools.registry import read_tool
from agent.tools.tool import Minutes, ShortText
from agent.tools.traits import Arguments, Swept, ToolTraits
from memory.phrases import Moment, Phrase, say

_MOST_REVISIONS = 4
_MOST_EVENTS = 8
_MOST_PATTERNS = 5


def _after_a_crash(lead: Suspect) -> Arguments | None:
    has_crashed = lead.problem and lead.problem.kind in ("crash_loop", "oom_killed")
    return {"previous": True} if has_crashed else None


@read_tool(
    title={"en": "{service} rollouts", "zh": "{service} 发布记录"},
    asked=Phrasing(
        ["{service} rollout history", "when was {service} last deployed?", "{service} 的发布记录"]
    ),
    traits=ToolTraits(priority=13, swept=Swept(order=40)),
    stand_in=list_changes,
)
async def rollout_history(workload: Workload) -> Finding:
    """The latest revisions, when each went out, and what it changed."""
    rollouts = await workload.history()
    facts = describe_history(rollouts)[:_MOST_REVISIONS]
    return Finding(
        facts=facts or [say("rollout.none")], observation=Observation(rollouts=rollouts[:10])
    )


@read_tool(
    title={"en": "{service} events", "zh": "{service} 事件"},
    asked=Phrasing(["{service} events", "{service} 的事件"]),
    traits=ToolTraits(
        priority=15, closer_look=lambda lead: {} if lead.problem or lead.cause == "down" else None
    ),
)
async def fetch_events(
    context: ToolContext, workload: Workload, window_minutes: Minutes | None = None
) -> Finding:
    """Kubernetes events of the service and its pods, warnings first."""
    events = await workload.events(context.window(window_minutes))
    alike: dict[tuple[str, ...], list[RuntimeEvent]] = {}
    for event in events:
        gist = gist_of({"reason": event.reason, "message": event.message})
        alike.setdefault((event.about.partition("/")[0], event.reason, gist), []).append(event)
    groups = list(alike.values())
    facts = [_describe_events(*group) for group in groups[:_MOST_EVENTS]]
    if rest := sum(map(len, groups[_MOST_EVENTS:])):
        facts.append(say("gap.more", count=rest))
    return Finding(
        facts=facts or [say("events.none")],
        abnormal=any(event.is_warning for event in events),
        latest=max((event.last for event in events), default=None),
    )


def _describe_events(event: RuntimeEvent, *alike: RuntimeEvent) -> Phrase:
    line = say(
        "events.line",
        count=event.count,
        reason=event.reason,
        about=event.about,
        message=event.message,
        at=Moment(at=event.last),
    )
    if not alike:
        return line
    return say(
        "events.alike",
        line=line,
        count=len(alike),
        first=Moment(at=min(each.first for each in alike)),
    )


@read_tool(
    title={"en": "{service} pod logs", "zh": "{service} Pod 日志"},
    asked=Phrasing(
        ["crash logs of {service}", "previous logs of {service}", "{service} 崩溃前的日志"],
        args={"previous": True},
    ),
    traits=ToolTraits(priority=16, closer_look=_after_a_crash),
    stand_in=fetch_logs,
)
async def fetch_instance_logs(
    context: ToolContext,
    service: Service,
    workload: Workload,
    instance: ShortText | None = None,
    previous: bool = False,
    window_minutes: Minutes | None = None,
) -> Finding:
    """Logs straight from the pods. `previous` reads the containers that crashed."""
    logs = workload.instance_logs(instance, previous)
    digest = await logs.digest(context.window(window_minutes))
    if not digest.lines:
        return Finding(gaps=[say("gap.logs_silent", service=instance or service.name)])
    return Finding(
        facts=[
            *map(describe_pattern, digest.patterns[:_MOST_PATTERNS]),
            say("logs.volume", errors=digest.errors, entries=digest.entries),
        ],
        gaps=[say(f"gap.logs_capped.{cap}", service=service.name) for cap in digest.limits_hit],
        # The errors of a container that has died are over, and are what was asked for.
        abnormal=bool(digest.errors if previous else current_errors(digest)),
        excerpt=digest,
        latest=digest.last,
    )
