"""What a click on a card does. It is one transaction, and waits for no run and no model."""

from dataclasses import dataclass

from sqlalchemy.ext.asyncio import AsyncConnection

from agent.actions.action import Action, Vote
from agent.actions.ledger import Ledger, audit_entry
from agent.actions.policy import Policy
from memory.audit import Entry
from memory.keys import Language, Person, Thread
from memory.phrases import Phrase, say
from memory.store import Store


@dataclass(frozen=True)
class Receipt:
    """What to tell whoever clicked."""

    counted: bool
    answer: Phrase
    language: Language | None = None


class Approvals:
    def __init__(self, store: Store, ledger: Ledger, policy: Policy) -> None:
        self._store = store
        self._ledger = ledger
        self._policy = policy

    async def decide(
        self, action_id: str, person: Person, thread: Thread, approves: bool
    ) -> Receipt:
        """A click that does not count is put on the record too."""
        vote = Vote(person=person, approves=approves, at=self._store.clock.now())
        async with self._store.database.write() as connection:
            action = await self._ledger.load(connection, action_id)
            if action is None:
                entry = Entry("click_refused", person, thread, data={"reason": "click.lost"})
                await self._store.audit.append(connection, entry)
                return Receipt(False, say("click.lost"))
            language = action.terms.address.language
            if refusal := await self._count(connection, action, vote):
                entry = audit_entry(action, "click_refused", person, reason=refusal.key)
                await self._store.audit.append(connection, entry)
                return Receipt(False, refusal, language)
        return Receipt(True, say("state.approved" if approves else "state.denied"), language)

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
