"""A waterfall, worded for its reader."""

from dataclasses import replace

from agent.analysis.traces.waterfall import WaterfallRow
from agent.sources.common.worker import run_unhurried
from agent.tools.charts import WaterfallChart
from agent.tools.request_facts import written_ms
from bot.chat.adapter import Attachment
from bot.drawing.waterfall import Lane, WaterfallLabels, WaterfallPlot, draw_waterfall
from bot.views.translator import Translator
from memory.wording import message

_DRAWING_SECONDS = 60

_TITLE = message("waterfall.title", en="[{environment}] Trace {id}", zh="[{environment}] 链路 {id}")
_CRITICAL = message("waterfall.critical", en="critical path", zh="关键路径")
_FAILED = message("waterfall.failed", en="failed", zh="失败")
_HIDDEN = message(
    "waterfall.hidden", en="spans not shown: {count}", zh="另有 {count} 个 span 未显示"
)


async def waterfall_attachment(chart: WaterfallChart, translator: Translator) -> Attachment:
    plot = WaterfallPlot(
        lanes=list(map(_lane, chart.waterfall.rows)),
        labels=_labels(chart, translator),
        english=_labels(chart, replace(translator, language="en")),
    )
    image = await run_unhurried(draw_waterfall, plot, timeout_seconds=_DRAWING_SECONDS)
    return Attachment("waterfall.png", plot.labels.title, image)


def _lane(row: WaterfallRow) -> Lane:
    took = written_ms(row.total_ms / row.calls)
    return Lane(
        owner=f"{row.service} → {row.peer}" if row.peer else row.service,
        name=row.name,
        took=f"{row.calls} × {took}" if row.calls > 1 else took,
        depth=row.depth,
        bars=[(bar.start, bar.length, bar.failed) for bar in row.bars],
        critical=[(bar.start, bar.length, bar.failed) for bar in row.critical],
    )


def _labels(chart: WaterfallChart, translator: Translator) -> WaterfallLabels:
    text, waterfall = translator.text, chart.waterfall
    return WaterfallLabels(
        title=text(_TITLE(environment=chart.environment, id=waterfall.trace_id)),
        critical=text(_CRITICAL()),
        failed=text(_FAILED()),
        hidden=text(_HIDDEN(count=waterfall.hidden)) if waterfall.hidden else "",
    )
