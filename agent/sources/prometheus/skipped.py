"""What a server has that no service is given, and the services that it shows no requests of."""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from agent.sources.common.hints import some_of
from agent.sources.common.monitoring import is_monitoring
from agent.sources.prometheus.api import PrometheusApi
from agent.sources.prometheus.bounds import metrics_in
from agent.sources.prometheus.conventions import PickedBy
from agent.sources.prometheus.locating import candidates
from agent.sources.prometheus.offer import Offer
from agent.sources.prometheus.promql import Labels, Selector, braced, one_of
from agent.sources.prometheus.survey import LabelSurvey
from agent.sources.protocols import SourceError, Subject
from agent.sources.source import Check

_MOST_ROWS = 20_000
# The first words of what runtimes, the cluster and monitoring say of themselves.
_OF_NO_APPLICATION = re.compile(
    "alertmanager|ALERTS|apiserver|container|etcd|go|grafana|jvm|kube|kubelet|machine|net|node"
    "|process|prober|prometheus|promhttp|python|rest|scheduler|scrape|target|up|workqueue"
)

_Ways = Mapping[PickedBy, list[Selector]]


async def check_skipped(
    api: PrometheusApi,
    survey: LabelSurvey,
    offer: Offer,
    known: Sequence[Subject],
    matches: Mapping[str, Labels],
    now: float,
) -> list[Check]:
    ways = {each.name: candidates(each, matches.get(each.name, {})) for each in known}
    for name, jobs in offer.jobs.items():
        ways[name]["own"] = [*ways[name]["own"], *jobs]
    labels = {m.label for its in ways.values() for some in its.values() for x in some for m in x}
    kept = ", ".join(sorted({"__name__", "job"} | (labels & survey.labels)))
    telling = [x.metric for x in offer.conventions if x.requests or x.picked_by == "exporter"]
    series = braced(one_of("__name__", ["up", *telling]), *api.scope)
    try:
        rows = await api.label_sets(f"topk({_MOST_ROWS}, count by ({kept}) ({series}))", now)
    except SourceError as error:
        return [Check("skipped targets", "warning", f"could not be listed: {error}")]
    checks = _unread_metrics(survey, offer)
    if len(rows) < _MOST_ROWS:
        checks += await asyncio.to_thread(_unmatched, rows, offer, known, ways)
    else:
        detail = "too many series to tell which belong to no service"
        checks.append(Check("skipped targets", "warning", detail, "Narrow the source with labels."))
    if offer.stray_groups:
        detail = f"consumer groups of no known service: {some_of(offer.stray_groups)}"
        fix = "Their lag is told of the broker. Add it under the consumer's metrics.queries."
        checks.append(Check("skipped groups", "warning", detail, fix))
    return checks


def _unread_metrics(survey: LabelSurvey, offer: Offer) -> list[Check]:
    queries = (query for each in offer.conventions for query in each.queries(()).values())
    read = {name.partition("_")[0] for query in queries for name in metrics_in(query)}
    stems = Counter(name.partition("_")[0] for name in survey.metrics if ":" not in name)
    unread = [
        f"{stem}_* ({count})"
        for stem, count in sorted(stems.items(), key=lambda each: (-each[1], each[0]))
        if stem not in read and not _OF_NO_APPLICATION.fullmatch(stem)
    ]
    detail = f"metrics of no known convention, which only queries read: {some_of(unread)}"
    return [Check("skipped metrics", "ok", detail)] if unread else []


def _unmatched(
    rows: list[Labels], offer: Offer, known: Sequence[Subject], ways: Mapping[str, _Ways]
) -> list[Check]:
    kinds: dict[str, set[PickedBy]] = {"up": {"own", "exporter", "probe"}}
    for each in offer.conventions:
        if each.requests or each.picked_by == "exporter":
            kinds.setdefault(each.metric, set()).add(each.picked_by)
    claimed, measured = set(), set()
    texts = ["\n".join(row.values()).lower() for row in rows]
    for subject in known:
        # A selector names the service, unless it is the operator's own.
        words = [name.lower()[:40] for name in subject.names]
        words += [m.value.lower() for m in ways[subject.name]["own"][0] if not m.is_pattern][:1]
        for row, text in zip(rows, texts, strict=True):
            if any(word in text for word in words) and any(
                all(matcher.accepts(row) for matcher in selector)
                for kind in kinds[row["__name__"]]
                for selector in ways[subject.name][kind]
            ):
                claimed.add(row.get("job"))
                if row["__name__"] != "up":
                    measured.add(subject.name)
    jobs = {row.get("job", "") for row in rows} - claimed - {""}
    strays = sorted(job for job in jobs if not is_monitoring(job.rpartition("/")[2]))
    blind = [x.name for x in known if x.name not in measured and not (x.is_batch or x.is_system)]
    checks = []
    if strays:
        fix = "If one is a service's, set that service's metrics.match."
        detail = f"jobs of no known service: {some_of(strays)}"
        checks.append(Check("skipped targets", "warning", detail, fix))
    if blind:
        fix = "Their errors and latency show only in logs. Set metrics.match or metrics.queries."
        detail = f"no metric of requests for {some_of(sorted(blind))}"
        checks.append(Check("skipped services", "warning", detail, fix))
    return checks
