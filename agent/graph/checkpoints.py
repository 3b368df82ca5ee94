"""`State` as plain JSON, which a checkpoint can hold without knowing any class."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypedDict, cast

from pydantic import TypeAdapter

from agent.graph.state import CHANNELS, State

_STATE = TypeAdapter(State)


class Stored(TypedDict, total=False):
    request: dict[str, Any]
    scope: dict[str, Any]
    plan: dict[str, Any]
    progress: dict[str, Any]
    outcome: dict[str, Any]
    spent: dict[str, Any]
    # Until schema 0009, all of it lay flat in this one channel.
    state: dict[str, Any]


def load_state(stored: Mapping[str, Any]) -> State:
    earlier = _from_schema_8(stored["state"]) if "state" in stored else {}
    return _STATE.validate_python({**earlier, **stored})


def dump_state(state: State, only: set[str] | None = None) -> Stored:
    return cast(Stored, _STATE.dump_python(state, mode="json", include=only))


def _from_schema_8(flat: dict[str, Any]) -> dict[str, Any]:
    """Then only the keys of messages told what typed fields tell now."""

    def judged(old: dict[str, Any]) -> dict[str, Any]:
        why = old["why"]
        return {
            **{name: value for name, value in old.items() if name != "headway"},
            "progress": old["headway"],
            "failed": why["key"] in ("attempt.failed", "attempt.failed_before"),
            "was_idle": why["key"] == "attempt.not_needed",
            "cleared": why["params"]["service"] if old["headway"] == "back" else None,
        }

    hiding = ("gap.too_many", "gap.discovery", "gap.thread")
    flat = flat | {name: list(map(judged, flat.get(name, []))) for name in ("tried", "outcomes")}
    flat["unseen"] = [spot for spot in flat.get("blind_spots", []) if spot["key"] in hiding]
    if refusal := flat.get("refusal"):
        kinds = {
            "refusal.tried.before": "failed_before",
            "refusal.tried": "tried",
            "refusal.futile": "futile",
            "refusal.declined": "forbidden",
            "policy.": "forbidden",
            "refusal.unjustified": "doubtful",
            "refusal.dependency": "doubtful",
        }
        kind = next((kinds[key] for key in kinds if refusal["key"].startswith(key)), "unfit")
        flat["no_card"] = {"reason": refusal, "kind": kind}
    parts = {
        channel: {each.name: flat[each.name] for each in fields(part) if each.name in flat}
        for part, channel in CHANNELS.items()
    }
    unread = [gap for gap in flat["request"].get("gaps", []) if gap["key"] in hiding]
    return {"request": flat["request"] | {"unread": unread}, **parts}
