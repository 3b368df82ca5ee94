"""Draws a waterfall as a PNG, in a worker process. Each label has a line, to be read on a phone."""

from dataclasses import dataclass

from bot.drawing.canvas import Canvas, Pen, font_families, text_width

# Its start and length in milliseconds, and whether it failed.
Extent = tuple[float, float, bool]

# In pixels.
_WIDTH, _MARGIN, _ROW, _TOP, _BOTTOM, _INDENT = 990, 24, 54, 50, 90, 12
_LEFT, _RIGHT = _MARGIN, _WIDTH - _MARGIN
# Even the shortest span shows.
_THINNEST = 2
_DEEPEST = 10
_LINE_CHARACTERS = 76
_AXIS, _GRID = Pen("black", 0.8), Pen("#e5e5e5", 0.8)
# By whether it failed.
_PALE = {False: "#bcd3ec", True: "#f2b8b8"}
_STRONG = {False: "#1f5fa8", True: "#c62828"}


@dataclass(frozen=True)
class Lane:
    owner: str
    name: str
    took: str
    depth: int
    bars: list[Extent]
    critical: list[Extent]


@dataclass(frozen=True)
class WaterfallLabels:
    title: str
    critical: str
    failed: str
    hidden: str


@dataclass(frozen=True)
class WaterfallPlot:
    lanes: list[Lane]
    labels: WaterfallLabels
    # For a machine with no Chinese font.
    english: WaterfallLabels


def draw_waterfall(plot: WaterfallPlot) -> bytes:
    families = font_families()
    labels = plot.labels if len(families) > 1 else plot.english
    bottom = _TOP + _ROW * len(plot.lanes)
    bars = [bar for lane in plot.lanes for bar in lane.bars]
    first = min(start for start, _, _ in bars)
    last = max(first + 0.001, *(start + length for start, length, _ in bars))
    scale = (_RIGHT - _LEFT) / (last - first)
    canvas = Canvas(_WIDTH, bottom + _BOTTOM, families)
    canvas.text((_LEFT, _TOP - 12), labels.title)
    for time, label in _time_marks(first, last).items():
        x = _LEFT + (time - first) * scale
        canvas.line([(x, _TOP), (x, bottom)], _GRID)
        canvas.line([(x, bottom), (x, bottom + 5)], _AXIS)
        canvas.text((x, bottom + 27), label, align=0.5)
    canvas.line([(_LEFT, bottom), (_RIGHT, bottom)], _AXIS)
    for place, lane in enumerate(plot.lanes):
        top = _TOP + _ROW * place
        for extents, colours, least in ((lane.bars, _PALE, _THINNEST), (lane.critical, _STRONG, 0)):
            # A failure is not hidden behind a call that overlaps it.
            for start, length, failed in sorted(extents, key=lambda extent: extent[2]):
                corner = _LEFT + (start - first) * scale, top + 31
                canvas.box(corner, max(length * scale, least), 17, colours[failed])
        _draw_label(canvas, lane, top + 25)
    _draw_legend(canvas, labels, any(failed for _, _, failed in bars), bottom + _BOTTOM - 18)
    return canvas.png()


def _draw_label(canvas: Canvas, lane: Lane, y: float) -> None:
    depth = min(lane.depth, _DEEPEST)
    text, room = f"{lane.owner}: {lane.name}", _LINE_CHARACTERS - depth - len(lane.took) - 4
    while text_width(text) > room:
        text = text[:-2] + "…"
    canvas.text((_LEFT + depth * _INDENT, y), text, size=13)
    canvas.text((_RIGHT, y), lane.took, size=13, align=1, colour="#555555")


def _draw_legend(canvas: Canvas, labels: WaterfallLabels, has_failure: bool, y: float) -> None:
    x: float = _LEFT
    for failed in (False, True) if has_failure else (False,):
        canvas.box((x, y - 15), 43, 15, _STRONG[failed])
        x = canvas.text((x + 60, y), labels.failed if failed else labels.critical) + 43
    canvas.text((x, y), labels.hidden)


def _time_marks(first: float, last: float) -> dict[float, str]:
    from matplotlib.ticker import MaxNLocator

    factor, unit = (1000, " s") if last >= 2000 else (1, " ms")
    return {
        tick: f"{tick / factor:g}{unit}" if tick else "0"
        for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(first, last)
        # A label at the very edge would be cut.
        if first <= tick <= last - 0.03 * (last - first)
    }
