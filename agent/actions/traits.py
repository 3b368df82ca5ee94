"""What an action says of itself, so that no other code has to know it by name."""

from collections.abc import Callable
from dataclasses import dataclass

from agent.analysis.ranking.suspects import Suspect
from agent.analysis.runtime_state import ServiceStatus
from agent.catalog import Service
from agent.tools.traits import Arguments
from memory.phrases import Phrase
from memory.wording import PhraseMaker


@dataclass(frozen=True)
class ActionTraits:
    # The arguments, beside the service, with which it cures a suspect; None if it does not.
    # It raises `Refusal` if it would but cannot, and that reason is then the advice.
    cures: Callable[[Suspect, Service, ServiceStatus], Arguments | None] | None = None
    # Whether a model's arguments cannot cure the suspect, so that those of `cures` are taken.
    falls_short: Callable[[Arguments, Suspect, ServiceStatus], bool] | None = None
    # Where it has failed once it will again. Another size or revision may work.
    is_always_the_same: bool = False
    # It mends nothing while what the service depends on is in doubt.
    needs_sound_dependencies: bool = False
    # It clears the symptom, and the cause is still to be repaired.
    leaves_the_cause: bool = False
    # Its argument `replicas` is the service's new size.
    sets_replicas: bool = False
    # Its arguments are held to the service's configured `replicas`.
    is_bound_by_replicas: bool = False
    # It is named to people only where it is offered to a model: where the account has the right.
    needs_a_grant: bool = False

    # Its title, where that depends on which arguments are given.
    title: Callable[[Arguments], Phrase] | None = None
    # The answer to a request that leaves out a required argument. It is given `service`.
    incomplete: PhraseMaker | None = None
    # For the card, if no action undoes it.
    undo_by_hand: PhraseMaker | None = None
    # For a postmortem: what is left to do once it has helped. It is given `service`.
    follow_up: PhraseMaker | None = None
