"""Who owns a service."""

from agent.agent import Agent
from agent.catalog import Catalog
from agent.environments import Environments
from agent.evidence import Evidence
from agent.tools.services import describe_services
from bot.chat.links import direct_chat_with
from bot.commands.answers.facts import facts_of
from bot.commands.answers.inquiry import Inquiry
from bot.commands.registry import command
from bot.inbox.tasks import Task
from bot.views.listing import Listing
from config.settings import Settings
from memory.keys import Person
from memory.phrases import Phrase, Url, verbatim
from memory.wording import message

_OWNED = message(
    "answers.owner",
    en="{service} is owned by {owners:list}.",
    zh="{service} 的负责人是 {owners:list}。",
)
_PERSON = message("answers.owner.person", en="{handle} ({link})", zh="{handle}（{link}）")
message("answers.owner.write", en="message them", zh="发消息")
_LABELLED = message(
    "answers.owner.labelled",
    en="{service} is labelled {marks:list}.",
    zh="{service} 的归属标注为 {marks:list}。",
)
_NOBODY = message(
    "answers.owner.nobody",
    en="No owner is configured for {service}. Set {key:code} in the configuration file.",
    zh="{service} 还没有配置负责人。可在配置文件中设置 {key:code}。",
)


@command(
    examples=[
        "who owns {service}?",
        "who is the owner of {service}?",
        "whose service is {service}?",
        "{service} 的负责人是谁？",
        "{service} 归谁管？",
        "谁负责 {service}？",
    ],
    about="one",
    is_free_question=True,
    kind="answer",
    queued=True,
)
async def owner(
    task: Task, agent: Agent, environments: Environments, settings: Settings
) -> Listing:
    inquiry = Inquiry.of(task, agent, environments)
    services = [inquiry.service, *inquiry.services[1:]]
    read = await inquiry.read(*(describe_services.call(service=name) for name in services))
    catalog = inquiry.catalog
    lines = [line for found in read if found.ok for line in _ownership(found, catalog, settings)]
    if not lines:
        return inquiry.unchecked(read)
    return inquiry.answer(lines[0], lines[1:], read, bullets=False)


def _ownership(found: Evidence, catalog: Catalog, settings: Settings) -> list[Phrase]:
    name = found.service or ""
    people = [_unpinged(each, settings) for each in catalog.services[name].owners]
    labels = facts_of(found, "catalog.marked")
    return [
        *([_OWNED(service=name, owners=people)] if people else []),
        *(_LABELLED(service=name, marks=each.params["marks"]) for each in labels),
    ] or [_NOBODY(service=name, key=f"services.{name}.owner")]


def _unpinged(person: Person, settings: Settings) -> Phrase:
    """A mention would wake them, and the asker only wants to know who it is."""
    if url := direct_chat_with(person, settings.feishu.domain):
        return _PERSON(handle=person.handle, link=Url(url=url, label="answers.owner.write"))
    return verbatim(person.handle)
