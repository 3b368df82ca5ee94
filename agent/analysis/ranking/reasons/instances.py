"""Which of a service's instances have the trouble, where the others are well."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from agent.analysis.fixes import Fix
from agent.analysis.metrics import signals
from agent.analysis.ranking.findings import TROUBLE
from agent.analysis.ranking.reasons.scene import TOGETHER_SECONDS, RankingScene
from agent.analysis.ranking.suspects import Reason
from agent.analysis.runtime_state import Instance
from memory.phrases import Phrase, names, say

# Of what the worst instance shows above the usual.
_ILL_FROM = 0.3
_WELL_UP_TO = 0.1
# Fewer may fall on one instance by chance.
_LEAST_ERRORS = 10
# Such instances have roles, and the one that differs may simply be the leader.
_NUMBERED = re.compile(r"[-_:]\d{1,3}$")


@dataclass(frozen=True)
class Split:
    ill: list[Instance]
    well: list[Instance]
    # As against one that the runtime shows.
    is_of_requests: bool = True


def split_of(service: str, scene: RankingScene) -> Split | None:
    findings, instances = scene.cases[service].findings, scene.instances(service)
    for shift, weight in findings.weighed:
        if shift.by_instance and weight >= TROUBLE and shift.kind in signals.SYMPTOMS:
            excess = {name: abs(v - shift.baseline) for name, v in shift.by_instance.items()}
            if any(each.name in excess for each in instances):
                return _split(excess, instances)
    origin = findings.origin
    if origin and any(each.name in origin.by_instance for each in instances):
        return _split(origin.by_instance, instances)
    if failed := [each for each in instances if each.state == "failed"]:
        well = [each for each in instances if each.state == "running"]
        return Split(failed, well, is_of_requests=False) if well else None
    errors, logs = Counter[str](), scene.observations[service].logs if instances else None
    for complaint in findings.complaints:
        if complaint.weight >= TROUBLE:
            errors.update(complaint.pattern.by_instance)
    if logs and errors.total() >= _LEAST_ERRORS and logs.instances >= len(instances):
        return _split({each.name: errors[each.name] for each in instances}, instances)
    return None


def _split(excess: Mapping[str, float], instances: list[Instance]) -> Split | None:
    measured = [each for each in instances if each.name in excess]
    worst = max(excess[each.name] for each in measured)
    ill = [each for each in measured if excess[each.name] >= _ILL_FROM * worst]
    well = [each for each in measured if excess[each.name] <= _WELL_UP_TO * worst]
    return Split(ill, well) if worst and well and len(ill) + len(well) == len(measured) else None


def explain(scene: RankingScene) -> None:
    for service in scene.sufferers:
        case, split = scene.cases[service], split_of(service, scene)
        if not (split and split.is_of_requests) or case.where or scene.is_handed_down(service):
            continue
        found = (
            finder(service, split, scene) for finder in (_one_revision, _one_instance, _the_older)
        )
        if where := next(filter(None, found), None):
            case.where = where
            scene.settle(service)


def _one_revision(service: str, split: Split, scene: RankingScene) -> Reason | None:
    case, revisions = scene.cases[service], {each.revision for each in split.ill}
    rollout = next((r for r in case.findings.rollouts[:1] if {r.revision} == revisions), None)
    if rollout is None or any(each.revision in revisions for each in split.well):
        return None
    # However long ago it went out, it is what sets them apart.
    case.rollout = rollout
    says = say("reason.revision", service=service, images=names(rollout.images[:1]))
    fix = rollout.undo or Fix(advice=say("mitigation.rollout", service=service))
    return Reason(kind="one_revision", says=says, fix=fix)


def _one_instance(service: str, split: Split, scene: RankingScene) -> Reason | None:
    if len(split.ill) > 1:
        return None
    name, at = split.ill[0].name, scene.layout.addresses.get(service)
    says = say("reason.instance", service=service, instance=name, count=len(split.well))
    fix = Fix(advice=say("reason.instance.compare", instance=name))
    if not _NUMBERED.search(name):
        fix = Fix(
            advice=say("reason.instance.replace", instance=name),
            command=at.kubectl("delete", "pod", name) if at else "",
            tool="restart_service",
            args={"service": service, "instance": name},
        )
    if len(split.well) > 1:
        # Its siblings run the same release.
        scene.cases[service].rollout = None
    return Reason(kind="one_instance", says=says, fix=fix)


def _the_older(service: str, split: Split, scene: RankingScene) -> Reason | None:
    """They hold something stale, such as a password that has since been rotated."""
    newest_ill = max(each.started_at or math.inf for each in split.ill)
    is_alike = len({each.revision for each in (*split.ill, *split.well)}) == 1
    if (
        not is_alike
        or min(each.started_at or 0 for each in split.well) < newest_ill + TOGETHER_SECONDS
    ):
        return None
    if any(_NUMBERED.search(each.name) for each in split.ill):
        return None
    fix = restart(service, say("reason.older.fix", service=service), scene)
    return Reason(kind="older_instances", says=say("reason.older", service=service), fix=fix)


def restart(service: str, advice: Phrase, scene: RankingScene) -> Fix:
    at = scene.layout.addresses.get(service)
    command = at.kubectl("rollout", "restart", at.workload) if at else ""
    return Fix(advice=advice, command=command, tool="restart_service", args={"service": service})
