"""Stops watches: by their number or service, or those of this thread."""

import re

from bot.commands.registry import command
from bot.understanding.conversation import Conversation
from bot.understanding.phrasing import own_line
from bot.watches.place import is_visible
from bot.watches.telling import listed, subject_of
from bot.watches.watch import ServiceWatch, end_watch, watches_in
from memory.db.outbox import Notice, Outbox
from memory.phrases import say

_NUMBER = re.compile(r"(?a)(?<![\w.:-])\d{1,9}(?![\w%:-]|\.\d| ?(?:[mh]|sec|分|小时|个))")
_ALL = re.compile(r"(?a)\b(?:all|every\w*)\b|全部|所有|都")


@command(
    examples=[
        "stop watching",
        "stop watching {service}",
        "unwatch {service}",
        "别盯了",
        "别盯 {service}",
        "取消盯守",
    ],
    cues=(
        "stop, unwatch, cancel, remove, drop, quit, end, no need, no more, don't ping, enough, "
        "不用, 不必, 别盯, 别再, 取消, 停止, 结束, 撤, 删"
    ),
    kind="watch",
    may_be_question=False,
)
async def unwatch(chat: Conversation, outbox: Outbox) -> Notice:
    store, settings = chat.store, chat.settings
    async with store.database.write(urgent=True) as connection:
        here = await watches_in(connection, chat.thread.channel_key)
        here = [watch for watch in here if is_visible(watch, chat.audience)]
        meant = _meant(chat, here)
        for watch in meant:
            await end_watch(connection, store, watch, "stopped", chat.sender)
            if watch.askers not in ([], [chat.sender]) and watch.place.thread != chat.thread:
                # They would go on waiting to be pinged.
                line = say(
                    "watches.stopped.by", subject=subject_of(watch, settings), by=chat.sender
                )
                await outbox.put(connection, watch.slot("end"), watch.address, Notice(lines=[line]))
    if meant:
        subjects = [subject_of(watch, settings) for watch in meant]
        return Notice(lines=[say("watches.stopped", subjects=subjects)])
    if not here:
        return Notice(lines=[say("watches.list.none")])
    return Notice(lines=[say("watches.stopped.none"), *(listed(watch, settings) for watch in here)])


def _meant(chat: Conversation, here: list[ServiceWatch]) -> list[ServiceWatch]:
    """Where the words fit several, this thread's come first, and then the sender's own."""
    line, catalogs = own_line(chat.text).casefold(), chat.room.environments.catalogs
    if numbers := set(map(int, _NUMBER.findall(line))):
        return [watch for watch in here if watch.number in numbers]
    named = {name for catalog in catalogs.values() for name in catalog.names.guess(line)}
    # A service may have gone since its watch began.
    named |= {watch.service for watch in here if watch.service.casefold() in line.split()}
    if not named and any(catalog.names.strangers_in(line) for catalog in catalogs.values()):
        return []
    fitting = [watch for watch in here if not named or watch.service in named]
    words = line.split()
    fitting = [watch for watch in fitting if watch.environment.casefold() in words] or fitting
    if _ALL.search(line):
        return fitting
    own = [watch for watch in fitting if chat.sender in watch.askers]
    in_thread = [watch for watch in fitting if watch.place.thread == chat.thread]
    if named:
        return in_thread or own or (fitting if len(fitting) == 1 else [])
    return in_thread or (own if len(own) == 1 else [])
