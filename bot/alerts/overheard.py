"""Reads another bot's message as an alert. Its first line is its name, and tells its state."""

import re

from agent.alert_subjects import Thing, labels_in, services_in, subject_of
from agent.analysis.digests import Alert
from agent.catalog import Environments
from bot.alerts.alert import Incoming, fingerprint_of
from bot.alerts.routing import Router
from bot.alerts.severity import severity_in
from bot.chat.adapter import Overheard
from bot.conversation.understanding.which_environment import named_in
from memory.phrases import shorten

_LONGEST_TEXT = 8000
_LONGEST_NAME = 120
_LONGEST_SUMMARY = 300
_OVER = r"resolved|recovered|ok|已恢复|告警恢复|恢复通知|已解决"
_ON = r"firing|alerting|triggered|re-triggered|problem|告警中|告警触发|告警通知"


def _marker(words: str) -> re.Pattern[str]:
    """As in [FIRING:2] or "Resolved: ...". In "host could not be resolved" it is a mere word."""
    return re.compile(rf"(?i)[\[【(](?:{words})(?::\s*\d+)?[\]】)]|^\W*(?:{words})(?!\w)[\s:：-]*")


_RESOLVED, _FIRING = _marker(_OVER), _marker(_ON)
_SAYS_FIRING = re.compile(r"(?i)\bfiring\b")


def is_resolution(text: str) -> bool:
    title = text.strip().partition("\n")[0]
    return bool(_RESOLVED.search(title)) and not _SAYS_FIRING.search(title)


def read_overheard(
    message: Overheard, now: float, router: Router, environments: Environments
) -> Incoming:
    """The message is already redacted, and not blank."""
    text, channel = message.text.strip()[:_LONGEST_TEXT], message.thread.channel_handle
    title, _, rest = text.partition("\n")
    name = shorten(_FIRING.sub("", _RESOLVED.sub("", title)), _LONGEST_NAME)
    named = named_in(text, environments)
    hosting = [each for each, c in environments.catalogs.items() if services_in(text, c)]
    environment = named[0] if len(named) == 1 else router.usual_environment(hosting, channel)
    catalog = environments[environment]
    service = next(iter(services_in(title, catalog) or services_in(text, catalog)), None)
    labels, thing = labels_in(text), None
    severity = labels.get("severity") or labels.get("Severity") or severity_in(title)
    written = Alert(name=labels.get("alertname", name), since=now, labels=labels)
    if (subject := subject_of(written, catalog)).exporter_labels:
        service, thing = subject.service, subject.thing
    place = channel, environment
    return Incoming(
        # Figures differ from one notification to the next. The 2 in db-2 is no figure.
        fingerprint=fingerprint_of(
            re.sub(r"(?<![\w.-])\d[\d.,]*", "", name.casefold()), service, place
        ),
        name=name or shorten(text, _LONGEST_NAME),
        firing=not is_resolution(text),
        at=message.sent_at or now,
        summary=shorten(rest, _LONGEST_SUMMARY),
        labels={"severity": shorten(severity, _LONGEST_NAME)} if severity else {},
        thread=message.thread,
        text=text,
        channel=channel if router.may_show(channel, environment, service) else None,
        environment=environment,
        service=service,
        thing=thing and Thing(kind=thing.kind, name=shorten(thing.name, _LONGEST_NAME)),
    )
