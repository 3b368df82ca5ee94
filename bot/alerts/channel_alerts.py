"""Reads another bot's message as an alert."""

import re

from agent.alerts.subjects import labels_in, services_in, subject_of
from agent.alerts.titles import AlertTitle, title_of
from agent.analysis.alert import Alert
from agent.analysis.severity import rank_of, severity_in, severity_of
from agent.analysis.things import Thing
from agent.environments import Environments
from bot.alerts.alert import Incoming, as_link, fingerprint_of
from bot.alerts.alertmanager import doubt_in
from bot.alerts.routing import Router
from bot.chat.adapter import Overheard
from bot.understanding.which_environment import named_in
from memory.phrases import shorten

_LONGEST_TEXT = 8000
_LONGEST_NAME = 120
_LONGEST_SUMMARY = 300
_FIRING_GROUP = re.compile(r"\n[^\w\n]{0,8}\[FIRING(?::\d+)?\]")
_RUNBOOK = re.compile(r"(?i)(?:runbook(?:[_ ]?url)?|运维手册)\W{1,6}(https?://[^\s)]+)")


def read_overheard(
    message: Overheard, now: float, router: Router, environments: Environments
) -> Incoming | None:
    """The message is already redacted, and not blank. None if it neither fires nor resolves."""
    text, channel = message.text.strip()[:_LONGEST_TEXT], message.thread.channel_handle
    text = _firing_part(text)
    title = title_of(text)
    if not _is_news(message, title):
        return None
    name, rest = title.name or text, title.rest
    if title.is_vague and title.detail:
        name, rest = f"{name}: {title.detail}", rest.replace(title.detail, "", 1)
    name = shorten(name, _LONGEST_NAME)
    named = named_in(text, environments)
    hosting = [each for each, c in environments.catalogs.items() if services_in(text, c)]
    environment = named[0] if len(named) == 1 else router.usual_environment(hosting, channel)
    catalog = environments[environment]
    service = next(iter(services_in(title.name, catalog) or services_in(text, catalog)), None)
    labels, thing = labels_in(text), None
    severity = _severity(title, labels)
    written = Alert(name=labels.get("alertname", name), since=now, labels=labels)
    if (subject := subject_of(written, catalog)).exporter_labels:
        service, thing = subject.service, subject.thing
    # A group's members come and go.
    places = [] if title.is_of_a_group else sorted(title.places)
    gist = [] if "[RESOLVED]" in title.heading and not title.is_vague else sorted(title.gist)
    told = title.words, gist, service, [thing.identity] if thing else places
    runbook = _RUNBOOK.search(text)
    return Incoming(
        fingerprint=fingerprint_of(channel, title.number or (environment, *told)),
        name=name,
        firing=not title.is_over,
        at=message.sent_at or now,
        summary=shorten(rest, _LONGEST_SUMMARY),
        labels={"severity": shorten(severity, _LONGEST_NAME)} if severity else {},
        runbook=as_link(runbook[1]) if runbook else "",
        doubt=doubt_in(labels) if title.is_over else None,
        thread=message.thread,
        is_sequel=message.is_a_reply or message.edited_from is not None,
        text=text,
        channel=channel if router.may_show(channel, environment, service) else None,
        environment=environment,
        service=service,
        thing=thing and Thing(kind=thing.kind, name=shorten(thing.name, _LONGEST_NAME)),
    )


def _firing_part(text: str) -> str:
    """Of a message that ends one group and goes on to fire another. The firing matters more."""
    title, later = title_of(text), _FIRING_GROUP.search(text)
    if later and title.is_over and "[RESOLVED" in title.heading:
        rest = text[later.start() :].strip()
        return text if title.may_end(title_of(rest)) else rest
    return text


def _is_news(message: Overheard, title: AlertTitle) -> bool:
    if message.is_a_reply:
        # Any bot may reply with a tick, so it takes words.
        return title.is_over and "over" in title.signals
    if message.edited_from is not None:
        return title.is_over != title_of(message.edited_from[:_LONGEST_TEXT]).is_over
    return not title.is_an_update


def _severity(title: AlertTitle, labels: dict[str, str]) -> str:
    """Where its title and its fields disagree, the worse counts."""
    given = severity_of(labels) or title.severity, severity_in(title.heading)
    return max(filter(None, given), key=rank_of, default="")
