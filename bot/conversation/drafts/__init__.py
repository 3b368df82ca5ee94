"""Documents that the bot begins and people finish. Code writes them, from what is on record."""

from bot.conversation.drafts.runbook import runbook_draft
from bot.conversation.drafts.sheet import Draft
from bot.conversation.drafts.write_up import postmortem

__all__ = ["Draft", "postmortem", "runbook_draft"]
