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
    worse, waiting = problem.escalations, problem.news
    told = [t for t in problem.tallies if t.name and not (t.is_new or t.awaits_report)]

    def calls_for_a_look(tally: Tally) -> bool:
        if any(tally.trouble == old.trouble and tally.rank <= old.rank for old in told):
            return False
        # Where the first look found no cause, none has crowded out the rest of what it saw.
        return bool(tally.is_new or causes) and not _is_explained(tally, causes, catalog)

    news = [tally for tally in waiting if tally in worse or calls_for_a_look(tally)]
    news.sort(key=lambda tally: (-tally.rank, tally.service != problem.lead))
    for tally in waiting:
        tally.is_new = False
        # One alert on many subjects at once is one trouble.
        tally.awaits_report = not problem.looks and bool(news) and tally.name != news[0].name
    return news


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
