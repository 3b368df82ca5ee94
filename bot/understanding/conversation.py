"""Who is asking and where, and what may be shown there."""

from dataclasses import dataclass
from typing import Any

import structlog

from agent.environments import Environments
from agent.request import Request
from bot.chat.adapter import ChatAdapter, DeliveryError, Mention, Post
from bot.inbox.access import direct_limit
from bot.inbox.channels import hidden_from
from bot.inbox.inbox import Inbox
from bot.inbox.received import Received, Trigger
from bot.understanding.context import ChatContext
from bot.understanding.language import language_of
from config.settings import ChannelSettings, Settings
from memory.db.outbox import Address
from memory.db.store import Store
from memory.keys import Audience, Language, Origin, Person, Thread

_LONGEST_QUOTE = 8000

log = structlog.get_logger()


def channel_settings(settings: Settings, trigger: Trigger) -> ChannelSettings:
    own = settings.channels.get(trigger.thread.channel_handle, ChannelSettings())
    limit = direct_limit(trigger, settings)
    return own if limit is None else own.model_copy(update={"services": limit})


def usual_language(settings: Settings, trigger: Trigger) -> Language:
    """The message's own, or failing that the channel's."""
    own = language_of(trigger.text) if isinstance(trigger, Mention) else trigger.language
    return own or channel_settings(settings, trigger).language or settings.language


@dataclass
class Conversation:
    """As of one row of the inbox. `language` improves as more of the thread is read."""

    settings: Settings
    store: Store
    inbox: Inbox
    adapter: ChatAdapter
    # All of them. Those of `room` are what this channel may see.
    environments: Environments
    received: Received
    language: Language

    @property
    def trigger(self) -> Trigger:
        return self.received.trigger

    @property
    def sender(self) -> Person:
        return self.trigger.sender

    @property
    def thread(self) -> Thread:
        return self.trigger.thread

    @property
    def text(self) -> str:
        return self.received.mention.text if self.received.mention else ""

    @property
    def address(self) -> Address:
        return Address(thread=self.thread, language=self.language)

    @property
    def channel(self) -> ChannelSettings:
        return channel_settings(self.settings, self.trigger)

    @property
    def audience(self) -> Audience:
        thread, hidden = self.thread, hidden_from(self.thread, self.settings)
        return Audience(channel=thread.channel_key, services=self.channel.services, hidden=hidden)

    @property
    def room(self) -> ChatContext:
        """Without anything that the thread has said."""
        return ChatContext(
            self.environments.only(self.channel.services).without(self.audience.hidden),
            self.store.clock.now(),
            self.settings.zone,
            self.channel.environment,
            chosen=self.received.choices,
        )

    async def origin(self) -> Origin:
        return Origin(
            channel=self.thread.channel_key,
            visibility=await self.adapter.visibility(self.thread),
            link=self.trigger.thread_link,
        )

    async def request(self, environment: str, **fields: Any) -> Request:
        return Request(
            run_id=self.received.run_id,
            text=self.text,
            asker=self.sender,
            thread=self.thread,
            origin=await self.origin(),
            language=self.language,
            environment=environment,
            services=self.channel.services,
            hidden=self.audience.hidden,
            **fields,
        )

    async def posts(self) -> list[Post]:
        """What others have written in the thread, redacted. Nothing, if it cannot be read."""
        mention = self.received.mention
        if mention is None or mention.starts_thread:
            return []
        try:
            posts = await self.adapter.context(mention)
        except DeliveryError as error:
            log.warning("the thread could not be read", error=str(error))
            return []
        return [
            post.model_copy(update={"text": self.quotable(post)})
            for post in posts
            if post.author != "self" and post.text
        ]

    def quotable(self, post: Post) -> str:
        return self.store.redactor.redact(post.text)[:_LONGEST_QUOTE]
