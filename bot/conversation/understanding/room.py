"""What a message is read against, and how its environment and service are settled."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo

from agent.catalog import Catalog, Environments, whole_word
from agent.request import Quote, Request
from memory.phrases import Phrase, Refusal, names, say

ALL_SERVICES = "*"
_MOST_OPTIONS = 8
_ALSO_CALLED = {
    "production": ("prod", "生产", "线上"),
    "prod": ("production", "生产", "线上"),
    "staging": ("预发",),
    "test": ("测试",),
}


class Unclear(Exception):
    """The asker must choose. Their answer comes back in `Room.chosen`, under `topic`."""

    def __init__(self, topic: str, question: Phrase, options: list[str]) -> None:
        super().__init__(topic)
        self.topic = topic
        self.question = question
        self.options = options


@dataclass(frozen=True)
class Room:
    environments: Environments
    now: float
    zone: tzinfo
    channel_environment: str | None = None
    # The thread's latest request, and the service that it came to be about.
    earlier: Request | None = None
    subject: str | None = None
    quotes: list[Quote] = field(default_factory=list)
    chosen: Mapping[str, str] = field(default_factory=dict)

    @property
    def alert(self) -> str:
        """Of several, the latest."""
        return "".join([quote.text for quote in self.quotes if quote.source == "alert"][-1:])

    def environment_for(self, text: str, *, acting: bool) -> Catalog:
        """The asker's choice or word; then the thread's, the alert's and the channel's. An action
        never takes one from outside text, nor leaves the expected one without asking."""
        catalogs = self.environments.catalogs
        if self.chosen.get("environment") in catalogs:
            return catalogs[self.chosen["environment"]]
        named = self._named_in(text)
        if len(named) == 1:
            return catalogs[named[0]]
        in_alert = [] if acting else self._named_in(self.alert)
        expected = (
            (self.earlier and self.earlier.environment)
            or (in_alert[0] if len(in_alert) == 1 else None)
            or self.channel_environment
        )
        inhabited = [name for name, catalog in catalogs.items() if catalog.services]
        hosting = self._hosting(text) or ([] if acting else self._hosting(self.alert))
        options = named or hosting or inhabited
        if expected and not named and (expected in options or not hosting):
            return self.environments[expected]
        if len(options) > 1 or (options and expected and acting):
            raise Unclear("environment", say("ask.environment"), options[:_MOST_OPTIONS])
        return self.environments[options[0] if options else self.environments.default]

    def check_place(self, place: str) -> None:
        if not self._named_in(place):
            known = names(self.environments.catalogs)
            raise Refusal(say("refusal.unknown_environment", name=place, known=known))

    def service_to_act_on(self, typed: str, catalog: Catalog) -> str:
        """Only an exact name or the thread's own subject goes straight to a card."""
        if "service" in self.chosen:
            return self.chosen["service"]
        if service := next(filter(None, map(catalog.find, self._spellings(typed))), None):
            return service.name
        if typed:
            options = catalog.guess(typed) or list(filter(None, [catalog.nearest(typed)]))
            if not options:
                # The gateway refuses it, with the names that it knows.
                return typed
            question = say("ask.service.meant", name=typed, options=names(options[:_MOST_OPTIONS]))
            raise Unclear("service", question, options[:_MOST_OPTIONS])
        if self.subject in catalog.services:
            return self.subject
        runnable = [service.name for service in catalog.services.values() if service.runtime]
        raise which_service(catalog.mentioned_in(self.alert) or runnable, catalog)

    def service_to_look_at(self, text: str, catalog: Catalog) -> str:
        if "service" in self.chosen:
            return self.chosen["service"]
        for stranger in catalog.strangers_in(text):
            catalog.resolve(stranger)
        options = (
            catalog.guess(text)
            or ([self.subject] if self.subject in catalog.services else [])
            or catalog.mentioned_in(self.alert)
            or list(catalog.services)
        )
        if len(options) == 1:
            return options[0]
        raise which_service(options, catalog)

    def could_be_service(self, typed: str) -> bool:
        return any(
            catalog.find(name) or catalog.nearest(name, 0.85) or catalog.of_kind(name, whole=True)
            for catalog in self.environments.catalogs.values()
            for name in self._spellings(typed)
        )

    def _spellings(self, typed: str) -> list[str]:
        """As typed; without the environment, as in "prod orders"; and without "service"."""
        places = "|".join(
            re.escape(word) for name in self.environments.catalogs for word in _words(name)
        )
        bare = re.sub(rf"(?i)^(?:{places})(?: ?环境)?(?: ?的)?[ /]?| (?:{places})$", "", typed)
        return [typed, bare, re.sub(r"(?i) service$| ?服务$", "", bare)]

    def _hosting(self, text: str) -> list[str]:
        """The environments that have a service which the text names."""
        return [name for name, c in self.environments.catalogs.items() if c.mentioned_in(text)]

    def _named_in(self, text: str) -> list[str]:
        folded = text.casefold()
        for catalog in self.environments.catalogs.values():
            # A service called test-runner names no environment.
            for name in catalog.mentioned_in(text):
                folded = folded.replace(name.casefold(), " ")
        return [
            name
            for name in self.environments.catalogs
            if any(whole_word(word).search(folded) for word in _words(name))
        ]


def which_service(options: list[str], catalog: Catalog, *, or_all: bool = False) -> Exception:
    if not options:
        return Refusal(say("refusal.no_services", environment=catalog.environment))
    question = say("ask.service.or_type" if len(options) > _MOST_OPTIONS else "ask.service")
    return Unclear("service", question, [*options[:_MOST_OPTIONS], *[ALL_SERVICES] * or_all])


def _words(environment: str) -> tuple[str, ...]:
    return (environment.casefold(), *_ALSO_CALLED.get(environment.casefold(), ()))
