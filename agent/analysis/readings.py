"""How a new kind of evidence reaches the ranking: in `Observation.readings`."""

from typing import Literal

from pydantic import FiniteFloat

from agent.analysis.fixes import Fix
from memory.keys import Record
from memory.phrases import Phrase


class Feature(Record):
    """Something that speaks for a service's being the cause, or with a negative value, against."""

    # The same in every incident that shows it, since past cases are matched by it.
    name: str
    # 1 is one clear signal, such as latency at nearly three times its baseline.
    value: FiniteFloat
    # Shown with the suspect.
    reason: Phrase
    # Set if it is what the service's users feel. Its callees may then explain it.
    symptom: Literal["slow", "failing"] | None = None
    # Set if it is a cause in itself. Its reason is then a whole sentence, fit to be the verdict.
    fix: Fix | None = None
    since: float | None = None
    # Set if it shows where the trouble starts, though not why: what to look at there.
    advice: Phrase | None = None
    # Of a symptom: the service beneath that is seen to bring it about.
    follows: str | None = None
    # How far each instance is above the usual.
    by_instance: dict[str, float] = {}
    # It rests on a few requests of one moment. That makes a suspect, and alone no diagnosis.
    is_tentative: bool = False


class ToolReading(Record):
    """What any kind of evidence, such as traces, hands the ranking."""

    features: list[Feature] = []
    # (caller, callee) pairs for the call graph.
    calls: list[tuple[str, str]] = []
    # It would have shown failing or slow requests.
    has_seen_requests: bool = False
    # What rules out "healthy", and blames nobody.
    doubt: Phrase | None = None
    # It was read of a machine, which is then no service.
    is_of_a_node: bool = False
