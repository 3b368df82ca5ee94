"""Carries an approved action to its end. This is the only code that changes a monitored system."""

import asyncio
from collections.abc import Callable

import structlog

from agent.actions.action import Action, ActionState, Proposal, call_owners, describe_action
from agent.actions.controls import Controls
from agent.actions.guard import Guard
from agent.actions.ledger import Ledger
from agent.actions.outcome import OutcomeWatch
from agent.actions.policy import Policy
from agent.actions.proposing import make_proposal
from agent.actions.registry import ActionKind, armed
from agent.actions.relapse import look_for_relapse
from agent.actions.verification import Verifier
from agent.change import Change, Operation
from agent.environments import Environments
from agent.request import ToolCall
from agent.sources.protocols import Runtime, SourceError
from agent.tools.describing import describe_status
from agent.tools.registry import action_tools
from config.settings import Settings
from memory.db.errors import LockLostError, StorageError
from memory.db.lock_scope import finishing
from memory.db.outbox import Notice, Outbox
from memory.db.store import Store
from memory.keys import ServiceKey
from memory.phrases import Phrase, Refusal, Wording, names, say, shorten, verbatim

# An approval given at the last moment still runs. One that waited out downtime does not.
_GRACE_SECONDS = 60
_LONGEST_ANSWER = 500
_RESTART_SECONDS = 60

log = structlog.get_logger()


