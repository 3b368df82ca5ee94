"""Logs that say little by their rhythm or their usual errors: a batch's, and the cluster's own."""

from collections.abc import Callable

from agent.analysis.digests import LogDigest, LogPattern, Window
from agent.analysis.logs.error_kinds import is_complaint
from agent.analysis.logs.levels import ERROR_LEVELS
from agent.analysis.runtime_state import ServiceStatus

# A control plane logs lost races and retries as errors, in small bursts, all day.
_FLOOD = 30
_LAST_WORDS_SECONDS = 3600
_SLACK_SECONDS = 60


def around_failed_run(status: ServiceStatus, window: Window) -> Window:
    """The end of the run that failed, however long ago that was."""
    failed = next((p.since for p in status.faults if p.kind == "job_failed"), None)
    if failed is None or window.alert_time is not None or status.running:
        return window
    end = min(window.end, failed + _SLACK_SECONDS)
    return Window(start=end - _LAST_WORDS_SECONDS, end=end, alert_time=min(failed, end))


def without_routine(digest: LogDigest, status: ServiceStatus | None) -> LogDigest:
    """While its status is well, the errors of runs that succeeded count for nothing, and neither
    do a system component's, short of a new flood."""
    digest = digest.model_copy(update={"is_sporadic": True})
    if status is None or status.faults or not status.is_whole:
        return digest
    if not status.is_batch:
        return _keeping(digest, lambda p: p.trend in ("new", "surging") and p.count >= _FLOOD)
    began = min((each.started_at for each in status.running if each.started_at), default=None)
    return _keeping(digest, lambda p: began is not None and (p.last or 0) >= began)


def _keeping(digest: LogDigest, counts: Callable[[LogPattern], bool]) -> LogDigest:
    patterns = [p for p in digest.patterns if not is_complaint(p) or counts(p)]
    errors = sum(p.count for p in patterns if p.level in ERROR_LEVELS)
    update = {"patterns": patterns, "errors": errors, "surge": digest.surge if errors else None}
    return digest.model_copy(update=update)
