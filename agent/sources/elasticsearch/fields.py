"""Which fields of an index hold what, by the names that the usual shippers give them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from agent.sources.common.hints import suggestion
from agent.sources.elasticsearch.settings import ElasticsearchSettings
from agent.sources.protocols import SourceError

Query = dict[str, Any]

# Elasticsearch's own mapping for OpenTelemetry gives many fields a second, shorter name. A search
# can use that, but a document holds only the long one, so both are listed.
_USUAL = {
    "time": "@timestamp timestamp time ts observedTimestamp",
    "message": "message log msg body.text body_text body Body MESSAGE short_message",
    # A message that is an object.
    "body": "body.structured body.flattened body_structured body_flattened",
    "severity": "severity_number severity.number severityNumber SeverityNumber",
    "trace": "trace.id trace_id traceId TraceId",
    "level": "log.level level severity_text severity.text severityText SeverityText severity "
    "levelname loglevel log_level log_processed.level",
    "service": "kubernetes.deployment.name kubernetes.statefulset.name kubernetes.daemonset.name "
    "service.name resource.attributes.service.name resource.service.name Resource.service.name "
    "resource.attributes.service@name serviceName service service_name app application app_name "
    "appname fields.service fields.app kubernetes.labels.app_kubernetes_io/name "
    "kubernetes.labels.app.kubernetes.io/name kubernetes.labels.app kubernetes.container.name "
    "kubernetes.container_name container.name container_name systemd.unit SYSTEMD_UNIT",
    "namespace": "kubernetes.namespace kubernetes.namespace_name k8s.namespace.name namespace "
    "resource.attributes.k8s.namespace.name resource.k8s.namespace.name "
    "Resource.k8s.namespace.name resource.attributes.k8s@namespace@name",
    "pod": "kubernetes.pod.name kubernetes.pod_name k8s.pod.name pod pod_name "
    "resource.attributes.k8s.pod.name resource.k8s.pod.name Resource.k8s.pod.name "
    "resource.attributes.k8s@pod@name",
    "writer": "kubernetes.container.name kubernetes.container_name container.id host.name "
    "resource.attributes.host.name hostname host log.file.path stream",
    "error": "error.stack_trace stack_trace exception.stacktrace attributes.exception.stacktrace "
    "error.message exception.message attributes.exception.message exception exc_info error err",
    "error_type": "error.type exception.type attributes.exception.type",
    "status": "http.response.status_code attributes.http.response.status_code status status_code "
    "response",
    "method": "http.request.method attributes.http.request.method method request_method verb",
    "path": "url.path attributes.url.path url.original path request_uri uri request",
}
_DATES = {"date", "date_nanos"}
_TEXTS = {"text", "match_only_text", "pattern_text"}
_KEYWORDS = {"keyword", "constant_keyword", "wildcard"}
_NUMBERS = {"long", "integer", "short", "byte"}
CJK = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{CJK}]"
# How the usual analyzers cut text into terms: keyword, whitespace, pattern, simple and standard.
_TERMS = (
    *(r".+", r"\S+", r"\w+", r"[^\W\d_]+"),
    rf"[{CJK}]|(?:[^\W{CJK}]|(?<={_LETTER})[.:'](?={_LETTER})|(?<=\d)[.,;'](?=\d))+",
)


@dataclass(frozen=True)
class IndexFields:
    index: str
    # The answer of _field_caps: for each field, its types, and where it has each if they differ.
    types: Mapping[str, Mapping[str, Any]]
    # The fields that are there for each role, likeliest first.
    roles: Mapping[str, Sequence[str]]

    @property
    def time(self) -> str:
        return self.roles["time"][0]

    def require(self, field: str, setting: str) -> None:
        if field not in self.types:
            hint = suggestion(field, (name for name in self.types if not name.endswith(".keyword")))
            raise SourceError(f"{self.index} has no field {field}, which {setting} names{hint}")

    def whole_value(self, field: str) -> str | None:
        """The field that holds this one's value in one piece, not as words."""
        if f"{field}.keyword" in self.types:
            return f"{field}.keyword"
        return field if self.types[field].keys() & _KEYWORDS else None

    def is_words(self, field: str) -> bool:
        return bool(self.types[field].keys() & _TEXTS)

    def is_string(self, field: str) -> bool:
        return self.types[field].keys() <= _TEXTS | _KEYWORDS

    def is_number(self, field: str) -> bool:
        return self.types[field].keys() <= _NUMBERS

    def equals(self, field: str, value: str) -> Query:
        if self.whole_value(field) or not self.is_string(field):
            return self.includes(field, value)
        return all_of([self.includes(field, value), none_of(_other_terms(field, value))])

    def includes(self, field: str, value: str) -> Query:
        """In a field that is only text, a longer value matches too."""
        if self.whole_value(field) is None:
            # Lenient, since a word is no error in a field of numbers: it just matches nothing.
            phrase = {"query": value, "type": "phrase", "fields": [field], "lenient": True}
            return {"multi_match": phrase}
        return self.matches(field, "term", value)

    def matches(self, field: str, how: str, value: str) -> Query:
        """On whole values alone: as words, "orders" would be found in "orders-db"."""
        options: list[Query] = []
        if f"{field}.keyword" in self.types:
            options.append({how: {f"{field}.keyword": value}})
        for kind in self.types[field].keys() & _KEYWORDS:
            indices = self.types[field][kind].get("indices")
            only_there = [{"terms": {"_index": indices}}] if indices else []
            options.append({"bool": {"filter": [{how: {field: value}}, *only_there]}})
        return any_of(options)


