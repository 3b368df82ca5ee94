"""conversations.history and conversations.replies."""

import re
from decimal import Decimal

from tests.emulators.slack.workspace import BOT_ID, BOT_USER, Refusal

_EVENT_ONLY = {"channel", "channel_type", "event_ts"}


class History:
    def __init__(self, workspace):
        self._workspace = workspace
        # Slack may return fewer than were asked for.
        self.page_size = 200
        # Accounts differ on which end of a thread its first page comes from.
        self.newest_replies_first = False

    def channel(self, arguments):
        messages = [
            message
            for message in self._messages(arguments)
            if message.get("thread_ts", message["ts"]) == message["ts"]
            or message.get("subtype") == "thread_broadcast"
        ]
        return self._page(_within(messages, arguments)[::-1], arguments)

    def thread(self, arguments):
        messages, ts = self._messages(arguments), arguments["ts"]
        first = [message for message in messages if message["ts"] == ts]
        if not first:
            raise Refusal("thread_not_found", ts)
        replies = _within([m for m in messages if m.get("thread_ts") == ts != m["ts"]], arguments)
        page = self._page(replies[::-1] if self.newest_replies_first else replies, arguments)
        return page | {"messages": first + sorted(page["messages"], key=_time)}

    def _messages(self, arguments):
        workspace, channel = self._workspace, arguments["channel"]
        workspace.require(f"{workspace.channel_type(channel)}:history")
        theirs = [
            {key: event[key] for key in event.keys() - _EVENT_ONLY} | {"type": "message"}
            for event in workspace.said.values()
            if event["channel"] == channel
        ]
        ours = [_own(m, arguments) for m in workspace.messages if m.channel == channel]
        return sorted(theirs + ours, key=_time)

    def _page(self, messages, arguments):
        cursor = re.fullmatch(r"next:(\d+)", arguments.get("cursor") or "next:0")
        if not cursor:
            raise Refusal("invalid_cursor")
        if not re.fullmatch(r"[1-9]\d{0,2}", limit := arguments.get("limit", "100")):
            raise Refusal("invalid_limit", limit)
        start = int(cursor[1])
        end = start + min(int(limit), self.page_size)
        page = {"messages": messages[start:end], "has_more": end < len(messages)}
        if page["has_more"]:
            page["response_metadata"] = {"next_cursor": f"next:{end}"}
        return page


def _own(message, arguments):
    found = {"type": "message", "user": BOT_USER, "bot_id": BOT_ID, "ts": message.ts}
    if message.thread_ts:
        found["thread_ts"] = message.thread_ts
    if file := message.file:
        files = [{"name": file.name, "title": message.shown.sent, "size": file.length}]
        return found | {"text": "", "files": files}
    if message.metadata and arguments.get("include_all_metadata"):
        found["metadata"] = message.metadata
    return found | {"text": message.shown.sent, "blocks": message.shown.blocks}


def _time(message):
    return Decimal(message["ts"])


def _within(messages, arguments):
    for name in arguments.keys() & {"oldest", "latest"}:
        if not re.fullmatch(r"\d+(\.\d{1,6})?", arguments[name]):
            raise Refusal(f"invalid_ts_{name}", arguments[name])
    ends = Decimal(arguments.get("oldest", 0)), Decimal(arguments.get("latest", "Infinity"))
    return [
        message
        for message in messages
        if ends[0] < _time(message) < ends[1]
        or (arguments.get("inclusive") and _time(message) in ends)
    ]
