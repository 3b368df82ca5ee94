"""Jobs that failed or hang, and CronJobs that do not run."""

from collections.abc import Iterator

from agent.analysis.fixes import Fix
from agent.sources.kubernetes.checking import Defect, check
from agent.sources.kubernetes.kinds.failed_runs import FailedRun, new_image
from agent.sources.kubernetes.kinds.runs import (
    ended_at,
    failure_of,
    is_active,
    is_of,
    last_ended,
    started_at,
)
from agent.sources.kubernetes.kinds.schedules import longest_pause
from agent.sources.kubernetes.objects import (
    Json,
    about,
    compact,
    created,
    dig,
    images_of,
    labels_of,
    last_seen,
    last_written,
    name_of,
    seconds,
)
from agent.sources.kubernetes.snapshot import Snapshot
from memory.phrases import Moment, Phrase, say

# A run hangs once it has taken this many times the longest known, and this much longer.
_TIMES_THE_USUAL = 3
_LEEWAY_SECONDS = 600
_LATE_SECONDS = 3600
# The CronJob controller's reasons for not starting a run.
_REFUSALS = (
    *("FailedCreate", "MissSchedule", "FailedNeedsStart"),
    *("UnparseableSchedule", "InvalidSchedule", "UnknownTimeZone"),
)


@check(
    order=95,
    name={"en": "its last run failed", "zh": "上一次运行失败"},
    advice={
        "en": "Mend what the log of {service} reports, then run it again.",
        "zh": "先解决 {service} 日志中报告的问题，再重新运行。",
    },
    is_one_fault=True,
    is_symptom=True,
)
def job_failed(seen: Snapshot) -> Iterator[Defect]:
    job = last_ended(seen.workload.runs)
    if not (job and (failure := failure_of(job))):
        return
    if seen.workload.spec.get("suspend") and seen.now - ended_at(job) > 86400:
        return  # somebody has dealt with it
    pods = [p for p in seen.all_pods if is_of(job, p) and dig(p, "status", "phase") == "Failed"]
    run = FailedRun(job, failure, pods, seen.events)
    detail, fix = _what_happened(run, seen), _fix_for(run, seen)
    if run.cause in ("exit", "image", "unknown") and (new := new_image(job, seen.workload.runs)):
        detail = say("kubernetes.job.new_image", what=detail, image=new.image, before=new.before)
        if new.image in images_of(seen.workload.template):
            back = ("set", "image", seen.workload.target.typed, f"{new.container}={new.before}")
            fix = Fix(advice=say("kubernetes.job.fix.image_back"), command=seen.kubectl(*back))
    why = run.ending.get("message") if run.cause == "exit" else None
    blamed: list[Json | None] = [*pods] or [None]
    yield from (Defect(detail, ended_at(job), pod, why, fix=fix) for pod in blamed)


@check(
    order=172,
    name={"en": "a run does not end", "zh": "运行迟迟不结束"},
    advice={
        "en": "See what the run of {service} waits for, or delete it.",
        "zh": "查明 {service} 的这次运行在等待什么，或将其删除。",
    },
    is_symptom=True,
)
def job_stuck(seen: Snapshot) -> Iterator[Defect]:
    runs, spec = seen.workload.runs, seen.workload.spec
    job = min(filter(is_active, runs), key=started_at, default=None)
    if job is None or seen.workload.target.kind != "CronJob":
        return
    good = [each for each in runs if ended_at(each) and not failure_of(each)]
    usual = max((ended_at(each) - started_at(each) for each in good), default=None)
    pause = longest_pause(spec["schedule"]) if spec.get("concurrencyPolicy") == "Forbid" else None
    # Some always outlast their period, and skip runs by design.
    limits = [] if pause is None else [max(pause, 2 * (usual or pause)) + _LEEWAY_SECONDS]
    if usual is not None:
        limits.append(max(_TIMES_THE_USUAL * usual, usual + _LEEWAY_SECONDS))
    age = seen.now - started_at(job)
    if not limits or age <= min(limits):
        return
    detail = say("kubernetes.job.running", job=name_of(job), minutes=round(age / 60))
    if usual is not None:
        detail = say("kubernetes.job.usually", what=detail, minutes=max(1, round(usual / 60)))
    if pause is not None and age > pause:
        detail = say("kubernetes.job.blocking", what=detail)
    fix = Fix(
        advice=say("kubernetes.job.fix.delete", job=name_of(job)),
        command=seen.kubectl("delete", "job", name_of(job)),
    )
    yield Defect(detail, started_at(job) + (usual or 0), fix=fix)


