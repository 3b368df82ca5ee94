"""The alerts that an environment's sources have firing, and how they are told."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass

from agent.alerts.subjects import subject_of
from agent.analysis.alert import Alert
from agent.analysis.severity import rank_of
from agent.catalog import Catalog, Service
from agent.sources.protocols import Alerts, SourceError
from memory.phrases import Moment, Phrase, Refusal, names, say, verbatim

# These fire at all times: one proves that alerting works, and the other mutes minor alerts.
ALWAYS_FIRING = ("Watchdog", "DeadMansSwitch", "InfoInhibitor")
MOST_LISTED = 8
_MOST_THINGS = 3


@dataclass(frozen=True)
class Firing:
    source: str
    alert: Alert
    service: str | None
    # What it is about, if that is more than a service: "Job nightly-export".
    thing: str | None = None


async def read_firing(catalog: Catalog) -> tuple[list[Firing], list[Phrase]]:
    """With why each source that failed did."""
    sources = catalog.shared.all(Alerts)
    if not sources:
        raise Refusal(say("gap.unconfigured.alerts", environment=catalog.environment))
    answers = await asyncio.gather(*(s.firing() for s in sources.values()), return_exceptions=True)
    firing: list[Firing] = []
    failures = []
    for name, answer in zip(sources, answers, strict=True):
        if isinstance(answer, SourceError):
            failures.append(verbatim(str(answer)))
        elif isinstance(answer, BaseException):
            raise answer
        else:
            firing += [_read(name, alert, catalog) for alert in answer]
    return firing, failures


def _read(source: str, alert: Alert, catalog: Catalog) -> Firing:
    subject = subject_of(alert, catalog)
    thing = str(subject.thing) if subject.thing else None
    if subject.service in catalog.services:
        return Firing(source, alert, subject.service, thing)
    return Firing(source, alert, None, thing or subject.service)


def is_wanted(firing: Firing, catalog: Catalog, service: Service | None) -> bool:
    if service:
        return firing.service == service.name
    return firing.service is not None or not catalog.shared.is_limited


def urgency(firing: Firing) -> tuple[bool, int, float]:
    return firing.alert.muted, -rank_of(firing.alert.severity), -firing.alert.since


async def describe_firing(catalog: Catalog) -> list[Phrase]:
    """The most urgent alerts, with nothing else."""
    firing, _ = await read_firing(catalog)
    return describe_groups(firing)[:MOST_LISTED]


def describe_groups(firing: list[Firing]) -> list[Phrase]:
    groups: defaultdict[tuple[str, str | None, bool], list[Firing]] = defaultdict(list)
    for each in sorted(firing, key=urgency):
        groups[each.alert.name, each.service, each.alert.muted].append(each)
    return [_describe(group) for group in groups.values()]


def describe_alert(alert: Alert, catalog: Catalog) -> Phrase:
    return _describe([_read("", alert, catalog)])


def _describe(group: list[Firing]) -> Phrase:
    alert = group[0].alert
    things = list(dict.fromkeys(each.thing for each in group))[:_MOST_THINGS]
    about = names(filter(None, [group[0].service, *things, alert.severity]))
    about += [say("alerts.times", count=len(group))] if len(group) > 1 else []
    about += [say("alerts.muted")] if alert.muted else []
    since = say("alerts.since", at=Moment(at=min(each.alert.since for each in group)))
    key = "alerts.line.summary" if alert.summary else "alerts.line"
    return say(key, name=alert.name, about=[*about, since], summary=alert.summary)
