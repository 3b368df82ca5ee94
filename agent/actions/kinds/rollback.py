"""Returns a workload to an earlier revision."""

from typing import Annotated

from pydantic import Field

from agent.actions.planning import against, status_of
from agent.actions.registry import ActionKind, action
from agent.actions.traits import ActionTraits
from agent.analysis.ranking.suspects import Suspect
from agent.analysis.runtime_state import ServiceStatus
from agent.catalog import Service
from agent.change import Change
from agent.request import ToolCall
from agent.sources.protocols import Workload
from agent.tools.phrasing import Phrasing
from agent.tools.traits import Arguments, ToolTraits
from memory.cases.recurrence.fixes import FixWords
from memory.wording import message


def _cures(lead: Suspect, service: Service, status: ServiceStatus) -> Arguments | None:
    return {} if lead.cause == "rollout" and Workload in service.capabilities else None


@action(
    title={"en": "Roll back {service}", "zh": "回滚 {service}"},
    title_with={
        "revision": {
            "en": "Roll back {service} to revision {revision}",
            "zh": "将 {service} 回滚到版本 {revision}",
        }
    },
    reads={"en": "{service} rollouts", "zh": "{service} 发布记录"},
    asked=Phrasing(
        ["roll back {service}", "roll back {service} to revision {revision}", "回滚 {service}"],
        verbs=("roll back, roll-back, rollback, roll … back, revert, rollout undo, 回滚, 回退"),
        idioms=(
            "undo, back, downgrade, restore, rewind, redeploy, unship, "
            "yank, pull, return, previous, 退, 滚, 切回, 换回, 回到, 降回, 用回, 撤, 还原, "
            "恢复到"
        ),
        objects=(
            "deploy, deployment, release, rollout, version, revision, rev, "
            "build, image, tag, change, push, commit, last, latest, prior, "
            "old, new, bad, known, stable, today, yesterday, tonight, helm, "
            "kubectl, 发布, 发版, 上线, 部署, 变更, 版本, 版, "
            "镜像, 上个, 上一, 上, 刚才, 刚刚, 刚, "
            "这次, 那次, 今天, 最近, 之前, 老, 旧, 新, 稳定, 第, 回"
        ),
    ),
    offered=ToolTraits(priority=72),
    traits=ActionTraits(
        cures=_cures,
        follow_up=message(
            "follow_up.rollback_service",
            en="Repair the change to {service} that was rolled back, before it is deployed again.",
            zh="修好 {service} 被回滚的变更，然后再重新发布。",
        ),
    ),
    in_cases=FixWords(
        {"en": "a rollback", "zh": "回滚"}, r"(a )?roll(ed)?[ -]?back|reverted|回滚|回退"
    ),
)
class RollbackService(ActionKind):
    @staticmethod
    async def plan(
        service: Service, workload: Workload, revision: Annotated[int, Field(ge=1)] | None = None
    ) -> Change:
        """Returns to the last revision that differs. For trouble that began with a rollout.
        It does not restore ConfigMaps or Secrets."""
        change = against(await status_of(service), await workload.plan_rollback(revision))
        if change.revision_before is None:
            return change
        back = {"service": service.name, "revision": change.revision_before}
        return change.model_copy(update={"undo": ToolCall(tool="rollback_service", args=back)})
