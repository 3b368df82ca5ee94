"""A route whose failures have stopped has recovered only if it has answered well since."""

from agent.analysis.digests import LogPattern
from agent.analysis.logs.requests import REQUEST

# Clients that have given up come back sooner than this.
_RECENT_SECONDS = 300
_LEAST_FAILURES = 10


def without_false_recoveries(patterns: list[LogPattern], now: float) -> list[LogPattern]:
    answered: dict[str, float] = {}
    for pattern in patterns:
        if (request := REQUEST.match(pattern.template)) and request[2] < "400":
            answered[request[1]] = max(answered.get(request[1], 0), pattern.last or 0)

    def is_open(pattern: LogPattern) -> bool:
        request, last = REQUEST.match(pattern.template), pattern.last or 0
        if not (request and pattern.trend == "ended" and pattern.count >= _LEAST_FAILURES):
            return False
        has_failed = request[2] == "404" or request[2] >= "500"
        return has_failed and now - last < _RECENT_SECONDS and answered.get(request[1], 0) < last

    return [
        each.model_copy(update={"trend": "new"}) if is_open(each) else each for each in patterns
    ]
