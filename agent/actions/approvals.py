"""What a click on a card does. It is one transaction, and waits for no run and no model."""

import uuid

from sqlalchemy.ext.asyncio import AsyncConnection

from agent.actions.action import Action, Vote
from agent.actions.ledger import Ledger, audit_entry
from agent.actions.policy import Policy
from memory.audit import Entry
from memory.keys import Person, Thread
from memory.outbox import Address, Notice, Outbox
from memory.phrases import Phrase, say
from memory.store import Store


class Approvals:
    def __init__(self, store: Store, ledger: Ledger, outbox: Outbox, policy: Policy) -> None:
        self._store = store
        self._ledger = ledger
        self._outbox = outbox
        self._policy = policy

    async def decide(self, action_id: str, person: Person, thread: Thread, approves: bool) -> None:
        """A click that does not count is put on the record, and its maker is told privately."""
        vote = Vote(person=person, approves=approves, at=self._store.clock.now())
        async with self._store.database.write() as connection:
            action = await self._ledger.load(connection, action_id)
            refusal = await self._count(connection, action, vote) if action else say("click.lost")
            if refusal is None:
                return
            if action:
                entry = audit_entry(action, "click_refused", person, reason=refusal.key)
            else:
                entry = Entry("click_refused", person, thread, data={"reason": refusal.key})
            await self._store.audit.append(connection, entry)
            language = action.terms.address.language if action else "en"
            address = Address(thread=thread, language=language, only_for=person)
            slot = f"click:{uuid.uuid4().hex}"
            await self._outbox.put(connection, slot, address, Notice(lines=[refusal]))

    async def _count(
        self, connection: AsyncConnection, action: Action, vote: Vote
    ) -> Phrase | None:
        """Applies the vote, or says why it does not count."""
        if not self._policy.may_approve(vote.person):
            return say("click.not_approver", id=vote.person.handle)
        if action.votes:
            first = action.votes[0]
            return say("click.approved" if first.approves else "click.denied", by=first.person)
        if action.state != "proposed":
            return say("click.expired")
        if vote.at > action.deadline:
            await self._ledger.move_within(connection, action, "expired")
            return say("click.expired")
        if vote.approves and await self._ledger.is_target_held(connection, action):
            return say("click.busy", service=action.proposal.target.name)
        await self._ledger.move_within(
            connection, action, "approved" if vote.approves else "denied", vote=vote
        )
        return None
