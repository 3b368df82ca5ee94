"""Turns Feishu's payloads into mentions, clicks and posts."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode

from bot.chat.adapter import Click, Comment, Mention, Overheard, Post
from bot.chat.colours import with_colour
from bot.chat.feishu import forms
from bot.chat.feishu.answers import part
from bot.chat.feishu.content import flatten, header_colour, mentioned_id
from bot.chat.links import feishu_client
from bot.chat.payload import Json
from memory.keys import Person, Thread

PLATFORM = "feishu"
TYPED = {"text", "post"}
# A person cannot type these, so their text is somebody else's.
FORWARDED = {"interactive", "merge_forward"}


@dataclass
class AppIdentity:
    app_id: str
    open_id: str
    # Set once: at start-up or, if Feishu will not say then, by the first event.
    tenant: str = ""


@dataclass(frozen=True)
class Sent:
    message_id: str
    created_at: float | None


def unix_seconds(stamp: object) -> float | None:
    """Feishu counts in seconds, milliseconds or microseconds, depending on the field."""
    if not re.fullmatch("[0-9]{1,19}", str(stamp)):
        return None
    count, per_second = int(str(stamp)), 1
    while count / per_second > 1e11:
        per_second *= 1000
    return count / per_second


def decode_mention(payload: Json, bot: AppIdentity, domain: str) -> Mention | None:
    """None unless a person is talking to the bot."""
    sender, message = part(payload, "event", "sender"), part(payload, "event", "message")
    user = part(sender, "sender_id").get("open_id")
    chat, message_id = message.get("chat_id"), message.get("message_id")
    kind, mentions = message.get("message_type") or "text", message.get("mentions") or []
    direct = message.get("chat_type") == "p2p"
    if (sender.get("sender_type") or "user") != "user" or user == bot.open_id:
        return None
    if not (user and chat and message_id) or kind not in TYPED | FORWARDED:
        return None
    if not direct and bot.open_id not in map(mentioned_id, mentions):
        return None
    text = flatten(kind, message.get("content"), mentions, bot.open_id)
    person = _person(bot, user, sender.get("tenant_key"))
    event_tenant = part(payload, "header").get("tenant_key") or bot.tenant
    return Mention(
        thread=thread_in(bot, chat, message.get("root_id") or message_id),
        message_id=message_id,
        sender=person,
        text=text if kind in TYPED else "",
        attached="" if kind in TYPED else text,
        thread_link=link_to(domain, chat, message.get("thread_id")),
        sent_at=unix_seconds(message.get("create_time")),
        direct=direct,
        shared=not person.tenant == event_tenant == bot.tenant,
    )


def decode_overheard(payload: Json, bot: AppIdentity) -> Overheard | None:
    """None unless another bot has written it."""
    sender, message = part(payload, "event", "sender"), part(payload, "event", "message")
    chat, message_id = message.get("chat_id"), message.get("message_id")
    is_own = part(sender, "sender_id").get("open_id") == bot.open_id
    if (sender.get("sender_type") or "user") == "user" or is_own:
        return None
    if not (chat and message_id):
        return None
    kind, mentions = message.get("message_type") or "text", message.get("mentions") or []
    text = flatten(kind, message.get("content"), mentions, bot.open_id)
    return Overheard(
        thread=thread_in(bot, chat, message.get("root_id") or message_id),
        text=with_colour(text, [header_colour(message.get("content"))]),
        is_a_reply=bool(message.get("root_id")),
        sent_at=unix_seconds(message.get("create_time")),
    )


def decode_click(payload: Json, bot: AppIdentity) -> Click | None:
    """None unless one of the bot's buttons was pressed."""
    operator, context = part(payload, "event", "operator"), part(payload, "event", "context")
    action = part(payload, "event", "action")
    if (action.get("tag") or "button") != "button":
        return None
    value = part(action, "value") or forms.pressed(action)
    chat, message_id = context.get("open_chat_id"), context.get("open_message_id")
    if not (operator.get("open_id") and chat and message_id and value.get("button")):
        return None
    return Click(
        thread=thread_in(bot, chat, message_id),
        person=_person(bot, operator["open_id"], operator.get("tenant_key")),
        button=str(value["button"]),
        value=str(value.get("value") or ""),
        shows_toast=True,
        reason=forms.reason(action),
    )


def decode_post(item: Json, bot: AppIdentity) -> Post | None:
    """A message as the API lists it. None if it shows nothing, or is a notice."""
    kind, sender = item.get("msg_type") or "text", part(item, "sender")
    if item.get("deleted") or kind == "system" or not item.get("message_id"):
        return None
    content = part(item, "body").get("content")
    if not (text := flatten(kind, content, item.get("mentions") or [], bot.open_id)):
        return None
    author: Literal["person", "bot", "self"] = "bot"
    if sender.get("id") in (bot.app_id, bot.open_id):
        author = "self"
    elif sender.get("sender_type") == "user":
        author = "person"
    if author == "bot":
        text = with_colour(text, [header_colour(content)])
    sent_at = unix_seconds(item.get("create_time"))
    return Post(message_id=item["message_id"], author=author, text=text, sent_at=sent_at)


def decode_comment(item: Json, bot: AppIdentity) -> Comment | None:
    """None unless a person typed it."""
    post, sender = decode_post(item, bot), part(item, "sender")
    is_typed = (item.get("msg_type") or "text") in TYPED
    if not (post and post.author == "person" and is_typed and sender.get("id")):
        return None
    author = _person(bot, sender["id"], sender.get("tenant_key"))
    return Comment(author=author, text=post.text, sent_at=post.sent_at or 0)


def thread_in(bot: AppIdentity, chat: str, root: str) -> Thread:
    # Never the sender's tenant, which differs from person to person in a shared chat.
    return Thread(platform=PLATFORM, tenant=bot.tenant, channel=chat, id=root)


def _person(bot: AppIdentity, open_id: str, tenant: str | None) -> Person:
    return Person(platform=PLATFORM, tenant=tenant or bot.tenant, id=open_id)


def link_to(domain: str, chat: str, topic: str | None = None) -> str:
    client = feishu_client(domain)
    if not topic:
        return f"{client}/chat/open?{urlencode({'openChatId': chat})}"
    # Links to a topic, as Feishu makes them, spell each parameter both ways.
    ids = {"open_chat_id": chat, "open_thread_id": topic, "openchatid": chat, "openthreadid": topic}
    return f"{client}/thread/open?{urlencode(ids)}&thread_position=-1"
