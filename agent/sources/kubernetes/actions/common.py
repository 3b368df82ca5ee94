"""What these actions ask of a cluster, and how each is carried out."""

from collections.abc import Callable, Mapping
from typing import Protocol

from agent.actions.controls import Controls
from agent.actions.registry import ActionKind, TargetOutcome
from agent.catalog import Catalog, Service
from agent.change import Change, Operation
from agent.sources.protocols import capability


@capability("refusal.not_on_kubernetes")
class Remedies(Protocol):
    """A `plan_` method changes nothing. It raises `Refusal` if the change cannot be made."""

    def is_granted(self, tool: str, service: Service) -> bool:
        """Whether it suits the service, and the account had the right when last asked."""

    async def plan_autoscaling(
        self, service: Service, least: int | None, most: int | None
    ) -> Change: ...

    async def plan_resources(
        self, service: Service, container: str | None, wanted: Mapping[str, str]
    ) -> Change:
        """`wanted` is by the action's parameters, such as memory_limit."""

    async def plan_rerun(self, service: Service) -> Change: ...


class Cordoning(Protocol):
    @property
    def is_granted(self) -> bool: ...

    async def names(self) -> list[str]: ...

    async def plan_cordon(self, node: str, cordoned: bool) -> Change: ...


class ObjectWrites(Controls, Protocol):
    async def write(self, operation: Operation, began: float) -> str | None: ...

    async def was_written(self, operation: Operation, began: float) -> bool | None: ...

    async def outcome(self, operation: Operation, began: float) -> TargetOutcome: ...


class ObjectAction(ActionKind):
    controls: ObjectWrites

    async def perform(self, operation: Operation, began: float) -> str | None:
        return await self.controls.write(operation, began)

    async def took_effect(self, operation: Operation, began: float) -> bool | None:
        return await self.controls.was_written(operation, began)

    async def outcome(self, operation: Operation, began: float) -> TargetOutcome:
        return await self.controls.outcome(operation, began)


def where_granted(tool: str) -> Callable[[Catalog], bool]:
    return lambda catalog: any(
        (remedies := service.get(Remedies)) and remedies.is_granted(tool, service)
        for service in catalog.services.values()
    )
