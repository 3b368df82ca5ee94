"""Which environment and service an alert is about, and which channel may show it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from agent.alerts.firing import ALWAYS_FIRING
from agent.alerts.subjects import AlertSubject, subject_of
from agent.analysis.alert import Alert
from agent.analysis.severity import SEVERITY_LABELS
from agent.analysis.things import Thing
from agent.catalog import Catalog
from agent.environments import Environments
from bot.alerts.alert import Incoming
from bot.alerts.sender_table import sender_table
from bot.inbox.channels import check_channel, check_environment
from bot.understanding.which_environment import words_for
from config.alerts import AlertRoute
from config.errors import ConfigError
from config.settings import ChannelSettings, Settings
from memory.keys import Language


class Router:
    def __init__(self, settings: Settings, environments: Environments) -> None:
        self._settings = settings
        self._environments = environments

    def route(self, alert: Incoming) -> Incoming | None:
        """By the first route that fits and whose channel may see it. None if it is ignored."""
        if alert.name in ALWAYS_FIRING:
            return None
        for route in self._routes_for({**alert.labels, "alertname": alert.name}):
            if route.channel is None:
                # A resolution may come at a lower severity than what it resolves.
                return None if alert.firing else alert
            environment = route.environment or self._environment_of(alert, route.channel)
            subject = self.subject_of(alert, self._environments[environment])
            if self.may_show(route.channel, environment, subject.service):
                place = {
                    "channel": route.channel,
                    "environment": environment,
                    "is_known": self.is_known(environment),
                }
                return about(alert, subject).model_copy(update=place)
        return alert

    def subject_of(self, alert: Incoming, catalog: Catalog) -> AlertSubject:
        usual = subject_of(
            Alert(name=alert.name, since=alert.at, summary=alert.summary, labels=alert.labels),
            catalog,
        )
        labels = (x for x in self._settings.alerts.service_labels if x not in usual.exporter_labels)
        own = list(filter(None, map(alert.labels.get, labels)))
        if known := next(filter(None, map(catalog.find, own)), None):
            return replace(usual, service=known.name)
        return (
            replace(usual, service=own[0])
            if own and usual.service not in catalog.services
            else usual
        )

    def may_show(self, channel: str, environment: str, service: str | None) -> bool:
        closed, only = self._settings.closed_to(channel), self.settings_of(channel).services
        # An environment that is not configured may be a closed one by another name.
        if environment in closed or (closed and not self.is_known(environment)):
            return False
        return only is None or service in only

    def is_known(self, environment: str) -> bool:
        return environment in self._settings.environment_names

    def settings_of(self, channel: str) -> ChannelSettings:
        return self._settings.channels.get(channel, ChannelSettings())

    def language_of(self, channel: str) -> Language:
        return self.settings_of(channel).language or self._settings.language

    def environment_called(self, word: str) -> str | None:
        known = self._settings.environment_names
        meant = (name for name in known if word.casefold() in words_for(name, self._environments))
        return next(meant, None)

    def usual_environment(self, hosting: list[str], channel: str = "") -> str:
        """The channel's, else the default one, unless only one other has the service."""
        default = self._settings.environment
        return self.settings_of(channel).environment or (
            hosting[0] if len(hosting) == 1 else default
        )

    def _routes_for(self, labels: dict[str, str]) -> Iterator[AlertRoute]:
        for route in self._settings.alerts.routes:
            if all(
                any(fnmatchcase(labels.get(label, ""), pattern) for pattern in patterns)
                for label, patterns in route.match.items()
            ):
                yield route
        if default := self._settings.alerts.default_channel:
            yield AlertRoute(channel=default)

    def _environment_of(self, alert: Incoming, channel: str) -> str:
        for label in self._settings.alerts.environment_labels:
            if word := alert.labels.get(label):
                return self.environment_called(word) or word
        catalogs = self._environments.catalogs
        hosting = [
            n for n, c in catalogs.items() if self.subject_of(alert, c).service in c.services
        ]
        return self.usual_environment(hosting, channel)


def about(alert: Incoming, subject: AlertSubject) -> Incoming:
    """An exporter's labels would tie unrelated alerts together, and mislead an investigation."""
    if alert.doubt == "query_failed":
        # The labels are the rule's, and tell of a service in which nothing was seen.
        source = Thing(kind="data source", name=alert.labels.get("datasource_uid", ""))
        labels = {x: value for x, value in alert.labels.items() if x.lower() in SEVERITY_LABELS}
        return alert.model_copy(update={"thing": source, "labels": labels})
    labels = {x: value for x, value in alert.labels.items() if x not in subject.exporter_labels}
    return alert.model_copy(
        update={"service": subject.service, "thing": subject.thing, "labels": labels}
    )


def check_routes(settings: Settings, platforms: Collection[str]) -> None:
    """Raises `ConfigError` for whatever would leave an alert with nowhere to go."""
    alerts = settings.alerts
    sender_table(alerts.senders)
    if (alerts.routes or alerts.default_channel) and not alerts.token:
        raise ConfigError(
            "Alerts are routed, but WATCHMATE_WEBHOOK_TOKEN (alerts.token) is not set. "
            "Set it to a long random string, and give the senders the same."
        )
    named = [(f"alerts.routes.{n}", route.channel) for n, route in enumerate(alerts.routes)]
    named.append(("alerts.default_channel", alerts.default_channel))
    named += [("alerts.watch_channels", channel) for channel in alerts.watch_channels]
    for where, channel in named:
        if channel:
            check_channel(where, channel, settings, platforms)
    for number, route in enumerate(alerts.routes):
        if name := route.environment:
            check_environment(f"alerts.routes.{number}.environment", name, route.channel, settings)