def _other_terms(field: str, value: str) -> list[Query]:
    """Find any term that is not of this value, as the "db" that tells orders-db from orders."""
    own = {term for cut in _TERMS for term in re.findall(cut, value.lower())}
    edges = [None, *sorted({*own, *value.split(), value}), None]
    gaps = ({"gt": low, "lt": high} for low, high in pairwise(edges))
    return [{"range": {field: {k: edge for k, edge in gap.items() if edge}}} for gap in gaps]


def any_of(queries: Sequence[Query]) -> Query:
    if not queries:
        return {"match_none": {}}
    return {"bool": {"should": list(queries), "minimum_should_match": 1}}


def none_of(queries: Sequence[Query]) -> Query:
    return {"bool": {"must_not": list(queries)}}


def all_of(queries: Sequence[Query]) -> Query:
    return {"bool": {"filter": list(queries)}}


def existing(fields: Sequence[str]) -> list[Query]:
    return [{"exists": {"field": field}} for field in fields]


def read_fields(
    index: str, caps: Mapping[str, Any], settings: ElasticsearchSettings
) -> IndexFields:
    types = {
        name: leaves
        for name, kinds in caps.items()
        if not name.startswith("_") or name.isupper()
        if (leaves := {k: about for k, about in kinds.items() if k not in ("object", "nested")})
    }
    roles = {role: [n for n in names.split() if n in types] for role, names in _USUAL.items()}
    fields = IndexFields(index, types, roles)
    dates = sorted(name for name, kinds in types.items() if kinds.keys() & _DATES)
    roles["time"] = [name for name in roles["time"] if name in dates] or dates[: len(dates) == 1]
    chosen = {
        "time": [settings.time_field] if settings.time_field else [],
        "message": settings.message_field,
        "level": settings.level_field,
        "service": settings.service_field,
        "namespace": settings.namespace_field,
        "pod": settings.pod_field,
    }
    for role, names in chosen.items():
        for name in names:
            fields.require(name, f"{role}_field")
        roles[role] = [name.removesuffix(".keyword") for name in names] or roles[role]
    if not roles["time"] or fields.time not in dates:
        options = f" to one of {', '.join(dates[:8])}" if dates else ", and map it as a date"
        raise SourceError(
            f"cannot tell which date field of {index} is the time; set time_field{options}"
        )
    if not (roles["message"] or roles["body"] or roles["status"]):
        hint = suggestion("message", filter(fields.is_words, types))
        raise SourceError(
            f"cannot tell which field of {index} is the message; set message_field{hint}"
        )
    return fields
