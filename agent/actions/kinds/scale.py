"""Gives a service more instances, or fewer."""

import math
from typing import Annotated

from pydantic import Field

from agent.actions.planning import against, most_replicas, resize, status_of
from agent.actions.registry import ActionKind, action
from agent.actions.traits import ActionTraits
from agent.analysis.ranking.suspects import Suspect
from agent.analysis.runtime_state import ServiceStatus
from agent.catalog import Service
from agent.change import Change
from agent.request import ToolCall
from agent.sources.protocols import Runtime, Workload
from agent.tools.phrasing import Phrasing
from agent.tools.traits import Arguments, ToolTraits
from memory.cases.recurrence.fixes import FixWords
from memory.phrases import Refusal, say
from memory.wording import message

_AT_LIMIT = message(
    "mitigation.at_limit",
    en="{service} is already at its limit of {max}. Shed load, or raise the limit.",
    zh="{service} 已达上限 {max}。请限流或调高上限。",
)


def _cures(lead: Suspect, service: Service, status: ServiceStatus) -> Arguments | None:
    now, (fewest, most) = status.replicas, replica_range(service, status)
    if lead.cause == "problem" and lead.problem and lead.problem.kind == "zero_replicas":
        return {"replicas": max(1, fewest)}
    if lead.cause != "overload":
        return None
    if now >= most:
        raise Refusal(_AT_LIMIT(service=service.name, max=most))
    # Enough for each instance to carry what one carried before, give or take a tenth of one.
    needed = max(now + 1, math.ceil(now * (lead.load_factor or 2) - 0.1))
    return {"replicas": min(needed, most)}


def _falls_short(args: Arguments, lead: Suspect, status: ServiceStatus) -> bool:
    """Small models give the instances to add as the new total, which would shrink the service."""
    return lead.cause == "overload" and args["replicas"] <= status.replicas


@action(
    title={"en": "Scale {service} to {replicas}", "zh": "将 {service} 的实例数调整为 {replicas}"},
    reads={"en": "{service} status", "zh": "{service} 状态"},
    asked=Phrasing(
        ["scale {service} to {replicas}", "把 {service} 扩容到 {replicas}"],
        verbs=("scale, upscale, downscale, downsize, 扩容, 缩容, 扩缩容"),
        idioms=(
            "add, bump, increase, decrease, reduce, raise, double, triple, "
            "halve, cut, shrink, grow, drop, remove, trim, set, make it, "
            "take, bring, give, throw, spin, ramp, crank, chuck, dial, beef, "
            "resize, max, more, fewer, extra, another, go to, run, "
            "replicas=, +, 2x, 扩, 缩, 加, 减, 增, 添, 补, 调, 改, 设, 拉, 翻, 砍, 降, 提, "
            "开, 多起, 只留, 凑, 撤, 下掉"
        ),
        objects=(
            "count, capacity, worker, copy, copies, box, number, total, "
            "single, couple, kubectl, 数量, 容量, 水平, 横向, 紧急, 俩, 仨"
        ),
        unless="自动扩缩容, 自动扩容",
    ),
    offered=ToolTraits(useful=lambda catalog: catalog.has(Runtime), priority=71),
    traits=ActionTraits(
        cures=_cures,
        falls_short=_falls_short,
        sets_replicas=True,
        is_bound_by_replicas=True,
        incomplete=message(
            "refusal.no_count",
            en='Say how many instances, as in "scale {service} to 4".',
            zh="请说明实例数，例如“把 {service} 扩容到 4”。",
        ),
        follow_up=message(
            "follow_up.scale_service",
            en="Decide whether {service} keeps its new size.",
            zh="决定 {service} 是否保持调整后的规模。",
        ),
    ),
    in_cases=FixWords({"en": "scaling", "zh": "扩缩容"}, r"scal(ed?|ing)\b|扩容"),
)
class ScaleService(ActionKind):
    @staticmethod
    async def plan(
        service: Service, replicas: Annotated[int, Field(ge=0, le=10_000, strict=True)]
    ) -> Change:
        """Sets the number of instances.

        Adds capacity for real load; repairs no broken instance.
        """
        status = await status_of(service)
        if status.unseen:
            raise Refusal(
                say("refusal.hosts_unseen", service=service.name, why="; ".join(status.unseen))
            )
        lowest, highest = replica_range(service, status)
        allowed = service.replicas.max if service.replicas else replicas
        if not service.get(Workload) and len(status.instances) < replicas <= allowed:
            raise Refusal(
                say("refusal.undeclared", service=service.name, max=len(status.instances))
            )
        if not lowest <= replicas <= highest:
            raise Refusal(
                say(
                    "refusal.bounds", service=service.name, wanted=replicas, min=lowest, max=highest
                )
            )
        if replicas == status.replicas:
            raise Refusal(say("refusal.already_scaled", service=service.name, count=replicas))
        if workload := service.get(Workload):
            change = against(status, await workload.plan_scale(replicas))
        else:
            change = resize(status, replicas)
        back = {"service": service.name, "replicas": status.replicas}
        return change.model_copy(
            update={
                "effect": [*change.effect, say("change.bounds", min=lowest, max=highest)],
                "undo": ToolCall(tool="scale_service", args=back),
            }
        )


def replica_range(service: Service, status: ServiceStatus) -> tuple[int, int]:
    """Within the configured bounds, and no more than a runtime with fixed instances declares."""
    if service.get(Workload):
        fewest = service.replicas.min if service.replicas else 1
        return fewest, most_replicas(service, status.replicas)
    declared = len(status.instances)
    if service.replicas is None:
        return 1, declared
    return service.replicas.min, min(service.replicas.max, declared)
