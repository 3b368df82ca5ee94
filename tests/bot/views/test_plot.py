from dataclasses import replace
from datetime import UTC
from io import BytesIO
from zoneinfo import ZoneInfo

import pytest
from matplotlib.font_manager import fontManager
from PIL import Image

from bot.drawing.plot import ChartLabels, Plot, Trace, draw, time_marks, value_marks
from bot.drawing.waterfall import Lane, WaterfallLabels, WaterfallPlot, draw_waterfall
from bot.views import load_view

ENGLISH = ChartLabels(
    "orders · cost_in_$_{x}$", "Usual level: 2", "Onset", ["Restart orders"], [""]
)
CHINESE = ChartLabels("orders · cost_in_$_{x}$", "平时水平：2", "异常开始", ["重启 orders"], [""])
PLOT = Plot([Trace([0, 60, 120, 180], [2, 2, 9, 9])], 2, 120, [150], UTC, CHINESE, ENGLISH)


def test_no_label_comes_out_as_empty_boxes():
    """Boxes are all alike, so two words would give the same picture."""
    one, other = (replace(PLOT, labels=replace(CHINESE, onset=word)) for word in ("开始", "结束"))
    assert draw(one) != draw(other) or draw(one) == draw(replace(PLOT, labels=ENGLISH))


def test_with_no_chinese_font_the_labels_are_english(monkeypatch):
    bundled = [font for font in fontManager.ttflist if font.name.startswith("DejaVu")]
    monkeypatch.setattr(fontManager, "ttflist", bundled)
    assert draw(PLOT) == draw(replace(PLOT, labels=ENGLISH))


def test_the_onset_and_the_markers_are_drawn():
    images = {draw(plot) for plot in (PLOT, replace(PLOT, onset=60), replace(PLOT, markers=[30]))}
    assert len(images) == 3


def test_several_series_are_drawn_with_their_earlier_period():
    labels = ChartLabels("rate", "", "", [], ["a", "b"], "24 h earlier")
    lone, then = Trace([60], [4]), Trace([0, 60], [1, 2])
    plots = [
        Plot([Trace([0, 60], [2, 3], earlier), lone], None, None, [], UTC, labels, labels)
        for earlier in (None, then)
    ]
    assert len({*map(draw, plots), draw(replace(plots[0], traces=[lone, lone]))}) == 3


def test_a_waterfall_shows_even_the_shortest_failure_over_the_call_that_overlaps_it():
    labels = WaterfallLabels("Trace", "critical path", "failed", "")
    lane = Lane("web", "GET /", "1 s", 0, [(500, 0, True), (0, 1000, False)], [])
    picture = Image.open(BytesIO(draw_waterfall(WaterfallPlot([lane], labels, labels))))
    (red, _, blue), (red_beside, _, blue_beside) = (
        picture.convert("RGB").getpixel((x, 90)) for x in (495, 300)
    )
    assert red > blue and red_beside < blue_beside


def test_a_chart_stored_with_one_series_still_loads():
    service = {"environment": "production", "name": "orders"}
    stored = {"service": service, "metric": "rps", "times": [0, 60], "values": [2, 9]}
    chart = load_view("chart", {**stored, "baseline": 2, "onset": 60, "markers": []})
    assert (chart.curves[0].values, chart.onset) == ([2, 9], 60)
    assert load_view("chart", chart.model_dump(mode="json")) == chart


def test_the_axis_has_the_unit():
    assert [*value_marks(replace(PLOT, factor=10, symbol="%")).values()][:2] == ["0%", "50%"]


@pytest.mark.parametrize(
    ("values", "baseline"), [([0, 0], None), ([-3, -3], None), ([-1, 4], 0), ([1, 2], 90)]
)
def test_the_axis_reaches_every_value_and_the_usual_level(values, baseline):
    plot = replace(PLOT, traces=[Trace([0, 60], values)], baseline=baseline)
    *_, below, top = value_marks(plot)
    assert top + (top - below) > max(*values, baseline or values[0])
    assert draw(plot).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("seconds", "marks"),
    [
        (100, "05:30:00 05:30:30 05:31:00 05:31:30"),
        (3700, "05:30 05:45 06:00 06:15 06:30"),
        (4 * 3600, "06:00 07:00 08:00 09:00"),
        (8 * 86400, "01-03 01-05 01-07 01-09"),
    ],
)
def test_times_are_marked_where_they_are_round_for_the_reader(seconds, marks):
    assert [*time_marks((0, seconds), ZoneInfo("Asia/Kolkata")).values()] == marks.split()
