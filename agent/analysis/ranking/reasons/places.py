"""One cause for many victims: a node, a zone, or a thing that the runtime itself blames."""

from collections import defaultdict
from collections.abc import Callable

from agent.analysis.fixes import Fix, kubectl
from agent.analysis.metrics.signals import kind_of
from agent.analysis.ranking.reasons.instances import Split, split_of
from agent.analysis.ranking.reasons.measured import measured_in
from agent.analysis.ranking.reasons.scene import RankingScene
from agent.analysis.ranking.suspects import Reason, few_names
from agent.analysis.runtime_state import Instance, Problem
from agent.analysis.things import Thing
from memory.phrases import say
from memory.service_names import named_in


def explain(scene: RankingScene) -> None:
    splits = {s: split for s in scene.sufferers if (split := split_of(s, scene))}
    splits = {s: split for s, split in splits.items() if not _has_its_own_reason(s, scene)}
    blamed = _blamed(scene)
    on_nodes = _confined(splits, lambda each: each.node, scene)
    named = [thing.name for thing in blamed if thing.is_host]
    for node in dict.fromkeys([*scene.nodes, *named, *on_nodes]):
        _node(node, on_nodes.get(node, []), blamed.get(Thing(kind="node", name=node), {}), scene)
    for thing, problems in blamed.items():
        if not thing.is_host and len(problems) > 1:
            _blame(thing, problems, scene)
    zones = scene.layout.zones
    for zone, services in _confined(splits, lambda each: zones.get(each.node, ""), scene).items():
        services = [each for each in services if not scene.cases[each].victim_of]
        if len(services) > 1:
            _zone(zone, services, scene)


def _has_its_own_reason(service: str, scene: RankingScene) -> bool:
    """Such as an image that cannot be pulled, which is not the node's doing."""
    problem = scene.cases[service].findings.problem
    return bool(problem and not (problem.is_symptom or problem.culprit))


def _blamed(scene: RankingScene) -> dict[Thing, dict[str, Problem]]:
    found: defaultdict[Thing, dict[str, Problem]] = defaultdict(dict)
    for service, seen in scene.observations.items():
        for problem in seen.status.problems if seen.status else []:
            if problem.culprit and not scene.cases[service].is_dormant:
                found[problem.culprit].setdefault(service, problem)
    return found


def _confined(
    splits: dict[str, Split], place_of: Callable[[Instance], str], scene: RankingScene
) -> dict[str, list[str]]:
    """By place, the services that are ill there, and only there, and became so together."""
    found: defaultdict[str, list[str]] = defaultdict(list)
    for service, split in splits.items():
        ill, well = set(map(place_of, split.ill)), set(map(place_of, split.well))
        if len(ill) == 1 and not ill & well and all(ill):
            there = found[ill.pop()]
            if all(scene.began_with(service, scene.onset_of(s)) for s in there):
                there.append(service)
    return found


def _node(
    node: str, confined: list[str], problems: dict[str, Problem], scene: RankingScene
) -> None:
    context = _context(list(scene.cases), scene)
    measured = list(measured_in(node, scene.nodes[node], context)) if node in scene.nodes else []
    acute = next((each for each in measured if each.is_acute), None)
    wholly = [s for s in scene.sufferers if {i.node for i in scene.instances(s)} == {node}]
    wholly = [s for s in wholly if not (scene.cases[s].rollout or scene.cases[s].findings.problem)]
    lost = [s for s, problem in problems.items() if problem == scene.cases[s].findings.problem]
    # An evicted pod that has been replaced explains no trouble that came with a release.
    problems = {s: p for s, p in problems.items() if s in lost or not scene.cases[s].rollout}
    is_asked = bool(named_in(scene.report, [node]))
    is_shared = len(confined) > 1 or (len(problems) > 1 and not scene.sufferers)
    is_felt = acute and (
        confined or problems or any(scene.began_with(s, acute.since) for s in wholly)
    )
    is_at_issue = measured and (is_asked or not (scene.asked or scene.sufferers))
    if not (is_shared or lost or is_felt or is_at_issue):
        return
    victims = list(dict.fromkeys([*problems, *confined, *wholly]))
    where = _on_the_node(node, victims, bool(measured), scene) if confined and not lost else None
    if not (measured or problems) and (agent := _failed_agent(confined, scene)):
        scene.cases[agent].where = where
        scene.settle(agent, victims)
        return
    if not (measured or problems) and _were_all_released(confined, scene):
        return
    case = scene.admit(node, Thing(kind="node", name=node))
    case.where = where
    if measured:
        first = acute or measured[0]
        case.why, case.findings.onset = first.reason, first.since
        if fixes := [fix for s in lost if (fix := problems[s].fix)]:
            # A check knows which part of the node has failed.
            case.why = case.why.model_copy(update={"fix": fixes[0]})
    elif problems:
        case.why = _told_by_the_runtime(Thing(kind="node", name=node), problems)
    scene.settle(node, victims)
    if case.why and (neighbour := _noisy_neighbour(node, scene)):
        says = say("reason.neighbour", service=neighbour, node=node, services=few_names(victims))
        fix = Fix(advice=say("reason.neighbour.fix", service=neighbour))
        reason = Reason(
            kind="neighbour", says=say("sentences", parts=[says, case.why.says]), fix=fix
        )
        scene.cases[neighbour].why = reason
        scene.settle(neighbour, [node])


