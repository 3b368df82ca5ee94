"""A case written up, as a file."""

from agent.actions.ledger import Ledger
from bot.commands.definition import HelpLine
from bot.commands.here import posts_about
from bot.commands.registry import command
from bot.commands.which_case import FOR, FOR_ZH, which_incident
from bot.drafts.postmortem import postmortem_draft
from bot.understanding.conversation import Conversation
from bot.views import FullText
from bot.views.words import Words


@command(
    examples=["postmortem", "write a postmortem for case W12", "复盘", "写个复盘"],
    kind="draft",
    patterns=[
        r"(?:(?:write|draft|make|create|generate|give me)(?: up)? )?(?:an? |the )?"
        rf"post[ -]?mortem(?: draft)?{FOR}",
        rf"(?:写|起草|生成|出)?(?:一?[个份篇下])?(?:故障|事故)?复盘(?:报告|文档)?{FOR_ZH}",
    ],
    may_be_question=False,
    help=HelpLine('"postmortem"', "“复盘”", "teaching", 40),
)
async def postmortem(
    chat: Conversation, ledger: Ledger, words: Words, case_id: str = ""
) -> FullText:
    case = await which_incident(chat, case_id)
    posts = await posts_about(chat, case)
    draft = await postmortem_draft(
        chat.store, ledger, words, case, chat.audience, chat.language, posts
    )
    return draft.as_file()