@check(
    order=174,
    name={"en": "it has missed its schedule", "zh": "未按计划运行"},
    advice={
        "en": "Start a run of {service} by hand, and see why the controller did not.",
        "zh": "手动启动一次 {service}，并查明控制器为何没有启动它。",
    },
)
def job_missed(seen: Snapshot) -> Iterator[Defect]:
    body, spec = seen.workload.body, seen.workload.spec
    if seen.workload.target.kind != "CronJob" or spec.get("suspend") or seen.workload.desired:
        return
    last = max(
        [seconds(dig(body, "status", "lastScheduleTime")), *map(created, seen.workload.runs)]
    )
    # An edit may have given it another schedule, or resumed it, and a run may have held it up.
    edited = max(created(body), last_written(body, "f:spec"))
    due_since = max([last, edited, *map(ended_at, seen.workload.runs)])
    refusals = [e for e in about(body, seen.events) if e.get("reason") in _REFUSALS]
    said = next((e for e in refusals if last_seen(e) > max(last, edited - 1)), {})
    pause = longest_pause(spec["schedule"])
    # One late run is made up for by the next, and needs the controller's word to count.
    if pause and seen.now > due_since + pause + max(_LEEWAY_SECONDS, min(pause, _LATE_SECONDS)):
        since = due_since + pause
    elif said:
        since = seconds(said.get("firstTimestamp")) or last_seen(said)
    else:
        return
    detail = say("kubernetes.job.never_ran", schedule=spec["schedule"])
    if last:
        detail = say("kubernetes.job.missed", schedule=spec["schedule"], at=Moment(at=last))
    # What refused the controller would refuse a person too.
    is_refused = said.get("reason") == "FailedCreate"
    fix = _rerun(seen, "refused" if is_refused else "missed", since, can_help=not is_refused)
    yield Defect(detail, since, why=said.get("message"), fix=fix)


@check(
    order=176,
    name={"en": "it is suspended", "zh": "已被挂起"},
    advice={
        "en": "Resume {service}, unless it was suspended on purpose.",
        "zh": "如果不是有意挂起，请恢复 {service}。",
    },
)
def job_suspended(seen: Snapshot) -> Iterator[Defect]:
    workload = seen.workload
    if not (workload.is_batch and workload.spec.get("suspend")):
        return
    since = last_written(workload.body, "f:spec", "f:suspend") or created(workload.body)
    detail = say("kubernetes.job.suspended")
    if workload.target.kind == "CronJob":
        # That time moves with every deploy, so the first run that it skipped may say more.
        last = seconds(dig(workload.body, "status", "lastScheduleTime"))
        pause = longest_pause(workload.spec["schedule"]) or 0
        since = min(since, last + pause if last else created(workload.body))
        detail = say("kubernetes.job.suspended.since", at=Moment(at=last)) if last else detail
    elif ended_at(workload.body) or "kueue.x-k8s.io/queue-name" in labels_of(workload.body):
        return  # Kueue holds a Job so until its turn
    fix = Fix(advice=say("kubernetes.job.fix.resume"), command=_patch(seen, {"suspend": False}))
    yield Defect(detail, since, fix=fix)


def _what_happened(run: FailedRun, seen: Snapshot) -> Phrase:
    cause, job, ending = run.cause, name_of(run.job), run.ending
    if cause == "memory" and ending["limit"]:
        return say("kubernetes.job.memory.limit", job=job, limit=ending["limit"])
    if cause == "deadline":
        limit = run.job["spec"].get("activeDeadlineSeconds", 0)
        return say("kubernetes.job.deadline", job=job, seconds=limit)
    if cause == "exit":
        code = str(ending["exitCode"])
        return say("kubernetes.job.exit", job=job, code=code, count=run.attempts)
    why = run.pull_failure.split('": ')[-1] or run.disruption or run.failure.get("message", "")
    return say(f"kubernetes.job.{cause}", job=job, why=seen.clip(why))


def _fix_for(run: FailedRun, seen: Snapshot) -> Fix:
    cause, at = run.cause, ended_at(run.job)
    limit = run.job["spec"].get("activeDeadlineSeconds")
    if cause == "deadline" and limit and seen.workload.target.kind == "CronJob":
        longer = {"jobTemplate": {"spec": {"activeDeadlineSeconds": 2 * limit}}}
        advice = say("kubernetes.job.fix.longer", seconds=2 * limit)
        return Fix(advice=advice, command=_patch(seen, longer))
    if cause in ("memory", "image", "deadline"):
        fix = _rerun(seen, cause, at, can_help=False)
        return fix.model_copy(update={"need": "more_memory"}) if cause == "memory" else fix
    before = last_ended(each for each in seen.workload.runs if each is not run.job)
    is_first_slip = run.attempts == 1 and before is not None and not failure_of(before)
    can_help = cause == "disrupted" or is_first_slip
    return _rerun(seen, "again" if can_help else "mend", at, can_help=can_help)


def _rerun(seen: Snapshot, advice: str, at: float, *, can_help: bool) -> Fix:
    """kubectl can make a run of a CronJob alone."""
    workload, target = seen.workload, seen.workload.target
    name = f"{target.name[:40].rstrip('-.')}-rerun-{int(at) // 60}"
    is_scheduled = target.kind == "CronJob"
    typed = seen.kubectl("create", "job", name, f"--from={target.typed}") if is_scheduled else ""
    fix = Fix(advice=say(f"kubernetes.job.fix.{advice}"), command=typed)
    if can_help and not workload.desired and not workload.spec.get("suspend"):
        return fix.model_copy(update={"tool": "rerun_job", "args": {"service": seen.service}})
    return fix


def _patch(seen: Snapshot, spec: Json) -> str:
    patch = compact({"spec": spec})
    return seen.kubectl("patch", seen.workload.target.typed, "-p", patch)
