"""The tool that lists alerts."""

from collections import defaultdict

from agent.alerts.firing import MOST_LISTED, describe_groups, is_wanted, read_firing, urgency
from agent.analysis.alert import Alert
from agent.analysis.digests import Observation
from agent.catalog import Catalog, Service
from agent.evidence import Finding
from agent.sources.protocols import Alerts
from agent.tools.describing import at_most
from agent.tools.phrasing import Phrasing
from agent.tools.registry import read_tool
from agent.tools.traits import SELDOM, Swept, ToolTraits
from memory.phrases import say

_MOST_KEPT_A_SERVICE = 10
_MOST_STRAYS = 50


@read_tool(
    title={"en": "Alerts", "zh": "告警"},
    asked=Phrasing(["what is firing?", "any alerts for {service}?", "有哪些告警？"]),
    traits=ToolTraits(
        useful=lambda catalog: catalog.has(Alerts),
        priority=SELDOM,
        is_always_told=True,
        swept=Swept(order=10, overview="also"),
    ),
)
async def list_alerts(catalog: Catalog, service: Service | None = None) -> Finding:
    """The alerts that are firing now, most severe first."""
    everything, failures = await read_firing(catalog)
    firing = [each for each in everything if is_wanted(each, catalog, service)]
    concerns: defaultdict[str, list[Alert]] = defaultdict(list)
    strays: dict[tuple[str, str | None], Alert] = {}
    for each in sorted(firing, key=urgency):
        if each.service:
            concerns[each.service].append(each.alert)
        else:
            strays.setdefault((each.alert.name, each.alert.labels.get("namespace")), each.alert)
    facts = at_most(describe_groups(firing), MOST_LISTED)
    return Finding(
        facts=facts or ([] if failures else [say("alerts.none")]),
        gaps=failures,
        # Somewhere in a large system a warning is always firing.
        abnormal=any(not each.alert.muted and (service or each.alert.is_severe) for each in firing),
        concerns={
            name: Observation(alerts=alerts[:_MOST_KEPT_A_SERVICE])
            for name, alerts in concerns.items()
        },
        stray_alerts=list(strays.values())[:_MOST_STRAYS],
        source=", ".join(catalog.shared.all(Alerts)),
    )
