"""A new kind of evidence reaches the ranking through an observation's readings."""

from dataclasses import replace

import pytest
from pydantic import ValidationError

from agent.analysis.digests import Observation
from agent.analysis.ranking.ranker import rank
from agent.analysis.readings import Feature, ToolReading
from agent.analysis.weights import WEIGHTS
from memory.phrases import verbatim
from tests.support.digests import FAILING, NOW, metrics

REASON = verbatim("most of each trace is spent in it")
WELL, FAILS = Observation(metrics=metrics()), Observation(metrics=metrics(**FAILING))


def traced(value=None, symptom=None, calls=(), kind="traces"):
    features = [Feature(name=kind, value=value, reason=REASON, symptom=symptom)] if value else []
    return Observation(readings={kind: ToolReading(features=features, calls=calls)})


def ranked(calls=(), weights=WEIGHTS, **seen):
    return rank(seen, calls, now=NOW, weights=weights)


def test_a_feature_settles_a_tie_with_its_reason_and_enters_the_fingerprint():
    assert ranked(cart=FAILS, orders=FAILS).status == "inconclusive"
    result = ranked(cart=FAILS, orders=FAILS.updated_by(traced(8)))
    assert (result.status, result.suspects[0].service) == ("diagnosed", "orders")
    assert result.suspects[0].evidence_for[0] == REASON
    assert result.fingerprint["orders|sign|traces"] == 8


@pytest.mark.parametrize("value", [-1, -1e300])
def test_a_negative_feature_speaks_against(value):
    seen = {"cart": FAILS.updated_by(traced(value)), "orders": FAILS}
    orders, cart = rank(seen, [], now=NOW, alerted=True).suspects
    assert orders.service == "orders" and 0 <= cart.confidence < orders.confidence
    assert REASON in cart.evidence_against and REASON not in cart.evidence_for


def test_only_a_feature_above_the_noise_rules_out_health():
    assert ranked(web=WELL.updated_by(traced(0.1))).status == "healthy"
    assert ranked(web=WELL.updated_by(traced(1))).status == "inconclusive"


def test_a_readings_calls_join_the_call_graph():
    first = ranked(web=FAILS.updated_by(traced(calls=[("web", "zoo")])), zoo=FAILS).suspects[0]
    assert (first.service, first.victims) == ("zoo", ["web"])


def test_symptoms_are_handed_down_with_no_other_evidence():
    result = ranked(web=traced(4, "failing", [("web", "zoo")]), zoo=traced(3, "failing"))
    first = result.suspects[0]
    assert (result.status, first.service, first.cause) == ("diagnosed", "zoo", "errors")
    assert REASON in first.evidence_for


def test_readings_of_different_kinds_merge_and_a_later_one_replaces_its_own_kind():
    seen = traced(2).updated_by(WELL).updated_by(traced(1, kind="profiles"))
    assert [each.name for each in seen.features] == ["traces", "profiles"]
    seen = seen.updated_by(traced())
    assert [each.name for each in seen.features] == ["profiles"] and seen.metrics == WELL.metrics
    assert Observation.model_validate_json(seen.model_dump_json(exclude_defaults=True)) == seen


def test_a_feature_must_be_a_number():
    with pytest.raises(ValidationError):
        traced(float("nan"))


def test_the_weights_that_are_passed_in_decide():
    seen = {"cart": FAILS, "orders": FAILS.updated_by(traced(8))}
    assert ranked(weights=replace(WEIGHTS, feature=0), **seen) == ranked(cart=FAILS, orders=FAILS)


def test_a_readings_name_does_not_make_its_service_a_node():
    result = ranked(web=FAILS.updated_by(traced(8, kind="nodejs_event_loop")))
    assert (result.status, result.suspects[0].service) == ("diagnosed", "web")


def test_only_a_symptom_follows_from_another_service():
    sign = Feature(name="locks", value=2, reason=REASON, follows="db")
    web = Observation(readings={"locks": ToolReading(features=[sign])})
    assert ranked(web=web, db=WELL).suspects[0].service == "web"
