"""Whether a fault in one service accounts for an alert."""

import re
from collections.abc import Set

from agent.alert_subjects import TROUBLE_OF_ITS_OWN
from agent.analysis.call_graph import CallGraph
from agent.catalog import Catalog
from bot.alerts.problem import Tally

# By an alert's name: what a service passes on to its callers.
_PASSED_ON = re.compile(
    r"(?i)err|5xx|5\d\d|fail|latenc|slow|duration|response|p9\d|time.?out|ready|avail|down|health"
    r"|probe|replica|crash|restart|burn|slo|budget|apdex|success|lag|backlog|queue|connection|pool"
    r"|错误|失败|延迟|耗时|超时|成功率|不可用|积压|连接"
)


def is_explained(tally: Tally, causes: Set[str], catalog: Catalog) -> bool:
    if tally.service is None or TROUBLE_OF_ITS_OWN.search(tally.name):
        return False
    if tally.service in causes:
        return True
    is_victim = not causes.isdisjoint(callees_of(catalog, tally.service))
    return is_victim and bool(_PASSED_ON.search(tally.name))


def callees_of(catalog: Catalog, service: str) -> set[str]:
    """Direct and indirect."""
    return set(CallGraph(catalog.calls).downstream(service, through=lambda _: True))