class Performer:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        ledger: Ledger,
        policy: Policy,
        outbox: Outbox,
        wording: Wording,
        environments: Environments,
        controls: Callable[[ServiceKey, Change], Controls | None],
    ) -> None:
        self._outbox = outbox
        self._wording = wording
        self._store = store
        self._ledger = ledger
        self._policy = policy
        self._settings = settings
        self._guard = Guard(store, ledger, policy)
        self._environments = environments
        self._controls = controls

    def is_due(self, action: Action) -> bool:
        return action.state != "proposed" or self._store.clock.now() > action.deadline

    async def advance(self, action: Action) -> None:
        """Takes the next step. The caller makes sure that nothing else is working on the action,
        on any replica, so one that is found executing was cut off."""
        if action.state == "proposed" and self.is_due(action):
            await self._ledger.move(action, "expired")
        elif action.state == "approved":
            await self._perform(action)
        elif action.state == "executing":
            await self._ledger.move(action, "interrupted", await self._inspect(action))
        elif action.state == "verifying":
            await self._verify(action)
        elif action.state == "verified":
            await self._watch(action)

    async def _perform(self, approved: Action) -> None:
        if self._store.clock.now() > approved.deadline + _GRACE_SECONDS:
            await self._ledger.move(approved, "expired")
            return
        proposal = approved.proposal
        try:
            await self._check_people(approved)
            change = await self._plan(proposal.call, proposal.target)
        except Refusal as refusal:
            await self._ledger.move(approved, "void", [refusal.reason])
            return
        controls = self._armed(proposal)
        if controls is None:
            gone = say("refusal.no_runtime", service=proposal.target.name)
            await self._ledger.move(approved, "void", [gone])
        elif not change.does_the_same_as(proposal.change):
            await self._offer_afresh(approved, change)
        elif action := await self._claim(approved):
            await self._operate(action, controls)

    def _armed(self, proposal: Proposal) -> ActionKind | None:
        controls = self._controls(proposal.target, proposal.change)
        return None if controls is None else armed(proposal.call.tool, controls)

    async def _check_people(self, action: Action) -> None:
        """Raises `Refusal` if the policy or a group has changed since the click."""
        await self._policy.check_asker(action.proposal, action.terms.asker)
        lapsed = await self._policy.lapsed_votes(action)
        standing = [vote for vote in action.votes if vote not in lapsed]
        if self._policy.approvals(action, standing) < self._policy.required(action):
            raise Refusal(say("outcome.approver_gone" if lapsed else "outcome.too_few"))

    async def _plan(self, call: ToolCall, target: ServiceKey) -> Change:
        """What the call would do now. Raises `Refusal`."""
        catalog = self._environments[target.environment]
        if (tool := action_tools(catalog).get(call.tool)) is None:
            raise Refusal(say("outcome.tool_gone", tool=call.tool))
        try:
            async with asyncio.timeout(self._settings.agent.tool_timeout_seconds):
                return (await tool.invoke(call.args, catalog)).redacted(self._store.redactor)
        except Refusal as refusal:
            raise Refusal(self._store.redactor.redact_model(refusal.reason)) from None
        except Exception as error:
            # After a bug too: trying again would hold the target, with the card saying "Running…".
            raise Refusal(say("outcome.unreachable", why=self._why(error))) from None

    async def _claim(self, approved: Action) -> Action | None:
        async with self._store.database.write() as connection:
            if obstacle := await self._guard.obstacle(connection, approved.proposal):
                await self._ledger.move_within(connection, approved, "void", [obstacle])
                return None
            return await self._ledger.move_within(connection, approved, "executing")

    async def _offer_afresh(self, approved: Action, change: Change) -> None:
        was = approved.proposal
        changed = say("outcome.target_changed", service=was.target.name, before=was.change.effect)
        fresh = await self._proposal(approved, was.call, change, was.why)
        more = {"replaces": changed, "symptoms": was.symptoms, "undoes": was.undoes}
        lines = [say("outcome.changed", service=was.target.name)]
        await self._end_with_offer(approved, "void", lines, fresh.model_copy(update=more))

    async def _offer_undo(self, action: Action, lines: list[Phrase]) -> None:
        was = action.proposal
        try:
            # Undoing an undo would go back to what was already found to be worse.
            if was.change.undo is None or was.undoes:
                raise Refusal(say("context.no_undo"))
            change = await self._plan(was.change.undo, was.target)
        except Refusal as refusal:
            no_card = say("mitigation.no_card", why=refusal.reason)
            await self._ledger.move(action, "worse", [*lines, no_card])
            return
        why = say("why.undo", action=describe_action(was.call))
        undo = await self._proposal(action, was.change.undo, change, why)
        undo = undo.model_copy(update={"undoes": action.id})
        # Its run closes only after the undo card, and the owners must not wait for that.
        harm = say("ending.worse", action=describe_action(was.call))
        owners = call_owners(action, self._environments[was.target.environment])
        await self._end_with_offer(action, "worse", lines, undo, Notice(lines=[harm, *owners]))

    async def _proposal(
        self, action: Action, call: ToolCall, change: Change, why: Phrase
    ) -> Proposal:
        catalog = self._environments[action.proposal.target.environment]
        prices = self._settings.approvals.prices
        return await make_proposal(call, change, why, [], catalog, self._ledger, prices)

    async def _end_with_offer(
        self,
        action: Action,
        state: ActionState,
        lines: list[Phrase],
        proposal: Proposal,
        ending: Notice | None = None,
    ) -> None:
        successor, last = None, say("outcome.next_card")
        try:
            successor = await self._guard.successor(action, proposal)
        except Refusal as refusal:
            last = say("mitigation.no_card", why=refusal.reason)
        await self._ledger.move(action, state, [*lines, last], successor, ending)

    async def _operate(self, action: Action, controls: ActionKind) -> None:
        answers = []
        for operation in action.proposal.change.operations:
            await self._ledger.begin_instance(action, operation.instance)
            try:
                # Giving up between a stop and its start would leave the instance down.
                with finishing(_RESTART_SECONDS if operation.verb == "restart" else 0):
                    answer = await controls.perform(operation, action.started_at or 0)
            except LockLostError:
                raise
            except Exception as error:
                failure = say("outcome.failed", instance=operation.instance, why=self._why(error))
                await self._ledger.move(action, "failed", [failure, *await self._inspect(action)])
                return
            await self._ledger.finish_instance(action, operation.instance)
            if answer:
                text = shorten(self._store.redactor.redact(answer), _LONGEST_ANSWER)
                answers.append(say("outcome.answer", text=text))
        await self._ledger.move(action, "verifying", answers)

    async def _inspect(self, action: Action) -> list[Phrase]:
        """How far the action got, and how the target is now. Nothing is repeated on a guess."""
        begun = await self._ledger.instances(action)
        planned = [operation.instance for operation in action.proposal.change.operations]
        lines = [
            say(key, instances=names(group))
            for key, finished in (
                ("outcome.finished", True),
                ("outcome.unsure", False),
                ("outcome.untouched", None),
            )
            if (group := [name for name in planned if begun.get(name) is finished])
        ]
        for operation in action.proposal.change.operations:
            if begun.get(operation.instance) is False:
                lines += await self._whether_it_took(action, operation)
        if action.proposal.change.source:
            return lines
        target = action.proposal.target
        service = self._environments[target.environment].find(target.name)
        if service is None or (runtime := service.get(Runtime)) is None:
            return [*lines, say("verify.status.unseen")]
        try:
            async with asyncio.timeout(self._settings.agent.tool_timeout_seconds):
                status = await runtime.status()
        except Exception as error:
            return [*lines, say("outcome.unreachable", why=self._why(error))]
        for instance in status.instances:
            if begun.get(instance.name) is False:
                fresh = (instance.started_at or 0) >= int(action.started_at or 0)
                state: str = "fresh" if instance.state == "running" and fresh else instance.state
                if state == "stopped" and instance.incarnation:
                    state = "stopping"
                lines.append(say(f"outcome.found.{state}", instance=instance.name))
        return [*lines, *map(self._store.redactor.redact_model, describe_status(status))]

    async def _whether_it_took(self, action: Action, operation: Operation) -> list[Phrase]:
        controls = self._armed(action.proposal)
        if controls is None:
            return []
        try:
            async with asyncio.timeout(self._settings.agent.tool_timeout_seconds):
                took = await controls.took_effect(operation, action.started_at or 0)
        except Exception as error:
            log.warning("an operation could not be checked", action=action.id, error=repr(error))
            took = None
        if took is None:
            return []
        return [say("outcome.took" if took else "outcome.not_taken", instance=operation.instance)]

    async def _verify(self, action: Action) -> None:
        try:
            watch = OutcomeWatch(self._armed(action.proposal), self._verifier(action))
            state, lines = await watch.verdict()
        except StorageError:
            raise
        except Exception as error:
            # The card must still reach an end.
            log.exception("verification failed", action=action.id)
            state, lines = "unknown", [say("gap.bug", error=type(error).__name__)]
        lines = list(map(self._store.redactor.redact_model, lines))
        if state == "worse":
            await self._offer_undo(action, lines)
        else:
            await self._ledger.move(action, state, lines)

    async def _watch(self, action: Action) -> None:
        try:
            await look_for_relapse(self._verifier(action), self._store, self._outbox, self._wording)
        except StorageError:
            raise
        except Exception:
            log.exception("the watch for a relapse failed, and ends", action=action.id)
            await self._ledger.watch(action, None)

    def _verifier(self, action: Action) -> Verifier:
        catalog = self._environments[action.proposal.target.environment]
        return Verifier(action, catalog, self._ledger, self._store.clock, self._settings)

    def _why(self, error: Exception) -> Phrase:
        if isinstance(error, TimeoutError):
            return say("gap.timeout", seconds=self._settings.agent.tool_timeout_seconds)
        if not isinstance(error, SourceError):
            log.error("a source failed unexpectedly", exc_info=error)
            return say("gap.bug", error=type(error).__name__)
        return verbatim(self._store.redactor.redact(str(error)))
