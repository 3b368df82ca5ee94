"""A click's payload, and what Feishu does with the answer."""

import uuid
from dataclasses import dataclass

from tests.emulators.feishu.delivery import envelope
from tests.emulators.feishu.display import Display
from tests.emulators.feishu.tenant import Refusal, tenant_of


@dataclass
class Toast:
    user: str
    type: str
    text: str


def payload(tenant, message, button, user):
    event = {
        "operator": {"open_id": tenant.person(user), "tenant_key": tenant_of(user)},
        "token": f"c-{uuid.uuid4().hex}",
        "action": {"tag": "button", "value": button["behaviors"][0]["value"]},
        "host": "im_message",
        # No thread is named.
        "context": {"open_message_id": message.id, "open_chat_id": message.chat.id},
    }
    return envelope("card.action.trigger", event)


def settle(tenant, message, clicked, answer, user):
    """`clicked` is how the card looked at the click. Returns the toast, if any."""
    toast, card = answer.get("toast"), answer.get("card")
    well_formed = not toast or (
        toast.get("type") in ("info", "success", "error", "warning") and toast.get("content")
    )
    if not well_formed or answer.keys() - {"toast", "card"} or (card and card["type"] != "raw"):
        tenant.violations.append(f"200672 a malformed answer to a click: {answer}")
        return None
    if card:
        try:
            shown = Display("interactive", card["data"], tenant.people)
        except Refusal as refusal:
            tenant.violations.append(f"200673 a bad card in the answer to a click: {refusal}")
            return None
        if shown.content != message.content:
            message.show(shown)
    elif message.shown is not clicked:
        tenant.violations.append(f"{message.id} was updated before its click was answered")
        message.show(clicked)
    return Toast(user, toast["type"], toast["content"]) if toast else None
