"""A runbook drafted from a case and its repeats, as a file."""

from agent.actions.ledger import Ledger
from bot.commands.registry import command
from bot.commands.which_case import FOR, FOR_ZH, NO_CAUSE_YET, which_incident
from bot.drafts.runbook import runbook_draft
from bot.understanding.conversation import Conversation
from bot.views import FullText
from bot.views.words import Words
from memory.phrases import Refusal


@command(
    examples=["draft a runbook", "draft a runbook for W12", "起草运维手册", "起草手册 W12"],
    kind="draft",
    patterns=[
        rf"(?:write|draft|make|create|generate) (?:an? |the )?runbook{FOR}",
        rf"(?:写|起草|生成)(?:一?[个份篇])? ?(?:(?:运维|处理|应急)?手册|预案|runbook){FOR_ZH}",
    ],
    may_be_question=False,
)
async def draft_runbook(
    chat: Conversation, ledger: Ledger, words: Words, case_id: str = ""
) -> FullText:
    case = await which_incident(chat, case_id)
    if case.standing == "refuted" or not case.root_cause:
        raise Refusal(NO_CAUSE_YET(id=case.label))
    draft = await runbook_draft(chat.store, ledger, words, case, chat.audience, chat.language)
    return draft.as_file()
