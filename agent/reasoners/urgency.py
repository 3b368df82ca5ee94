"""Which alerts are firing, and how grave they say that an incident is."""

import re
from collections.abc import Mapping

from agent.analysis.alert import Alert
from agent.analysis.digests import Observation
from agent.analysis.ranking.suspects import Ranking
from agent.analysis.severity import CRITICAL, rank_of
from agent.reasoners.base import Briefing

_CRITICAL = re.compile(
    r"(?ai)\b(critical|emergency|disaster|outage|p[01]|sev[- ]?[01])\b|严重|紧急|宕机"
)


def firing(observations: Mapping[str, Observation], ranking: Ranking) -> list[Alert]:
    """Those of the suspects first."""
    services = dict.fromkeys([*(suspect.service for suspect in ranking.suspects), *observations])
    seen = (observations[name] for name in services if name in observations)
    return [alert for each in seen for alert in each.alerts or [] if not alert.muted]


def is_critical(briefing: Briefing) -> bool:
    alerts = firing(briefing.observations, briefing.ranking)
    is_graded_so = any(rank_of(alert.severity) >= CRITICAL for alert in alerts)
    return is_graded_so or bool(_CRITICAL.search(briefing.request.question))
