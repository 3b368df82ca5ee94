"""The tool that reads a service's logs. It condenses, and never dumps."""

from contextlib import suppress
from typing import Annotated

from pydantic import Field

from agent.analysis.digests import LogDigest, Observation, Window
from agent.analysis.log_state import current_errors, ends_on_errors, has_fallen_silent
from agent.analysis.logs.history import with_history
from agent.analysis.logs.instances import lone_instance
from agent.analysis.logs.sporadic import around_failed_run, without_routine
from agent.analysis.ranking import log_errors
from agent.analysis.runtime_state import ServiceStatus
from agent.catalog import Service
from agent.evidence import Finding
from agent.sources.protocols import Logs, Runtime, SourceError, SpareLogs
from agent.tools.context import ToolContext
from agent.tools.describing import describe_pattern, describe_unseen
from agent.tools.earlier import Earlier
from agent.tools.log_doubts import describe_slowdown, describe_unread
from agent.tools.phrasing import Phrasing
from agent.tools.registry import read_tool
from agent.tools.tool import Minutes, ShortText
from agent.tools.traits import Swept, ToolTraits
from memory.phrases import Moment, Phrase, say
from memory.wording import message

_LONE = message(
    "logs.lone_instance",
    en="{errors} of the {total} new errors come from {instance}, one of {instances} instances read",
    zh="{total} 条新错误中有 {errors} 条来自 {instance}（共读取 {instances} 个实例）",
)


@read_tool(
    title={"en": "{service} logs", "zh": "{service} 日志"},
    asked=Phrasing(["show me the logs of {service}", "{service} 的日志"], family="logs"),
    traits=ToolTraits(priority=10, swept=Swept(order=30), search_words="keyword"),
)
async def fetch_logs(
    context: ToolContext,
    service: Service,
    logs: Logs,
    keyword: ShortText | None = None,
    window_minutes: Minutes | None = None,
    limit: Annotated[int, Field(ge=1, le=20)] = 5,
) -> Finding:
    """Log patterns with counts and trends, errors first. `keyword` is plain text to look for."""
    window = context.window(window_minutes)
    whole = context.is_whole_view(window_minutes, keyword)
    try:
        return await _read_logs(context, logs, service, window, keyword, whole, limit)
    except SourceError as error:
        if (spare := service.capabilities.get(SpareLogs)) is None:
            raise
        instead = say("gap.spare_logs", service=service.name, why=str(error))
    found = await _read_logs(context, spare.reader, service, window, keyword, whole, limit)
    return found.model_copy(update={"gaps": [instead, *found.gaps], "source": spare.label})


async def _read_logs(
    context: ToolContext,
    logs: Logs,
    service: Service,
    window: Window,
    keyword: str | None,
    whole: bool,
    limit: int,
) -> Finding:
    status = await _status_of(service) if whole and service.is_often_silent else None
    window = around_failed_run(status, window) if status else window
    earlier = Earlier(logs.digest, context.lookback_deadline())
    digest = await logs.digest(window, keyword)
    ahead = context.runs_ahead(say("subject.fetch_logs", service=service.name), digest.ahead)
    is_live = window.alert_time is None and keyword is None
    if is_live and digest.last and ends_on_errors(digest, window.end):
        # Judged as of its last line, those errors are still going on.
        digest = await logs.digest(Window(start=window.start, end=digest.last + 0.5))
    if is_live and digest.entries and not context.is_replay:
        digest = await with_history(digest, window, earlier)
    if service.is_often_silent:
        digest = without_routine(digest, status)
    observation = Observation(logs=digest) if whole else None
    if not digest.lines and keyword:
        return Finding(facts=[say("logs.no_match", keyword=keyword)], gaps=ahead, is_empty=True)
    if not digest.lines and service.is_often_silent and not ahead:
        facts = [say("logs.volume", errors=0, entries=0)]
        return Finding(facts=facts, observation=observation, is_empty=True)
    if not digest.lines:
        silent = say("gap.logs_silent", service=service.name)
        if digest.last:
            silent = say("gap.logs_stale", service=service.name, last=Moment(at=digest.last))
        return Finding(gaps=ahead or [silent], observation=observation)
    patterns = digest.patterns[:limit]
    abnormal = bool(digest.surge or current_errors(digest))
    shown = [describe_pattern(pattern) for pattern in patterns]
    if keyword:
        facts = [*_describe_matches(digest, keyword), *shown]
    elif abnormal or _warns_of_failed_calls(digest, window):
        facts = [*shown[:1], *_describe_volume(digest), *_describe_instance(digest), *shown[1:]]
    else:
        facts = [*_describe_volume(digest), *shown]
    gaps = [say(f"gap.logs_capped.{cap}", service=service.name) for cap in digest.limits_hit]
    gaps += describe_unseen(service.name, digest.unseen) + describe_unread(service.name, digest)
    if digest.sampled is not None:
        key = "gap.logs_sampled.exact_errors" if digest.errors_are_exact else "gap.logs_sampled"
        gaps.append(say(key, service=service.name, sampled=digest.sampled, count=digest.lines))
    stale = is_live and has_fallen_silent(digest, window.end)
    if stale:
        gaps.append(say("gap.logs_stale", service=service.name, last=Moment(at=digest.last or 0)))
    excerpt = None if whole else digest
    return Finding(
        facts=facts,
        gaps=[*gaps, *ahead],
        abnormal=abnormal,
        stale=stale or bool(ahead),
        observation=observation,
        excerpt=excerpt,
        latest=digest.last,
    )


async def _status_of(service: Service) -> ServiceStatus | None:
    """A failure to read it is told by the status check."""
    with suppress(SourceError):
        return await runtime.status() if (runtime := service.get(Runtime)) else None
    return None


def _warns_of_failed_calls(digest: LogDigest, window: Window) -> bool:
    """The ranking may hold these against another service, so a citation must show them."""
    weighed = log_errors.weigh(digest, window.alert_time or window.end)
    return any(
        each.pattern.level == "warning" and each.pattern.trend != "steady" for each in weighed[:1]
    )


def _describe_volume(digest: LogDigest) -> list[Phrase]:
    volume = say("logs.volume", errors=digest.errors, entries=digest.entries)
    if not digest.surge:
        return [*describe_slowdown(digest), volume]
    surge = say(
        "logs.surge" if digest.surge.is_dated else "logs.surge.undated",
        share=digest.surge.share,
        baseline=digest.surge.baseline_share,
        onset=Moment(at=digest.surge.onset),
    )
    return [surge, volume]


def _describe_instance(digest: LogDigest) -> list[Phrase]:
    if (lone := lone_instance(digest)) is None:
        return []
    return [
        _LONE(errors=lone.errors, total=lone.total, instance=lone.name, instances=digest.instances)
    ]


def _describe_matches(digest: LogDigest, keyword: str) -> list[Phrase]:
    facts = [say("logs.matches", count=digest.entries, keyword=keyword)]
    if digest.first and digest.last:
        facts.append(say("logs.span", first=Moment(at=digest.first), last=Moment(at=digest.last)))
    return facts + [say("logs.example", line=pattern.example) for pattern in digest.patterns[:1]]
