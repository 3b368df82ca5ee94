"""What a metric measures, judged by its name, and which way it hurts."""

import math
import re
from functools import lru_cache

from agent.analysis.digests import MetricShift, SignalKind
from agent.analysis.lookback import CHRONIC_SHARE, HIGH_ERROR_SHARE
from agent.analysis.vocabulary import WORDS

SYMPTOMS: tuple[SignalKind, ...] = ("errors", "success", "latency")
RESOURCES: tuple[SignalKind, ...] = ("saturation", "cpu", "memory")
NEARLY_FULL = 0.9
# Latency from here on is bad even if it did not rise.
_SLOW_SECONDS = 2.5

# Of packets, a hundredth is much.
_LOST = re.compile(r"\b(loss|retrans\w*)\b")
_LABELS = re.compile(r"\{.*\}")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@lru_cache(maxsize=4096)
def words_of(metric_name: str) -> str:
    """The name without its labels, as lower-case words: "HeapUsed(%)" is "heap used percent"."""
    name = _CAMEL_HUMP.sub(" ", _LABELS.sub("", metric_name)).replace("%", " percent ")
    return " ".join(re.findall(r"[a-z0-9]+", name.lower()))


@lru_cache(maxsize=4096)
def kind_of(metric_name: str) -> SignalKind:
    words, written = words_of(metric_name), WORDS.written_metrics
    for kind, pattern in WORDS.metrics.kinds:
        if pattern.search(words):
            has_failed = kind == "traffic" and written.failed_status.search(metric_name)
            return "errors" if has_failed else kind
    return next((kind for kind, pattern in written.kinds if pattern.search(metric_name)), "other")


def tells_of_requests(metric_name: str) -> bool:
    """That a target can be scraped says nothing of them."""
    return kind_of(metric_name) in SYMPTOMS and words_of(metric_name) != "up"


def is_harmful(shift: MetricShift) -> bool:
    """Whether it moved in the direction that hurts."""
    if shift.kind in ("traffic", "other"):
        return False
    if hurts_when_falling(shift.metric, shift.kind):
        return shift.value < shift.baseline
    return shift.value > shift.baseline


def hurts_when_falling(metric_name: str, kind: SignalKind) -> bool:
    """True of success, and of what is left of a resource, such as free memory."""
    return kind == "success" or (
        kind in RESOURCES and bool(WORDS.metrics.headroom.search(words_of(metric_name)))
    )


def bounded_resources(metric_name: str) -> set[str]:
    """The words in it for things that can run out. A queue only grows behind other trouble."""
    return {word.removesuffix("s") for word in WORDS.metrics.bounded.findall(words_of(metric_name))}


def is_backlog(metric_name: str) -> bool:
    """It measures work that waits."""
    words = words_of(metric_name)
    is_named = WORDS.metrics.backlog.search(words) or WORDS.written_metrics.backlog.search(
        metric_name
    )
    return bool(is_named) and kind_of(metric_name) == "saturation"


def is_free_space(metric_name: str) -> bool:
    """What is left of a disk or of memory. A pool's idle connections come and go."""
    kind = kind_of(metric_name)
    is_space = kind in ("saturation", "memory") and not bounded_resources(metric_name)
    return is_space and hurts_when_falling(metric_name, kind)


def is_outbound(metric_name: str) -> bool:
    """It measures the calls that the service makes, not the ones it serves."""
    return bool(WORDS.metrics.outbound.search(words_of(metric_name)))


def is_limit(metric_name: str) -> bool:
    words = words_of(metric_name)
    return bool(WORDS.metrics.limit.search(words)) or "pool size" in words


def full_scale(metric_name: str, highest: float) -> float | None:
    """What 100% is, 1 or 100, for a metric that is a share of something."""
    words = words_of(metric_name)
    kind = kind_of(metric_name)
    # These words also name counts, so they make a share only of values that fit one.
    may_be_share = (kind == "errors" and "rate" in words) or (
        kind in ("saturation", "memory") and "usage" in words
    )
    is_share = WORDS.metrics.share.search(words) or WORDS.written_metrics.share.search(metric_name)
    if not (is_share or kind == "success" or (may_be_share and highest <= 1)):
        return None
    return 100.0 if highest > 1 or WORDS.metrics.percent.search(words) else 1.0


def is_nearly_full(metric: str, value: float) -> bool:
    scale = full_scale(metric, value)
    if scale is None:
        return False
    left = hurts_when_falling(metric, kind_of(metric))
    return (1 - value / scale if left else value / scale) >= NEARLY_FULL


def failing_share(metric: str, value: float) -> float | None:
    """From 0 to 1, for a metric that is a share of errors or of successes."""
    kind, scale = kind_of(metric), full_scale(metric, value)
    if not scale or kind not in ("errors", "success"):
        return None
    return value / scale if kind == "errors" else 1 - value / scale


def in_seconds(metric: str, value: float) -> float | None:
    """None if its name gives no unit of time."""
    words = words_of(metric)
    if WORDS.metrics.milliseconds.search(words):
        return value / 1000
    return value if WORDS.metrics.seconds.search(words) else None


def negligible(metric_name: str, kind: SignalKind, highest: float) -> float:
    """An amount too small to matter. It keeps a rise from nearly nothing in proportion."""
    scale = full_scale(metric_name, highest)
    if kind in ("errors", "success"):
        return 0.005 * scale if scale else 0.1
    if scale:
        return (0.005 if _LOST.search(words_of(metric_name)) else 0.05) * scale
    if kind == "latency":
        unit = in_seconds(metric_name, 1)
        return 0.01 / unit if unit else 0.001
    if kind == "saturation":
        return 2.0
    return max(0.02 * highest, 0.01 if kind == "cpu" else 1e-9)


def magnitude(shift: MetricShift) -> float:
    """The size of a shift as the logarithm of a ratio, comparable between metrics."""
    before, after = abs(shift.baseline), abs(shift.value)
    highest = max(before, after)
    floor = negligible(shift.metric, shift.kind, highest)
    scale = full_scale(shift.metric, highest)
    if shift.kind == "success" and scale and highest <= scale:
        before, after = scale - before, scale - after
    return abs(math.log((after + floor) / (before + floor)))


def damped(size: float) -> float:
    """Beyond the first tenfold, the logarithm of a ratio counts half."""
    return min(size, (size + math.log(10)) / 2)


def is_wait(shift: MetricShift) -> bool:
    """It is about how long the service's own calls take."""
    return shift.kind == "latency" and is_outbound(shift.metric)


def is_bad(metric: str, value: float, *, is_usual: bool = False) -> bool:
    """Whether a level speaks for itself."""
    if (share := failing_share(metric, value)) is not None:
        return share >= (CHRONIC_SHARE if is_usual else HIGH_ERROR_SHARE)
    kind = kind_of(metric)
    if is_usual or kind not in ("errors", "latency", "cpu"):
        return False
    if kind == "cpu":
        return is_nearly_full(metric, value)
    if kind == "errors":
        return value >= 1
    seconds = in_seconds(metric, value)
    return seconds is not None and seconds >= _SLOW_SECONDS and not is_outbound(metric)
