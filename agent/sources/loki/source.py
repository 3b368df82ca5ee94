"""Finds a service's streams in Grafana Loki."""

import re
from dataclasses import replace

from agent.sources.common.hints import suggestion
from agent.sources.common.http import HttpApi, HttpError, with_header
from agent.sources.common.log_stores.source import LogStore
from agent.sources.common.pod_names import pod_pattern
from agent.sources.loki.logql import (
    LOOKBACK_MILLISECONDS,
    Streams,
    ask_loki,
    nanoseconds,
    quoted,
)
from agent.sources.loki.settings import LokiSettings
from agent.sources.protocols import NeverSeen, SourceError, Subject
from agent.sources.source import Check, Surroundings, failed_check
from config.services import LogSettings

_USUAL = {
    "service": "k8s_deployment_name k8s_statefulset_name k8s_daemonset_name service service_name "
    "app app_kubernetes_io_name application container container_name compose_service job unit",
    "namespace": "namespace k8s_namespace_name kubernetes_namespace_name namespace_name",
    "pod": "pod k8s_pod_name kubernetes_pod_name pod_name",
    # Not detected_level, which Loki only guesses from the line.
    "level": "level severity_text severity log_level",
}
_LABELS_SECONDS = 120
_LATELY = f"in the last {LOOKBACK_MILLISECONDS // 3_600_000} hours"


class Loki(LogStore):
    takes_future_records = False

    def __init__(self, settings: LokiSettings, around: Surroundings) -> None:
        settings = with_header(settings, "X-Scope-OrgID", settings.tenant)
        super().__init__(HttpApi("Loki", settings, around.redactor), settings.page_size, around)
        self._chosen = {
            "service": settings.service_label,
            "namespace": settings.namespace_label,
            "pod": settings.pod_label,
            "level": settings.level_label,
        }

    async def survey(self) -> None:
        await self._roles()

    async def locate(self, subject: Subject, settings: LogSettings | None) -> Streams:
        if settings and settings.index:
            raise SourceError("Loki has no indices; pick the streams with logs.match")
        if settings and settings.match:
            return await self._matching(settings.match)
        roles = await self._roles()
        scopes = [""]
        if subject.namespace and roles["namespace"]:
            scopes = [
                f"{label}={quoted(subject.namespace)}"
                for label in roles["namespace"]
                if subject.namespace in await self._values(label)
            ]
        for scope in scopes:
            if matcher := await self._matcher(subject, roles, scope):
                return self._streams([scope, matcher])
        if not roles["service"]:
            raise NeverSeen(
                f"no label in {self.api.label} is known to name the service; set service_label "
                f"or the service's logs.match{suggestion('', await self._labels())}"
            )
        names = [value for label in roles["service"] for value in await self._values(label)]
        where = f" in namespace {subject.namespace}" if scopes != [""] else ""
        hint = "" if subject.name in names else suggestion(subject.name, names)
        raise NeverSeen(f"{self.api.label} has no logs of {subject.name}{where} {_LATELY}{hint}")

    async def check(self) -> list[Check]:
        name = f"{self.name}: labels"
        try:
            roles = await self._roles()
            found = "; ".join(f"{role}: {', '.join(roles[role]) or 'none'}" for role in roles)
            checks = [Check(name, "ok", found)]
            if not (roles["service"] or roles["pod"]):
                fix = "Set service_label, or give each service logs.match."
                checks = [Check(name, "warning", "no label is known to name the service", fix)]
            name = f"{self.name}: queries"
            # Reading lines is another permission than listing labels.
            label = (roles["service"] or await self._labels())[0]
            values = (await self._values(label))[:1]
            await self._streams([f"{label}={quoted(v)}" for v in values]).last(self._now())
        except SourceError as error:
            failed = failed_check(name, error)
            lacks_tenant = isinstance(error, HttpError) and "no org id" in error.body
            fix = failed.fix or "Check tenant, the label settings and the log shipper."
            return [replace(failed, fix="Set tenant." if lacks_tenant else fix)]
        return [*checks, Check(name, "ok", "lines can be read")]

    async def _matcher(self, subject: Subject, roles: dict[str, list[str]], scope: str) -> str:
        """Pod names come first, since several workloads may share a label."""
        if pods := pod_pattern(subject):
            for label in roles["pod"]:
                if any(map(re.compile(pods).fullmatch, await self._values(label, scope))):
                    return f"{label}=~{quoted(pods)}"
        for name in subject.names:
            for label in roles["service"]:
                values = await self._values(label, scope)
                for value in (name, f"{subject.namespace}/{name}", f"{name}.service"):
                    if value in values:
                        return f"{label}={quoted(value)}"
        return ""

    async def _matching(self, match: dict[str, str]) -> Streams:
        for label, value in match.items():
            await self._require(label, "logs.match")
            if value not in (values := await self._values(label)):
                missing = f"has no logs where {label} is {value} {_LATELY}"
                raise NeverSeen(f"{self.api.label} {missing}{suggestion(value, values)}")
        streams = self._streams([f"{label}={quoted(value)}" for label, value in match.items()])
        if len(match) > 1 and await streams.last(self._now()) is None:
            raise NeverSeen(f"{self.api.label} has no logs that match all of {', '.join(match)}")
        return streams

    def _streams(self, matchers: list[str]) -> Streams:
        selector = "{" + ", ".join(filter(None, matchers)) + "}"
        return Streams(self.api, selector, self._names("level"), self._names("pod"))

    def _names(self, role: str) -> list[str]:
        return self._chosen[role] or _USUAL[role].split()

    async def _roles(self) -> dict[str, list[str]]:
        """The labels that are there for each role. The level may be metadata, which is unlisted."""
        labels, roles = await self._labels(), {}
        for role in ("service", "namespace", "pod"):
            for label in self._chosen[role]:
                await self._require(label, f"{role}_label")
            roles[role] = [label for label in self._names(role) if label in labels]
        return roles

    async def _require(self, label: str, setting: str) -> None:
        if label not in (labels := await self._labels()):
            hint = suggestion(label, labels)
            raise SourceError(f"{self.api.label} has no label {label}, which {setting} names{hint}")

    async def _labels(self) -> list[str]:
        labels = [name for name in await self._listed("labels") if not name.startswith("__")]
        if not labels:
            raise SourceError(f"{self.api.label} has no logs at all {_LATELY}; check the tenant")
        return labels

    async def _values(self, label: str, scope: str = "") -> list[str]:
        return await self._listed(f"label/{label}/values", scope)

    async def _listed(self, path: str, scope: str = "") -> list[str]:
        async def ask() -> list[str]:
            within = {"query": f"{{{scope}}}"} if scope else {}
            span = nanoseconds(self._now() - LOOKBACK_MILLISECONDS, self._now())
            return list(await ask_loki(self.api, path, **span, **within))

        return await self.remembered((path, scope), ask, _LABELS_SECONDS)

    def _now(self) -> int:
        return int(self.around.clock.now() * 1000)
