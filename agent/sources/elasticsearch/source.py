"""Finds a service's documents in Elasticsearch or OpenSearch."""

import base64
from contextlib import suppress
from dataclasses import replace
from typing import Any

from agent.sources.common.hints import suggestion
from agent.sources.common.http import HttpApi, HttpError, with_header
from agent.sources.common.log_stores.source import LogStore, freshness_check
from agent.sources.common.pod_names import pod_pattern
from agent.sources.elasticsearch.fields import (
    IndexFields,
    Query,
    any_of,
    existing,
    none_of,
    read_fields,
)
from agent.sources.elasticsearch.searching import Searcher
from agent.sources.elasticsearch.selection import Documents, time_of_newest
from agent.sources.elasticsearch.settings import ElasticsearchSettings
from agent.sources.protocols import NeverSeen, SourceError, Subject
from agent.sources.source import Check, Surroundings, failed_check
from config.services import LogSettings

_FIELDS_SECONDS = 120
# A likelier field is passed over if it fell out of use this long before another.
_OUTDATED_MILLISECONDS = 3_600_000
_DAY_MILLISECONDS = 86_400_000


class Elasticsearch(LogStore):
    def __init__(self, settings: ElasticsearchSettings, around: Surroundings) -> None:
        product = "OpenSearch" if settings.type == "opensearch" else "Elasticsearch"
        api = HttpApi(product, _with_api_key(settings), around.redactor)
        super().__init__(api, settings.page_size, around)
        self._settings = settings

    async def survey(self) -> None:
        await self._everything_in(self._settings.index)

    async def locate(self, subject: Subject, settings: LogSettings | None) -> Documents:
        own_index = settings.index if settings else None
        everything = await self._everything_in(own_index or self._settings.index)
        fields = everything.fields
        if settings and settings.match:
            return await self._matching(everything, settings.match)
        options = [
            _narrowed(everything, way, *_in_namespace(fields, subject))
            for way in _ways_to_find(subject, fields)
        ]
        responses = await everything.searcher.search([o.newest(self._now()) for o in options])
        times = [time_of_newest(response) or 0 for response in responses]
        for option, time in zip(options, times, strict=True):
            if time and time >= max(times) - _OUTDATED_MILLISECONDS:
                return option
        if own_index and (not options or any(name in own_index for name in subject.names)):
            return everything
        if not options:
            raise NeverSeen(
                f"no field of {fields.index} is known to name the service; "
                "set service_field, or the service's logs.match or logs.index"
            )
        where = f" in namespace {subject.namespace}" if _in_namespace(fields, subject) else ""
        hint = suggestion(subject.name, await self._values(everything, *fields.roles["service"]))
        raise NeverSeen(f"{fields.index} has no logs of {subject.name}{where}{hint}")

    async def check(self) -> list[Check]:
        name = f"{self.name}: index {self._settings.index}"
        try:
            everything = await self._everything_in(self._settings.index)
            last = await everything.last(self._now())
        except SourceError as error:
            failed = failed_check(name, error)
            fix = "Check the credentials, which need read and view_index_metadata on the indices."
            is_refused = isinstance(error, HttpError) and error.status in (401, 403)
            usual = "Set index to where the logs are, and time_field or message_field if asked."
            return [replace(failed, fix=fix if is_refused else failed.fix or usual)]
        fields = everything.fields
        roles = ("time", "message", "level", "service", "namespace", "pod")
        found = "; ".join(f"{role}: {', '.join(fields.roles[role]) or 'none'}" for role in roles)
        checks = [
            Check(name, "ok", found),
            freshness_check(self.name, last and last / 1000, self.around.clock.now()),
        ]
        naming = [*fields.roles["service"], *fields.roles["pod"]]
        if not any(map(fields.whole_value, naming)):
            detail = "no keyword field names the service, so services may be missed"
            fix = "Set service_field to a keyword field, or give each service logs.index."
            checks.append(Check(f"{self.name}: services", "warning", detail, fix))
        return checks

    async def _everything_in(self, index: str) -> Documents:
        index = ",".join(part.strip() for part in index.split(","))
        return await self.remembered(index, lambda: self._read_index(index), _FIELDS_SECONDS)

    async def _read_index(self, index: str) -> Documents:
        searcher = Searcher(self.api, index, self._settings.timeout_seconds)
        try:
            caps = await self.api.read(
                "GET", f"{searcher.path}/_field_caps", params={"fields": "*"}
            )
        except HttpError as error:
            if "index_not_found_exception" not in error.body:
                raise
            caps = {"fields": {}}
        if not isinstance(caps, dict) or "fields" not in caps:
            raise SourceError(f"{self.api.label} did not answer as Elasticsearch does")
        if not caps["fields"]:
            hint = suggestion(index, await self._index_names())
            raise SourceError(f"no index matches {index} in {self.api.label}{hint}")
        fields = read_fields(index, caps["fields"], self._settings)
        # Metrics and spans may share the indices, and name the same services.
        roles = fields.roles
        is_log = any_of(existing([*roles["message"], *roles["body"], *roles["status"]]))
        return Documents(searcher, fields, (is_log,))

    async def _matching(self, everything: Documents, match: dict[str, str]) -> Documents:
        fields = everything.fields
        for field in match:
            fields.require(field, "logs.match")
        documents = _narrowed(everything, *(fields.equals(*pair) for pair in match.items()))
        if await documents.last(self._now()):
            return documents
        for field, value in match.items():
            if not await _narrowed(everything, fields.equals(field, value)).last(self._now()):
                hint = suggestion(value, await self._values(everything, field))
                raise NeverSeen(f"{fields.index} has no logs where {field} is {value}{hint}")
        raise NeverSeen(f"{fields.index} has no logs that match all of {', '.join(match)}")

    async def _values(self, everything: Documents, *names: str) -> list[str]:
        """Those of the last day. They only improve a message, so a failure gives none."""
        fields = everything.fields
        whole = filter(None, map(fields.whole_value, names))
        aggs = {str(n): {"terms": {"field": field, "size": 500}} for n, field in enumerate(whole)}
        recent = {"gte": self._now() - 2 * _DAY_MILLISECONDS, "format": "epoch_millis"}
        body = {"size": 0, "query": {"range": {fields.time: recent}}, "aggs": aggs}

        async def ask() -> list[str]:
            with suppress(SourceError):
                [response] = await everything.searcher.search([body])
                found = response.get("aggregations", {}).values()
                return [str(bucket["key"]) for terms in found for bucket in terms["buckets"]]
            return []

        return await self.remembered((fields.index, names), ask)

    async def _index_names(self) -> list[str]:
        with suppress(SourceError):
            found: dict[str, Any] = await self.api.read("GET", "/_resolve/index/*")
            names = [each["name"] for kind in found.values() for each in kind]
            return [name for name in names if not name.startswith(".")]
        return []

    def _now(self) -> int:
        """With room for a shipper whose clock or zone runs ahead."""
        return int(self.around.clock.now() * 1000) + _DAY_MILLISECONDS


