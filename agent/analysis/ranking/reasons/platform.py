"""What Kubernetes itself calls may be a service here, whose own fault is then the cause."""

import re

from agent.analysis.ranking.reasons.scene import RankingScene
from agent.analysis.ranking.suspects import Reason
from memory.service_names import named_in

# By the kind of problem, how those that serve it are named. A webhook's problem names its own.
_SERVED_BY = {
    "autoscaler_failing": re.compile(r"metrics-?(server|adapter|apiserver)|prometheus-adapter"),
    "no_scheduler": re.compile(r"^kube-scheduler"),
    "webhook_down": None,
}


def explain(scene: RankingScene) -> None:
    broken = {
        s: p
        for s, case in scene.cases.items()
        if (p := case.findings.problem) and case.findings.down
    }
    for name, case in scene.cases.items():
        problem = case.findings.problem
        kind = case.why.kind if case.why else problem.kind if problem else ""
        if case.victim_of or kind not in _SERVED_BY:
            continue
        says = case.why.says if case.why else problem.detail if problem else None
        others = [s for s in broken if s != name and broken[s].kind != kind]
        pattern = _SERVED_BY[kind]
        servers = filter(pattern.search, others) if pattern else named_in(str(says), others)
        if says and (server := next(iter(servers), None)):
            fix = broken[server].fix_for(server)
            scene.cases[server].where = Reason(kind=kind, says=says, fix=fix)
            scene.settle(server, [name])
