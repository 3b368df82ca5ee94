"""An action is one class. Its plan is a tool like any other, and the rest is the performer's."""

from collections.abc import Awaitable, Callable, Mapping
from typing import ClassVar, Literal, TypeVar

from pydantic.alias_generators import to_snake

from agent.actions.controls import Controls
from agent.actions.traits import ActionTraits
from agent.change import Change, Operation
from agent.definitions import import_definitions
from agent.tools.phrasing import Phrasing
from agent.tools.registry import declare, declared_tools
from agent.tools.tool import FunctionTool, Tool
from agent.tools.traits import ToolTraits
from memory.cases.recurrence.fixes import FixWords, declare_fix
from memory.phrases import Phrase
from memory.wording import Translations, message

# "unknown" is looked at again, until verification's time is up.
TargetOutcome = tuple[Literal["verified", "done", "no_effect", "unknown"], list[Phrase]]


class ActionKind:
    """`plan` is a static method, written as a read tool is. It changes nothing.

    Acting takes an instance, and so the controls, which only the performer has (invariant 1).
    They are those of the source that the `Change` names, or else of the service's runtime.
    """

    plan: ClassVar[Callable[..., Awaitable[Change]]]

    def __init__(self, controls: Controls) -> None:
        self.controls = controls

    async def perform(self, operation: Operation, began: float) -> str | None:
        """As `Controls.perform`."""
        return await self.controls.perform(operation, began)

    async def took_effect(self, operation: Operation, began: float) -> bool | None:
        """As `Controls.took_effect`."""
        return await self.controls.took_effect(operation, began)

    async def outcome(self, operation: Operation, began: float) -> TargetOutcome | None:
        """How the target itself stands afterwards. None leaves it to the service's signals."""
        return None


KindT = TypeVar("KindT", bound=type[ActionKind])

_KINDS: dict[str, type[ActionKind]] = {}
_TRAITS: dict[str, ActionTraits] = {}
_PLAIN = ActionTraits()


def action(
    title: Translations,
    asked: Phrasing | None = None,
    traits: ActionTraits = _PLAIN,
    *,
    title_with: Mapping[str, Translations] | None = None,
    reads: Translations | None = None,
    offered: ToolTraits = Tool.traits,
    in_cases: FixWords | None = None,
) -> Callable[[KindT], KindT]:
    """Declares a class as an action. Cards and the policy hold its name, in snake case.

    `title` may use the plan's parameters, and `title_with` has the title for when an optional one
    is given. `reads` says what the plan looks at, and `offered` when a model is told of it.
    """

    def declare_class(kind: KindT) -> KindT:
        name = to_snake(kind.__name__)
        tool = FunctionTool(kind.plan, name)
        if not tool.acts:
            raise TypeError(f"{kind.__name__}.plan must be annotated to return a Change")
        tool.traits, tool.asked = offered, asked
        declare(tool, reads or {"en": name, "zh": name})
        message(f"action.{name}", **title)
        for parameter, wording in (title_with or {}).items():
            message(f"action.{name}.{parameter}", **wording)
        if in_cases:
            declare_fix(name, in_cases)
        _KINDS[name], _TRAITS[name] = kind, traits
        return kind

    return declare_class


def declared_actions() -> list[Tool[Change]]:
    """Their plans, by priority."""
    return [tool for tool in declared_tools().values() if tool.acts]


def action_traits(name: str) -> ActionTraits:
    """For a stored call too, whose tool may be an external one, or gone."""
    import_definitions()
    return _TRAITS.get(name, _PLAIN)


def armed(name: str, controls: Controls) -> ActionKind:
    """For the performer alone. An external tool has no class, and its controls do it all."""
    import_definitions()
    return _KINDS.get(name, ActionKind)(controls)
