"""Restarts a service, or one of its instances."""

from agent.actions.planning import against, listing, operations, resize, status_of
from agent.actions.registry import ActionKind, action
from agent.actions.traits import ActionTraits
from agent.analysis.ranking.suspects import Suspect
from agent.analysis.runtime_state import Instance, ServiceStatus
from agent.catalog import Service
from agent.change import Change
from agent.sources.protocols import Runtime, Workload
from agent.tools.describing import describe_unseen, is_down
from agent.tools.phrasing import Phrasing
from agent.tools.tool import ShortText
from agent.tools.traits import Arguments, ToolTraits
from memory.cases.recurrence.fixes import FixWords
from memory.phrases import Phrase, Refusal, names, say
from memory.wording import message


def _cures(lead: Suspect, service: Service, status: ServiceStatus) -> Arguments | None:
    if lead.cause == "problem" and lead.problem and lead.problem.kind == "oom_killed":
        # A runtime that restarts instances by itself has already tried that.
        stays_down = any(instance.state == "failed" for instance in status.instances)
        return {} if stays_down and not service.get(Workload) else None
    return {} if lead.cause in ("down", "exhaustion", "memory") else None


@action(
    title={"en": "Restart {service}", "zh": "重启 {service}"},
    title_with={
        "instance": {"en": "Restart {instance} of {service}", "zh": "重启 {service} 的 {instance}"}
    },
    reads={"en": "{service} status", "zh": "{service} 状态"},
    asked=Phrasing(
        [
            "restart {service}",
            "restart pod {instance} of {service}",
            "重启 {service}",
            "重启 {service} 的实例 {instance}",
        ],
        verbs=(
            "restart, reboot, bounce, relaunch, respin, recycle, power "
            "cycle, off and on, off-and-on, off and back on, 重启, 重起, 重新启动, 重新拉起, 重拉"
        ),
        idioms=(
            "kick, cycle, roll, kill, delete, nuke, recreate, stop and "
            "start, 踢, 拉起, 重建, 重开, 重新起, 重新拉, 再起, 杀, 删, 轮转"
        ),
        objects=("rollout, kubectl, 大法"),
    ),
    offered=ToolTraits(useful=lambda catalog: catalog.has(Runtime), priority=70),
    traits=ActionTraits(
        cures=_cures,
        is_always_the_same=True,
        needs_sound_dependencies=True,
        leaves_the_cause=True,
        follow_up=message(
            "follow_up.restart_service",
            en="Repair the cause in {service}: a restart only clears the symptom.",
            zh="重启并没有消除原因，需要在 {service} 中根治。",
        ),
    ),
    in_cases=FixWords(
        {"en": "a restart", "zh": "重启"}, r"(a )?(rolling )?restart|bounced|(滚动)?重启"
    ),
)
class RestartService(ActionKind):
    @staticmethod
    async def plan(service: Service, instance: ShortText | None = None) -> Change:
        """Restarts the instances in turn, or one.

        Clears leaks and stuck state; adds no capacity.
        """
        status = await status_of(service)
        if workload := service.get(Workload):
            return against(status, await workload.plan_restart(instance))
        if not status.wanted and instance is None:
            return resize(status, max(1, service.replicas.min if service.replicas else 1))
        # Broken ones first, so that those which still serve are not the first to go.
        instances = sorted(status.wanted, key=lambda each: each.state == "running")
        if instance is not None:
            # Supervisor puts a group's name first, which people leave out.
            instances = [
                each for each in instances if instance in (each.name, each.name.partition(":")[2])
            ]
            if not instances:
                known = names(each.name for each in status.wanted)
                raise Refusal(
                    say("refusal.no_instance", service=service.name, name=instance, known=known)
                )
        serving = [each for each in instances if each.state == "running"]
        others = len(status.running) - 1
        return Change(
            operations=operations("restart", instances),
            fingerprint=[
                f"{each.name} {each.incarnation if each.state == 'running' else 'down'}"
                for each in instances
            ],
            effect=[listing("restart", instances), *_who_carries_on(serving, others)],
            warnings=[
                *(
                    [say("change.only_instance", service=service.name)]
                    if serving and not others
                    else []
                ),
                *describe_unseen(service.name, status.unseen),
            ],
            replicas_before=len(status.wanted),
            running_after=sum(
                each in instances or each.state != "failed" for each in status.wanted
            ),
            was_down=is_down(status),
        )


def _who_carries_on(serving: list[Instance], others: int) -> list[Phrase]:
    if not serving:
        return [say("change.no_traffic")]
    return [say("change.carried", count=others)] if others else []