def _ways_to_find(subject: Subject, fields: IndexFields) -> list[Query]:
    """Likeliest first. Pod names come first, since several workloads may share a label."""
    ways = []
    if (pods := pod_pattern(subject)) and fields.roles["pod"]:
        ways.append(
            any_of([fields.matches(field, "regexp", pods) for field in fields.roles["pod"]])
        )
    named_by = fields.roles["service"]
    named_by = list(filter(fields.whole_value, named_by)) or named_by
    if named_by:
        ways += [any_of([fields.equals(f, name) for f in named_by]) for name in subject.names]
    return ways


def _in_namespace(fields: IndexFields, subject: Subject) -> list[Query]:
    names = fields.roles["namespace"]
    if not (subject.namespace and names):
        return []
    there = [fields.equals(field, subject.namespace) for field in names]
    return [any_of([*there, none_of(existing(names))])]


def _narrowed(documents: Documents, *filters: Query) -> Documents:
    return replace(documents, filters=(*documents.filters, *filters))


def _with_api_key(settings: ElasticsearchSettings) -> ElasticsearchSettings:
    """Takes the key as Kibana shows it: encoded, or as id:key."""
    if settings.api_key is None:
        return settings
    key = settings.api_key.get_secret_value().strip().removeprefix("ApiKey ")
    encoded = base64.b64encode(key.encode()).decode() if ":" in key else key
    return with_header(settings, "Authorization", f"ApiKey {encoded}")
