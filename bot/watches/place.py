"""What a watch's channel may be shown, as of now and not as of when the watch began."""

from agent.request import Request
from bot.chat.adapter import ChatAdapter
from bot.inbox.channels import hidden_from
from bot.understanding.conversation import channel_settings
from bot.watches.watch import ServiceWatch
from config.settings import Settings
from memory.keys import Audience, Origin


def is_visible(watch: ServiceWatch, audience: Audience) -> bool:
    """A summary leaves out by itself the services that its channel may not see."""
    only = None if watch.kind == "schedule" else audience.services
    return watch.environment not in audience.hidden and (only is None or watch.service in only)


async def request_of(watch: ServiceWatch, adapter: ChatAdapter, settings: Settings) -> Request:
    place, thread = watch.place, watch.place.thread
    visibility = await adapter.visibility(thread)
    return Request(
        run_id=watch.run_id,
        text="",
        asker=place.sender,
        thread=thread,
        origin=Origin(channel=thread.channel_key, visibility=visibility, link=place.thread_link),
        language=place.language,
        environment=watch.environment,
        services=channel_settings(settings, place).services,
        hidden=hidden_from(thread, settings),
    )
