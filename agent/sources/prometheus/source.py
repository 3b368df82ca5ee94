"""Prometheus as a source: signals for each service, the call graph, and free queries."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial

from agent.sources.prometheus.api import PrometheusApi
from agent.sources.prometheus.choosing import SplittableMetrics
from agent.sources.prometheus.discovery import SeriesDiscoverer
from agent.sources.prometheus.doctor import check_server
from agent.sources.prometheus.links import graph_link, overview_query
from agent.sources.prometheus.metrics import ServiceMetrics, for_service
from agent.sources.prometheus.nodes import NodeExporters, NodeMetrics
from agent.sources.prometheus.offer import Offer, offer_of
from agent.sources.prometheus.overview import RequestOverview
from agent.sources.prometheus.promql import Labels
from agent.sources.prometheus.queries import Queries
from agent.sources.prometheus.settings import PrometheusSettings
from agent.sources.prometheus.skipped import check_skipped
from agent.sources.prometheus.survey import LabelSurvey, take_survey
from agent.sources.prometheus.tools.exploring import MetricQueries
from agent.sources.protocols import Metrics, Signal, SourceError, Subject
from agent.sources.source import Check, Discovery, Source, Surroundings
from agent.tools.overview import RequestSurvey
from config.services import MetricSettings


class Prometheus(Source):
    def __init__(self, settings: PrometheusSettings, around: Surroundings) -> None:
        super().__init__(around)
        self._settings = settings
        self._api = PrometheusApi(settings, around.redactor)
        self._graph_url = settings.graph_url or self._api.url
        self._discoverer = SeriesDiscoverer(self._api, around)
        self._survey: LabelSurvey | None = None
        self._offer = Offer()
        self._known: list[Subject] = []
        # Each service's `match`, so that its series are not discovered as another service.
        self._matches: dict[str, Labels] = {}

    async def discover(self, known: Sequence[Subject]) -> Discovery:
        try:
            survey = await take_survey(self._api, self.around.clock.now(), self._survey)
        except SourceError:
            self._survey = None  # An old one no longer shows that a service is missing.
            self._offer = Offer()
            raise
        self._survey = survey
        discovery = await self._discoverer.discover(survey, known, self._matches)
        self._known = [*known, *(each.subject for each in discovery.services)]
        self._offer = await asyncio.to_thread(offer_of, survey, self._known)
        return discovery

    def metrics(self, subject: Subject, settings: MetricSettings | None) -> Signal[Metrics] | None:
        is_absent = self._survey is not None and not self._survey.may_have(subject)
        if settings is None and is_absent and not self._settings.queries:
            return None
        match, queries = (settings.match, settings.queries) if settings else ({}, {})
        if match:
            self._matches[subject.name] = match
        reader = SplittableMetrics(self._api, self._settings, subject, match, queries, self._offer)
        link = (settings and settings.link) or partial(self._link, reader)
        return Signal(reader, f"Prometheus {self.name}", link)

    def shared_capabilities(self) -> Mapping[type, object]:
        has_nodes = any(each.picked_by == "host" for each in self._offer.conventions)
        return {
            NodeMetrics: NodeExporters(self._api, self._settings) if has_nodes else None,
            MetricQueries: Queries(self._api, self._graph_url, self._matches),
            RequestSurvey: RequestOverview(self._api, lambda: self._survey, self._matches),
        }

    async def check(self) -> list[Check]:
        now = self.around.clock.now()
        checks = await check_server(self._api, self._settings, now)
        if self._survey and all(check.state != "failed" for check in checks):
            checks += await check_skipped(
                self._api, self._survey, self._offer, self._known, self._matches, now
            )
        return checks

    async def close(self) -> None:
        await self._api.close()

    def _link(self, reader: ServiceMetrics) -> str:
        subject, scope = reader.subject, self._api.scope
        if reader.queries:
            query = for_service(next(iter(reader.queries.values())), subject, scope, 300)
        else:
            query = overview_query(subject, reader.match, scope, self._survey)
        return graph_link(self._graph_url, query)
