"""A run that a release left half done goes on as it would have. tests/releases has a whole one."""

import pytest

from agent.graph.checkpoints import dump_state, load_state
from tests.support.agent_only import agent_alone

CALL = {"tool": "get_current_time"}
STEP = {"number": 1, "goal": {"key": "goal.asked"}, "call": CALL}


@pytest.fixture
async def flat(tmp_path):
    async with agent_alone(tmp_path, None) as agent:
        return {"request": agent.request().model_dump(mode="json"), "usage": {"model_calls": 2}}


def attempt(headway, key, **params):
    why = {"key": key, "params": params}
    return {"goal": STEP["goal"], "call": CALL, "headway": headway, "why": why}


def test_a_flat_state_is_sorted_into_its_parts(flat):
    flat |= {
        "remaining": [STEP],
        "evidence_count": 7,
        "guidance": {"ruled_out": ["web"]},
        "blind_spots": [{"key": "gap.no_call_graph"}, {"key": "gap.too_many"}],
        "tried": [
            attempt("stalled", "attempt.failed"),
            attempt("back", "attempt.back", service="db"),
        ],
        "outcomes": [{"step": STEP, "headway": "forward", "why": {"key": "attempt.not_needed"}}],
        "case_id": "W3",
    }
    state = load_state({"state": flat})
    assert state.plan.remaining[0].call.tool == "get_current_time"
    assert (state.spent.evidence_count, state.spent.usage.model_calls) == (7, 2)
    assert state.scope.guidance.ruled_out == ["web"] and state.outcome.case_id == "W3"
    assert [spot.key for spot in state.scope.unseen] == ["gap.too_many"]
    tried = [(each.progress, each.failed, each.cleared) for each in state.progress.tried]
    assert tried == [("stalled", True, None), ("back", False, "db")]
    assert state.progress.outcomes[0].was_idle
    assert dump_state(load_state(dump_state(state))) == dump_state(state)


def test_a_part_that_was_written_since_stands_over_the_flat_one(flat):
    state = load_state({"state": flat | {"rounds": 1, "room": 4}, "progress": {"rounds": 2}})
    assert (state.progress.rounds, state.plan.room) == (2, 4)


@pytest.mark.parametrize(
    ("key", "kind"),
    [
        ("refusal.tried.before", "failed_before"),
        ("refusal.tried", "tried"),
        ("refusal.futile", "futile"),
        ("refusal.declined", "forbidden"),
        ("policy.frozen", "forbidden"),
        ("refusal.unjustified", "doubtful"),
        ("refusal.card_waits", "unfit"),
    ],
)
def test_a_refusal_gets_its_kind(flat, key, kind):
    no_card = load_state({"state": flat | {"refusal": {"key": key}}}).outcome.no_card
    assert (no_card.reason.key, no_card.kind) == (key, kind)
