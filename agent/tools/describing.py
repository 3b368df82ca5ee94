"""Puts a service's logs, metrics and status into words, for tools and reports alike."""

from collections.abc import Sequence
from itertools import zip_longest

from agent.analysis.digests import LogPattern, MetricShift, NearLimit
from agent.analysis.logs.cutting import cut_middle
from agent.analysis.runtime_state import Problem, Rollout, ServiceStatus
from agent.tools.context import describe_duration
from memory.phrases import Moment, Phrase, names, say
from memory.wording import message

_MOST_CHANGES = 5
_TEMPLATE_CHARACTERS = 200

_BESIDES = message(
    "status.besides",
    en="{running}, and {count} more not ready ({instances:list})",
    zh="{running}，另有 {count} 个未就绪（{instances:list}）",
)
_RESTART = message(
    "rollout.restart",
    en="revision {revision} at {at}: only a restart, still running {images:list}",
    zh="版本 {revision}（{at}）：仅重启，镜像仍为 {images:list}",
)


def at_most(phrases: Sequence[Phrase], most: int) -> list[Phrase]:
    """The first ones, and how many more there are."""
    more = [say("gap.more", count=len(phrases) - most)] if len(phrases) > most else []
    return [*phrases[:most], *more]


def describe_unseen(service: str, reasons: list[str]) -> list[Phrase]:
    why = "; ".join(reasons)
    return [say("gap.hosts_unseen", service=service, why=why)] if reasons else []


def is_down(status: ServiceStatus) -> bool:
    has_failed = any(instance.state == "failed" for instance in status.instances)
    is_harmed = any(problem.effect != "limit" for problem in status.problems)
    return has_failed or status.is_absent or is_harmed


def describe_status(status: ServiceStatus) -> list[Phrase]:
    problems = [describe_problem(problem) for problem in status.problems[:3]]
    if status.is_batch and not status.replicas:
        began = max((each.started_at or 0 for each in status.instances), default=0)
        idle = say("status.idle.last", at=Moment(at=began)) if began else say("status.idle")
        return [*problems, idle]
    if not status.replicas:
        return problems or [say("status.all_stopped")]
    explained = {name for problem in status.problems for name in problem.instances}
    failing = [
        say(f"status.{instance.state}", instance=instance.name, detail=instance.detail)
        for instance in status.wanted
        if instance.state != "running" and instance.name not in explained
    ]
    running = say("status.running", running=len(status.running), count=status.replicas)
    # A rollout's new instance can fail while all the old ones still serve.
    if status.is_whole and (extra := [each for each in status.wanted if each.state != "running"]):
        called = names(f"{each.name} {each.detail}".strip() for each in extra[:3])
        running = _BESIDES(running=running, count=len(extra), instances=called)
    converging = [say("status.converging")] if status.converging else []
    return [running, *problems, *failing[:3], *converging]


def describe_problem(problem: Problem) -> Phrase:
    return say("status.problem", what=say(f"problem.{problem.kind}"), detail=problem.detail)


def describe_shift(shift: MetricShift) -> Phrase:
    return say(
        "metrics.shift",
        metric=shift.metric,
        baseline=shift.baseline,
        value=shift.value,
        onset=Moment(at=shift.onset),
    )


def describe_near_limit(near: NearLimit) -> Phrase:
    level = say("metrics.near_limit", metric=near.metric, share=near.share)
    if not near.growth or near.share >= 1:
        return level
    left = describe_duration(3600 * (1 - near.share) / near.growth)
    return say("metrics.filling", level=level, growth=near.growth, left=left)


def describe_pattern(pattern: LogPattern) -> Phrase:
    key = f"logs.pattern.{pattern.trend}" if pattern.trend else "logs.pattern"
    template = cut_middle(" ".join(pattern.template.split()), _TEMPLATE_CHARACTERS)
    if pattern.is_varied:
        key = key.replace("logs.pattern", "logs.varied")
    return say(key, count=pattern.count, template=template)


def describe_history(rollouts: list[Rollout]) -> list[Phrase]:
    """Newest first. The oldest has no changes only because there is nothing to compare it with."""
    return [
        _RESTART(revision=str(each.revision), at=Moment(at=each.at), images=names(each.images))
        if before and not each.changes and each.images and each.images == before.images
        else describe_rollout(each)
        for each, before in zip_longest(rollouts, rollouts[1:])
    ]


def describe_rollout(rollout: Rollout) -> Phrase:
    changes = at_most(rollout.changes, _MOST_CHANGES)
    return say(
        "rollout.changed" if changes else "rollout.plain",
        revision=str(rollout.revision),
        at=Moment(at=rollout.at),
        changes=changes,
        images=names(rollout.images),
    )
