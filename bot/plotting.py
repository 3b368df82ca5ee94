"""Draws one series as a PNG. It runs in a worker process, so it imports little until it must."""

import io
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Noto Sans CJK JP",  # the name under which Debian's collection of all the variants loads
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
)
_MARKER_COLOURS = ("#7b3fa0", "#1b7f4d", "#b36b00")


@dataclass(frozen=True)
class Labels:
    title: str
    baseline: str
    onset: str
    markers: list[str]


@dataclass(frozen=True)
class Plot:
    times: list[float]
    values: list[float]
    baseline: float
    onset: float
    markers: list[float]
    zone: tzinfo
    labels: Labels
    # For a machine with no Chinese font, where the labels would come out as empty boxes.
    english: Labels


def draw(plot: Plot) -> bytes:
    import matplotlib
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    chinese = [name for name in _CHINESE_FONTS if name in installed][:1]
    style: Any = {
        "font.family": ["DejaVu Sans", *chinese],
        # Large, because it is read on a phone.
        "font.size": 14,
        # A dollar sign in a metric's name is not a formula.
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with matplotlib.rc_context(style):
        return _draw(plot, plot.labels if chinese else plot.english)


def _draw(plot: Plot, labels: Labels) -> bytes:
    from matplotlib import dates
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    def at(moment: float) -> Any:
        return datetime.fromtimestamp(moment, plot.zone)

    figure = Figure(figsize=(9, 4.8), dpi=110, layout="constrained")
    axes: Any = figure.subplots()
    axes.plot(list(map(at, plot.times)), plot.values, color="#1f5fa8", linewidth=2)
    axes.axhline(plot.baseline, color="#777777", linestyle=":", label=labels.baseline)
    axes.axvline(at(plot.onset), color="#c62828", linestyle="--", label=labels.onset)
    for position, (moment, label) in enumerate(zip(plot.markers, labels.markers, strict=True)):
        colour = _MARKER_COLOURS[position % len(_MARKER_COLOURS)]
        axes.axvline(at(moment), color=colour, linestyle="-.", label=label)
    axes.set_title(labels.title, loc="left", wrap=True)
    axes.set_xlabel(at(plot.onset).strftime("%Y-%m-%d %Z"), loc="right", fontsize=11)
    highest = max(plot.values)
    if min(plot.values) >= 0 < highest:
        axes.set_ylim(-0.04 * highest, 1.08 * highest)
    if highest >= 100_000:
        axes.yaxis.set_major_formatter(EngFormatter())
    clock = "%H:%M:%S" if plot.times[-1] - plot.times[0] < 600 else "%H:%M"
    axes.xaxis.set_major_locator(dates.AutoDateLocator(plot.zone, minticks=3, maxticks=6))  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_formatter(dates.DateFormatter(clock, plot.zone))  # type: ignore[no-untyped-call]
    axes.grid(axis="y", color="#e5e5e5")
    figure.legend(loc="outside lower left", ncols=2, frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()
