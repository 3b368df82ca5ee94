"""Which of the alerts that joined a thread call for a look. It touches no database and no chat."""

import re
from collections.abc import Set

from agent.catalog import Catalog
from bot.alerts.grouping import callees_of
from bot.alerts.problem import Problem, Tally

# By an alert's name: what a service passes on to its callers.
_PASSED_ON = re.compile(
    r"(?i)err|5xx|5\d\d|fail|latenc|slow|duration|response|p9\d|time.?out|ready|avail|down|health"
    r"|probe|replica|crash|restart|burn|slo|budget|apdex|success|lag|backlog|queue|connection|pool"
    r"|错误|失败|延迟|耗时|超时|成功率|不可用|积压|连接"
)
# And what is a trouble of its own, whatever else is wrong with the service.
_APART = re.compile(
    r"(?i)disk|volume|filesystem|inode|cert|expir|backup|quota|job|磁盘|证书|过期|备份|配额"
)


def take_news(problem: Problem, causes: Set[str], catalog: Catalog) -> list[Tally]:
    """Those that are more severe than the thread, or that no fault in `causes` explains, the most
    telling first. No alert that fires is new afterwards."""
    worse = problem.escalations
    told = [tally for tally in problem.tallies if tally.name and not tally.is_new]
    news = [
        tally
        for tally in problem.news
        if tally in worse
        or not (
            any(tally.trouble == old.trouble and tally.rank <= old.rank for old in told)
            or _is_explained(tally, causes, catalog)
        )
    ]
    for tally in problem.news:
        tally.is_new = False
    return sorted(news, key=lambda tally: (-tally.rank, tally.service != problem.lead))


def focus_for(problem: Problem, news: list[Tally], catalog: Catalog) -> list[str]:
    """The services to look at. Those whose callee is among them are read as its callers anyway."""
    alerted = [tally.service for tally in news] if news else [problem.lead]
    focus: list[str] = []
    for name in sorted(dict.fromkeys(alerted), key=lambda name: name != problem.lead):
        if name in catalog.services and not set(catalog.callees(name)) & set(focus):
            focus.append(name)
    return focus


def _is_explained(tally: Tally, causes: Set[str], catalog: Catalog) -> bool:
    if tally.service is None or _APART.search(tally.name):
        return False
    if tally.service in causes:
        return True
    is_victim = not causes.isdisjoint(callees_of(catalog, tally.service))
    return is_victim and bool(_PASSED_ON.search(tally.name))
