"""Reads another bot's message as an alert. Its first line is its name, and tells its state."""

import re

from agent.catalog import Environments
from bot.alerts.alert import Incoming, fingerprint_of
from bot.alerts.routing import Router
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


def read_overheard(
    message: Overheard, now: float, router: Router, environments: Environments
) -> Incoming:
    """The message is already redacted, and not blank."""
    text, channel = message.text.strip()[:_LONGEST_TEXT], message.thread.channel_handle
    title, _, rest = text.partition("\n")
    name = shorten(_FIRING.sub("", _RESOLVED.sub("", title)), _LONGEST_NAME)
    named = named_in(text, environments)
    hosting = [each for each, c in environments.catalogs.items() if c.mentioned_in(text)]
    environment = named[0] if len(named) == 1 else router.usual_environment(hosting, channel)
    catalog = environments[environment]
    service = next(iter(catalog.mentioned_in(title) or catalog.mentioned_in(rest)), None)
    place = channel, environment
    return Incoming(
        # Figures differ from one notification to the next. The 2 in db-2 is no figure.
        fingerprint=fingerprint_of(
            re.sub(r"(?<![\w.-])\d[\d.,]*", "", name.casefold()), service, place
        ),
        name=name or shorten(text, _LONGEST_NAME),
        firing=not _RESOLVED.search(title) or bool(_SAYS_FIRING.search(title)),
        at=message.sent_at or now,
        summary=shorten(rest, _LONGEST_SUMMARY),
        thread=message.thread,
        text=text,
        channel=channel if router.may_show(channel, environment, service) else None,
        environment=environment,
        service=service,
    )
