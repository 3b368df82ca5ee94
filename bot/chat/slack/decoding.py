"""Turns Slack's payloads into mentions and clicks."""

import re
from dataclasses import dataclass
from typing import Any

from bot.chat.adapter import Click, Mention
from memory.keys import Person, Thread

PLATFORM = "slack"

# Any other subtype is a bot's message or a notice, such as an edit, an unfurl or a deletion.
_TYPED_BY_A_PERSON = {None, "file_share", "me_message", "thread_broadcast"}
_BRACKETS = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_SCHEME = re.compile(r"^(?:https?://|mailto:|tel:)")


@dataclass(frozen=True)
class Identity:
    """The bot and its workspace, from auth.test."""

    team: str
    user: str
    url: str | None = None


def is_direct(channel: str) -> bool:
    return channel.startswith("D")


def decode_mention(event: dict[str, Any], bot: Identity) -> Mention | None:
    """None unless a person is talking to the bot."""
    user, channel, ts = event.get("user"), event.get("channel"), event.get("ts")
    if event.get("subtype") not in _TYPED_BY_A_PERSON or not (user and channel and ts):
        return None
    if event.get("bot_id") or event.get("bot_profile") or user in (bot.user, "USLACKBOT"):
        return None
    if event["type"] == "message" and not (event.get("channel_type") == "im" or is_direct(channel)):
        return None
    thread = _thread(bot, channel, event.get("thread_ts") or ts)
    return Mention(
        thread=thread,
        message_id=ts,
        sender=_person(bot, user, event.get("user_team") or event.get("team")),
        text=decode_text(event.get("text") or "", bot.user),
        thread_link=_link(bot, thread),
    )


def decode_click(body: dict[str, Any], bot: Identity) -> Click | None:
    """None unless a button was pressed on a message."""
    user, message, container, channel = (
        body.get(key) or {} for key in ("user", "message", "container", "channel")
    )
    action = (body.get("actions") or [{}])[0]
    channel_id = channel.get("id") or container.get("channel_id")
    root = message.get("thread_ts") or container.get("thread_ts")
    root = root or message.get("ts") or container.get("message_ts")
    if action.get("type", "button") != "button":
        return None
    if not (user.get("id") and channel_id and root and action.get("action_id")):
        return None
    return Click(
        thread=_thread(bot, channel_id, root),
        person=_person(bot, user["id"], user.get("team_id")),
        button=action["action_id"],
        value=action.get("value") or "",
    )


def decode_text(text: str, bot_user: str) -> str:
    # The punctuation of "@watchmate: status" goes with the name.
    own_name = rf"<@{re.escape(bot_user)}(?:\|[^<>]*)?>[:,：，]?[ \xa0]*"
    text = _BRACKETS.sub(_unwrap, re.sub(own_name, "", text))
    # Brackets first and &amp; last, or a typed "<" or "&lt;" would be decoded twice.
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _unwrap(match: re.Match[str]) -> str:
    target, label = match[1], match[2]
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if target[0] == "!":
        return label or "@" + target[1:].removeprefix("subteam^")
    if label and label in (target, _SCHEME.sub("", target)):
        # Slack made this link out of a typed host name or address.
        return label
    return f"{label} ({target})" if label else target


def _thread(bot: Identity, channel: str, root: str) -> Thread:
    # Payloads from a shared channel may name either side's team, so neither is used.
    return Thread(platform=PLATFORM, tenant=bot.team, channel=channel, id=root)


def _person(bot: Identity, user: str, team: str | None) -> Person:
    return Person(platform=PLATFORM, tenant=team or bot.team, id=user)


def _link(bot: Identity, thread: Thread) -> str | None:
    if not bot.url:
        return None
    return f"{bot.url.rstrip('/')}/archives/{thread.channel}/p{thread.id.replace('.', '')}"
