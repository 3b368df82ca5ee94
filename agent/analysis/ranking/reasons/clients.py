"""A server is overwhelmed by one of its clients: a batch, or a release, that began just before."""

from agent.analysis.fixes import Fix
from agent.analysis.metrics.signals import RESOURCES
from agent.analysis.ranking.changes import onset_of
from agent.analysis.ranking.reasons.scene import (
    JUST_RELEASED_SECONDS,
    TOGETHER_SECONDS,
    RankingScene,
)
from agent.analysis.ranking.runtime import change_before
from agent.analysis.ranking.suspects import Reason
from memory.phrases import Moment, say

# An onset is only as exact as the samples and slots that it was found in.
_BLUR_SECONDS = 120
_SUSPEND = '{"spec":{"suspend":true}}'


def explain(scene: RankingScene) -> None:
    _blame_batches(scene)
    _blame_releases(scene)


def _blame_releases(scene: RankingScene) -> None:
    for server, case in scene.cases.items():
        if not (case.is_named and case.why and case.why.by_load) or case.rollout:
            continue
        onset = onset_of(server, scene.cases) or 0
        released = {
            client: rollout
            for client in sorted({*scene.graph.callers[server], *case.blamed_by})
            if (
                rollout := change_before(
                    scene.cases[client].findings.rollouts, onset, JUST_RELEASED_SECONDS
                )
            )
        }
        if len(released) == 1:
            [(client, rollout)] = released.items()
            blamed = scene.cases[client]
            blamed.victim_of, blamed.rollout = None, rollout
            blamed.why = case.why.model_copy(update={"by_change": True})
            scene.settle(client, [server])


def _blame_batches(scene: RankingScene) -> None:
    for batch, at in scene.layout.addresses.items():
        starts = [
            i.started_at for i in scene.instances(batch) if i.started_at and i.state == "running"
        ]
        if at.kind not in ("Job", "CronJob") or not starts or scene.cases[batch].findings.problem:
            continue
        for callee in sorted(scene.graph.callees[batch]):
            if _was_overwhelmed(callee, min(starts), scene):
                scene.cases[batch].why = _reason(batch, callee, min(starts), scene)
                scene.cases[batch].victim_of = None
                scene.settle(batch, [callee])
                break


def _was_overwhelmed(server: str, start: float, scene: RankingScene) -> bool:
    case = scene.cases[server]
    if case.victim_of or case.rollout or case.findings.problem:
        return False
    hurt = [s for s in (server, *scene.graph.callers[server]) if scene.suffers(s)]
    onsets = [scene.cases[s].findings.onset for s in (server, *hurt)]
    onset = min(filter(None, onsets), default=None)
    is_loaded = case.why.by_batch if case.why else case.findings.weight(*RESOURCES) >= 1
    is_timely = onset is not None and -_BLUR_SECONDS <= onset - start <= TOGETHER_SECONDS
    return bool(hurt) and is_loaded and is_timely


def _reason(batch: str, server: str, start: float, scene: RankingScene) -> Reason:
    at, why = scene.layout.addresses[batch], scene.cases[server].why
    says = say("reason.batch", service=batch, server=server, at=Moment(at=start))
    command = at.kubectl("get", "jobs")
    if at.kind == "Job":
        command = at.kubectl("patch", "job", at.name, "--type=merge", "-p", _SUSPEND)
    return Reason(
        kind="batch",
        says=say("sentences", parts=[says, why.says]) if why else says,
        fix=Fix(advice=say("reason.batch.fix", service=batch), command=command),
        line=why and why.line,
        witness=why.witness if why else "",
    )