def _noisy_neighbour(node: str, scene: RankingScene) -> str | None:
    """The service of the pod that takes the most of what the node lacks, if its use has leapt."""
    metrics = scene.nodes[node].metrics if node in scene.nodes else None
    for metric, pod in metrics.worst_parts.items() if metrics else ():
        for service, case in scene.cases.items():
            is_its = any(each.name == pod for each in scene.instances(service))
            if is_its and case.findings.weight(kind_of(metric)) >= 1:
                case.victim_of = None
                return service
    return None


def _failed_agent(confined: list[str], scene: RankingScene) -> str | None:
    """One that runs on every node, as the network's does, and has failed on just this one."""
    failed = [each for each in confined if scene.cases[each].findings.problem]
    addresses = scene.layout.addresses
    agents = [s for s in failed if s in addresses and addresses[s].kind == "DaemonSet"]
    return agents[0] if len(agents) == 1 else None


def _were_all_released(confined: list[str], scene: RankingScene) -> bool:
    """Each has a reason of its own, and their place is chance."""
    return all(scene.cases[each].rollout for each in confined)


def _on_the_node(node: str, victims: list[str], is_abnormal: bool, scene: RankingScene) -> Reason:
    is_kubernetes = any(each in scene.layout.addresses for each in victims)
    # What moves pods, and a card, need a sign in the node itself.
    verb = ("cordon",) if is_abnormal else ("describe", "node")
    fix = Fix(
        advice=say("reason.node.fix", node=node),
        command=kubectl(_context(victims, scene), None, *verb, node) if is_kubernetes else "",
        tool="cordon_node" if is_abnormal else None,
        args={"node": node} if is_abnormal else {},
    )
    says = say("reason.node", node=node, services=few_names(victims))
    return Reason(kind="one_node", says=says, fix=fix)


def _zone(zone: str, services: list[str], scene: RankingScene) -> None:
    selector = f"topology.kubernetes.io/zone={zone}"
    fix = Fix(
        advice=say("reason.zone.fix", zone=zone),
        command=kubectl(_context(services, scene), None, "get", "nodes", "-l", selector),
    )
    zones = scene.layout.zones
    wholly = [
        s for s in scene.sufferers if {zones.get(i.node) for i in scene.instances(s)} == {zone}
    ]
    says = say("reason.zone", zone=zone, services=few_names(services))
    scene.admit(zone, Thing(kind="zone", name=zone)).where = Reason(
        kind="one_zone", says=says, fix=fix
    )
    scene.settle(zone, [*services, *wholly])


def _blame(thing: Thing, problems: dict[str, Problem], scene: RankingScene) -> None:
    name = thing.name.rpartition("/")[2] or thing.kind
    name = str(thing) if name in scene.cases else name
    scene.admit(name, thing).why = _told_by_the_runtime(thing, problems)
    scene.settle(name, problems)


def _told_by_the_runtime(thing: Thing, problems: dict[str, Problem]) -> Reason:
    service, problem = next(iter(problems.items()))
    says = say(
        "reason.thing",
        thing=str(thing),
        services=few_names(list(problems)),
        what=say(f"problem.{problem.kind}"),
        detail=problem.detail,
    )
    return Reason(kind=problem.kind, says=says, fix=problem.fix_for(service))


def _context(services: list[str], scene: RankingScene) -> str | None:
    addresses = scene.layout.addresses
    return next((addresses[each].context for each in services if each in addresses), None)
