"""What `watchmate doctor` says of a Prometheus."""

from agent.sources.prometheus.api import EvaluationGrid, PrometheusApi
from agent.sources.prometheus.calls import CALL_METRICS
from agent.sources.prometheus.metrics import for_service
from agent.sources.prometheus.promql import braced
from agent.sources.prometheus.settings import PrometheusSettings
from agent.sources.prometheus.survey import LabelSurvey, take_survey
from agent.sources.protocols import SourceError, Subject
from agent.sources.source import Check, failed_check

_MOST_JOBS_NAMED = 8


async def check_server(api: PrometheusApi, settings: PrometheusSettings, now: float) -> list[Check]:
    try:
        await api.label_sets("vector(1)", now)
    except SourceError as error:
        return [failed_check("connection", error)]
    version = await api.version()
    checks = [Check("connection", "ok", f"{api.label}, version {version or 'unknown'}")]
    try:
        survey = await take_survey(api, now)
        checks += [_conventions(api, survey), _call_graph(survey), await _targets(api, now)]
    except SourceError as error:
        checks.append(failed_check("series", error))
    for name, template in settings.queries.items():
        try:
            query = for_service(template, Subject("example"), api.scope, 60)
            await api.rows(query, EvaluationGrid.over(now, now, 1))
        except SourceError as error:
            checks.append(Check(f"query {name}", "failed", str(error), f"Correct queries.{name}."))
    return checks


def _conventions(api: PrometheusApi, survey: LabelSurvey) -> Check:
    if not survey.metrics:
        within = f" with {braced(*api.scope)}" if api.scope else ""
        fix = "Check labels, the tenant in headers, and that the server scrapes something."
        return Check("conventions", "failed", f"no series{within} in the last day", fix)
    found = ", ".join(dict.fromkeys(each.name.partition(" (")[0] for each in survey.conventions))
    if any(each.requests for each in survey.conventions):
        return Check("conventions", "ok", found)
    detail = f"no known metric of requests, so no errors or latency; found: {found or 'nothing'}"
    return Check("conventions", "warning", detail, "Write queries for your own metrics.")


def _call_graph(survey: LabelSurvey) -> Check:
    if found := [each.metric for each in CALL_METRICS if each.metric in survey.metrics]:
        return Check("call graph", "ok", f"from {', '.join(found)}")
    fix = "Set depends_on for each service."
    return Check("call graph", "warning", "no Istio or service-graph metrics", fix)


async def _targets(api: PrometheusApi, now: float) -> Check:
    up = "up" + braced(*api.scope)
    rows = await api.rows(
        f"count by (job) ({up} == 0) or count({up})", EvaluationGrid.over(now, now, 1)
    )
    counts = {row.metric.get("job"): int(row.values[-1][1]) for row in rows if row.values}
    total = counts.pop(None, 0)
    if not total:
        fix = "Unless all metrics are pushed, check the server's scrape configuration."
        return Check("targets", "warning", "nothing was scraped in the last five minutes", fix)
    if not counts:
        return Check("targets", "ok", f"{total} up")
    jobs = ", ".join(sorted(map(str, counts))[:_MOST_JOBS_NAMED])
    detail = f"{sum(counts.values())} of {total} down, in the jobs {jobs}"
    return Check("targets", "warning", detail, "The server's Targets page gives the reasons.")
