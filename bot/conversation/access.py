"""Who may ask, and where. A refusal holds no production data."""

from bot.chat.adapter import ChatAdapter, Mention
from config.settings import AccessSettings
from memory.keys import TERMINAL
from memory.phrases import Refusal, say


async def check_access(mention: Mention, adapter: ChatAdapter, settings: AccessSettings) -> None:
    thread, sender = mention.thread, mention.sender
    if thread.platform == TERMINAL:
        # Whoever has the terminal can read the configuration and the data anyway.
        return
    channel = thread.channel_handle
    if settings.askers is not None and not sender.is_among(settings.askers):
        raise Refusal(say("access.asker", id=sender.handle))
    from_outside = mention.shared or sender.tenant != thread.tenant
    if mention.direct:
        allowed = settings.direct_messages
        if not (settings.channels is None if allowed is None else allowed):
            raise Refusal(say("access.direct"))
        if from_outside or await adapter.is_guest(sender):
            raise Refusal(say("access.guest", id=sender.handle))
    elif channel not in settings.shared_channels:
        if settings.channels is not None and channel not in settings.channels:
            raise Refusal(say("access.channel", id=channel))
        if from_outside or await adapter.is_shared(thread):
            raise Refusal(say("access.shared", id=channel))
