"""Edits of the objects that a service uses. One counts only where it can explain the symptom."""

import re
from collections import defaultdict

from agent.analysis.ranking.changes import is_failed_from_outside, onset_of
from agent.analysis.ranking.reasons.instances import restart
from agent.analysis.ranking.reasons.logged import last_words
from agent.analysis.ranking.reasons.scene import TOGETHER_SECONDS, RankingScene
from agent.analysis.ranking.runtime import SOON_AFTER
from agent.analysis.runtime_state import Edit
from agent.analysis.vocabulary import WORDS
from memory.phrases import say

# An onset is only as exact as the samples that it was found in.
_LEAST_SLACK_SECONDS = 30
# A shorter name, such as "url", is in any log.
_SHORTEST_SETTING = 8
_ROTATING = ("ExternalSecret", "SealedSecret")


def explain_traffic(scene: RankingScene) -> None:
    """Policies and routes: the fault lies at the object's service, and its callers feel it."""
    for service, case in list(scene.cases.items()):
        for edit in case.findings.edits:
            if edit.bears_on not in ("traffic", "routing") or case.victim_of or case.edit:
                continue
            hurt = [
                s
                for s in _on_its_way(service, edit, scene)
                if _is_kept_out(s, service, edit, scene)
            ]
            is_asked = service in scene.asked and not scene.sufferers
            is_recent = scene.now - edit.at < 2 * SOON_AFTER
            fall = case.findings.traffic if case.findings.has_lost_traffic else None
            is_plain = edit.flaw or (fall and _is_just_before(edit, fall.onset, service, scene))
            if hurt or (is_asked and is_recent and is_plain):
                case.edit, case.rollout = edit, None
                case.findings.onset = case.findings.onset or _first_onset(hurt, scene)
                scene.settle(service, hurt)
    _join(scene)


def explain_settings(scene: RankingScene) -> None:
    """Settings, autoscalers and quotas: the service itself feels it."""
    for service, case in scene.cases.items():
        is_troubled = scene.suffers(service) or case.is_named
        if not is_troubled or case.edit or scene.is_handed_down(service):
            continue
        if is_failed_from_outside(service, scene.cases) or _has_new_image(service, scene):
            continue
        if case.why and not case.why.by_change:
            continue
        fitting = (e for e in case.findings.edits if _explains(e, service, scene))
        if edit := max(fitting, key=lambda e: _is_mentioned(e, service, scene), default=None):
            case.edit, case.rollout = _with_its_fix(edit, service, scene), None
            scene.settle(service)
    _join(scene)


def _with_its_fix(edit: Edit, service: str, scene: RankingScene) -> Edit:
    """A rotated secret is not taken back: the instances have to load it."""
    if not _is_a_rotation(edit, service, scene):
        return edit
    fix = restart(service, say("reason.rotated.fix", service=service), scene)
    return edit.model_copy(update={"undo": fix})


def _is_a_rotation(edit: Edit, service: str, scene: RankingScene) -> bool:
    why, instances = scene.cases[service].why, scene.instances(service)
    is_refused = bool(why and why.kind == "credentials") and edit.thing.kind in _ROTATING
    return is_refused and any((each.started_at or edit.at) < edit.at for each in instances)


def _on_its_way(service: str, edit: Edit, scene: RankingScene) -> list[str]:
    if callers := [caller for caller, _ in edit.cuts if caller in scene.cases]:
        return list(dict.fromkeys(callers))
    return [service, *sorted(scene.graph.callers[service])]


def _is_kept_out(service: str, owner: str, edit: Edit, scene: RankingScene) -> bool:
    """Whether its trouble is what a closed or misled way looks like."""
    case = scene.cases[service]
    findings = case.findings
    if not scene.suffers(service) or case.victim_of:
        return False
    if findings.problem and not findings.problem.is_symptom:
        return False
    lines = [c.pattern for c in findings.complaints[:5]] + last_words(
        scene.cases[service].findings, scene.observations.get(service)
    )[:1]
    fits = not lines or any(WORDS.errors["kept_out"].search(p.example) for p in lines)
    if edit.cuts:
        # A policy may be old, and the labels or the call new.
        return fits and not (findings.onset and edit.at > findings.onset + TOGETHER_SECONDS)
    if not (edit.flaw or _may_be_on_the_way(service, owner, edit, scene)):
        return False
    has_other_cause = (
        case.rollout
        or (case.why and not case.why.by_change)
        or any(scene.cases[callee].findings.down for callee in case.chief_callees)
    )
    is_timely = _is_just_before(edit, findings.onset, service, scene)
    return is_timely and (bool(edit.flaw) or (fits and not has_other_cause))


