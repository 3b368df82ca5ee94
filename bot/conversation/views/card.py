"""The approval card, in each state of its action."""

from agent.actions.action import Action, describe_action
from bot.chat.messages import Block, Button, Buttons, Message, Note, Section, Title
from bot.conversation.views.pen import Pen
from memory.phrases import Moment, say

APPROVE = "approve"
DENY = "deny"


def card_message(action: Action, pen: Pen) -> Message:
    proposal = action.proposal
    title = pen.text(
        say(
            "card.title",
            environment=proposal.target.environment,
            action=describe_action(proposal.call),
        )
    )
    terms = [
        say("card.call", call=proposal.call.written),
        say("card.effect", parts=proposal.change.effect),
        say("card.why", why=proposal.why),
        say("card.asker", person=action.terms.asker),
    ]
    state = say(f"state.{action.state}")
    blocks: list[Block] = [Title(title)]
    if action.state == "proposed":
        terms.append(say("card.expires", at=Moment(at=action.deadline)))
        if approvers := action.terms.approvers:
            terms.append(say("card.approvers", people=approvers))
        terms += [say("card.warning", warning=warning) for warning in proposal.change.warnings]
        approve = Button(pen.text(say("card.approve")), APPROVE, action.id, "primary")
        deny = Button(pen.text(say("card.deny")), DENY, action.id, "danger")
        blocks += [Section(pen.lines(terms)), Buttons([approve, deny])]
    else:
        for vote in action.votes:
            key = "card.approved_by" if vote.approves else "card.denied_by"
            terms.append(say(key, person=vote.person, at=Moment(at=vote.at)))
        blocks += [Section(pen.lines(terms)), Section([pen.bold(state)])]
        if action.outcome:
            blocks.append(Section(pen.lines(action.outcome), bullets=True))
    blocks.append(Note(pen.line(say("card.id", id=action.id))))
    return Message(f"{title} · {pen.text(state)}", blocks)
