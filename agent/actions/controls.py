"""What a source gives the performer, to change a monitored system with."""

from abc import abstractmethod
from typing import Protocol

from agent.change import Operation
from agent.sources.protocols import SourceError
from memory.db.lock_scope import check_may_finish


class Controls(Protocol):
    """Changes a monitored system. Only `agent.actions` is handed one (invariant 1).

    `began` is when the action started. It is stored, and so can mark what the action wrote.
    A subclass may instead have methods of its own, for its source's actions to call.
    """

    async def perform(self, operation: Operation, began: float) -> str | None:
        """Called once, and never retried. It may give the system's answer, for the card."""
        raise SourceError(f"this source cannot {operation.verb}")

    async def took_effect(self, operation: Operation, began: float) -> bool | None:
        """Looks, after a crash or a failure. None if that cannot be told from the target."""
        return None


class InstanceControls(Controls):
    """Controls of a runtime with declared instances. Each call returns in the new state."""

    async def restart_instance(self, instance: str) -> None:
        await self.stop_instance(instance)
        # A replica that was frozen here may wake much later.
        check_may_finish()
        await self.start_instance(instance)

    @abstractmethod
    async def start_instance(self, instance: str) -> None: ...

    @abstractmethod
    async def stop_instance(self, instance: str) -> None: ...

    async def perform(self, operation: Operation, began: float) -> None:
        operate = {
            "restart": self.restart_instance,
            "start": self.start_instance,
            "stop": self.stop_instance,
        }[operation.verb]
        await operate(operation.instance)
