"""How a log stands now: whether it has fallen silent, and which of its errors go on."""

from agent.analysis.digests import LogDigest, LogPattern
from agent.analysis.logs.error_kinds import errors_in, is_breakage
from agent.analysis.logs.levels import ERROR_LEVELS
from agent.analysis.lookback import CHRONIC_SHARE

# A buffer or a shipper may hold lines back for this long.
_LAG_SECONDS = 120


def current_errors(digest: LogDigest) -> list[LogPattern]:
    """Errors that are not over. Those that were always there count only if they fill the log."""
    usual = ("ended",) if is_chronically_failing(digest) else ("ended", "steady")
    return [p for p in digest.patterns if p.level in ERROR_LEVELS and p.trend not in usual]


def has_fallen_silent(digest: LogDigest, now: float) -> bool:
    if digest.is_sporadic or not (digest.first and digest.last and digest.entries > 1):
        return False
    usual_gap = (digest.last - digest.first) / (digest.entries - 1)
    return now - digest.last > max(60.0, 20 * usual_gap)


def is_chronically_failing(digest: LogDigest) -> bool:
    """As when the fault is older than the window."""
    chronic = sum(
        pattern.count
        for pattern in errors_in(digest)
        if pattern.trend == "steady" and (is_breakage(pattern) or not digest.as_yesterday)
    )
    return chronic > CHRONIC_SHARE * digest.entries


def ends_on_errors(digest: LogDigest, now: float) -> bool:
    """It had ordinary lines too, and broke off while failing, or lags. That is no recovery."""
    ended = [p.last for p in errors_in(digest) if p.trend == "ended" and p.last and p.count > 2]
    last = digest.last or 0
    margin = min(now - last, 10) if now - last < _LAG_SECONDS else 0
    return digest.errors < digest.entries and any(at >= last - max(1, margin) for at in ended)
