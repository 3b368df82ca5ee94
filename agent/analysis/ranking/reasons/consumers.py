"""A queue grows at the broker, and the fault is with whatever should be reading it."""

from agent.analysis.metrics.signals import is_backlog
from agent.analysis.ranking import dependencies
from agent.analysis.ranking.findings import Findings
from agent.analysis.ranking.reasons.instances import restart
from agent.analysis.ranking.reasons.scene import RankingScene
from agent.analysis.ranking.runtime import change_before
from agent.analysis.ranking.suspects import Reason, few_names
from agent.analysis.vocabulary import WORDS
from memory.phrases import say


def explain(scene: RankingScene) -> None:
    for broker, case in scene.cases.items():
        why, users = case.why, sorted(scene.graph.callers[broker])
        is_backed_up = why.is_of_a_queue if why else _has_only_a_backlog(case.findings)
        if case.victim_of or not (is_backed_up and users and dependencies.is_server(broker)):
            continue
        faulty = [user for user in users if _has_a_fault(user, broker, scene)]
        if len(faulty) == 1:
            scene.settle(faulty[0], [broker])
        if why is None or len(faulty) == 1:
            continue
        signs = {user: _signs(user, broker, scene) for user in users}
        likeliest = [user for user in users if signs[user] == max(signs.values())]
        if likeliest[1:] or not (any(signs[likeliest[0]]) or len(users) == 1):
            used_by = say("reason.queue.users", services=few_names(likeliest))
            case.why = why.model_copy(update={"says": say("sentences", parts=[why.says, used_by])})
        else:
            _blame(likeliest[0], why, scene)
            scene.settle(likeliest[0], [broker])


def _has_only_a_backlog(findings: Findings) -> bool:
    shifts = findings.shifts
    return (
        bool(shifts) and all(is_backlog(each.metric) for each in shifts) and not findings.suffering
    )


def _has_a_fault(user: str, broker: str, scene: RankingScene) -> bool:
    case = scene.cases[user]
    is_anothers = case.victim_of and scene.origin(user) != broker
    return bool(is_anothers or case.is_named or case.rollout or case.findings.problem)


def _signs(user: str, broker: str, scene: RankingScene) -> tuple[bool, ...]:
    """That it is the consumer, and not a producer. The surest comes first."""
    case, onset = scene.cases[user], scene.cases[broker].findings.onset
    was_released = bool(onset and change_before(case.findings.rollouts, onset))
    is_unwell = bool(case.absence) or scene.suffers(user)
    return was_released, bool(WORDS.hosts.consumers.search(user)), is_unwell, user in scene.asked


def _blame(consumer: str, why: Reason, scene: RankingScene) -> None:
    case = scene.cases[consumer]
    case.victim_of = None
    if case.why or case.findings.problem:
        return
    says = say("sentences", parts=[why.says, say("reason.queue.reader", service=consumer)])
    fix = why.fix
    if why.kind == "no_consumers":
        fix = restart(consumer, say("reason.queue.fix", service=consumer), scene)
        # Only its place among the broker's users speaks against it, which is too little for a card.
        fix = fix.model_copy(update={"tool": None, "args": {}})
    case.why = why.model_copy(update={"says": says, "fix": fix})