def _may_be_on_the_way(service: str, owner: str, edit: Edit, scene: RankingScene) -> bool:
    """Of an object in which no flaw was found. `owner` is the service that it belongs to."""
    shares = scene.cases[service].explained_by
    blamed = {name for name, share in shares.items() if share > scene.weights.partly}
    if service != owner:
        # Known calls were held against a network policy, and it lets them through.
        return edit.thing.kind != "NetworkPolicy" and (owner in blamed or not blamed)
    if edit.limits_egress:
        return not is_failed_from_outside(service, scene.cases)
    return edit.thing.kind != "NetworkPolicy" and not blamed


def _explains(edit: Edit, service: str, scene: RankingScene) -> bool:
    case, onset = scene.cases[service], onset_of(service, scene.cases)
    findings, problem = case.findings, case.findings.problem
    if edit.bears_on == "admission":
        return bool(
            problem
            and problem.culprit
            and problem.culprit.name.rpartition("/")[2] == edit.thing.name.rpartition("/")[2]
        )
    if edit.bears_on == "scaling":
        is_short = findings.strain >= 1 or bool(case.why and case.why.fix.need == "more_replicas")
        return is_short and _is_before(edit, onset, SOON_AFTER, service, scene)
    if edit.bears_on != "settings" or (problem and problem.culprit):
        return False
    if _is_a_rotation(edit, service, scene):
        return _is_just_before(edit, onset, service, scene)
    if edit.is_routine:
        return False
    started = [instance.started_at or edit.at for instance in scene.instances(service)]
    is_unread = edit.needs_restart and max(started, default=edit.at) < edit.at
    if is_unread and not _is_mentioned(edit, service, scene):
        return False
    if problem and not (problem.is_symptom or problem.kind in ("oom_killed", "missing_config_map")):
        return False
    if _is_just_before(edit, onset, service, scene):
        return True
    # Settings may lie unread until the instances start again, or until a file is read anew.
    starts = [i.started_at or 0 for i in scene.instances(service)] + [
        r.at for r in findings.rollouts
    ]
    was_read = onset and any(edit.at <= at and abs(onset - at) <= TOGETHER_SECONDS for at in starts)
    is_linked = was_read or _is_mentioned(edit, service, scene)
    return bool(is_linked) and _is_before(edit, onset, float("inf"), service, scene)


def _is_just_before(edit: Edit, onset: float | None, service: str, scene: RankingScene) -> bool:
    return _is_before(edit, onset, TOGETHER_SECONDS, service, scene)


def _is_before(
    edit: Edit, onset: float | None, most: float, service: str, scene: RankingScene
) -> bool:
    slack = max(_LEAST_SLACK_SECONDS, scene.cases[service].findings.step)
    return onset is not None and -slack <= onset - edit.at <= most


def _is_mentioned(edit: Edit, service: str, scene: RankingScene) -> bool:
    """A new line of its log names one of the object's settings."""
    seen = scene.observations.get(service)
    patterns = seen.logs.patterns if seen and seen.logs else []
    new = [p for p in patterns if p.trend in ("new", "surging")] + last_words(
        scene.cases[service].findings, scene.observations.get(service)
    )
    words = set(re.findall(r"[\w.-]+\w", " ".join(f"{p.example} {p.detail}" for p in new).lower()))
    return any(name.lower() in words for name in edit.settings if len(name) >= _SHORTEST_SETTING)


def _has_new_image(service: str, scene: RankingScene) -> bool:
    """Then the release is the likelier of the two, and its card warns of the edit."""
    case = scene.cases[service]
    earlier = [r for r in case.findings.rollouts if case.rollout and r.at < case.rollout.at]
    return bool(case.rollout and earlier and earlier[0].images != case.rollout.images)


def _first_onset(services: list[str], scene: RankingScene) -> float | None:
    return min(filter(None, (scene.cases[s].findings.onset for s in services)), default=None)


def _join(scene: RankingScene) -> None:
    """One edit that many services share is one cause."""
    sharing: defaultdict[str, list[str]] = defaultdict(list)
    for service, case in scene.cases.items():
        if case.edit and not case.victim_of:
            sharing[str(case.edit.thing)].append(service)
    for services in sharing.values():
        first = max(services, key=lambda s: (s in scene.asked, scene.cases[s].findings.suffering))
        scene.settle(first, services)
