"""The troubles that keep coming back."""

from bot.commands.registry import command
from bot.understanding.conversation import Conversation
from bot.views.listing import Group, Listing
from memory.cases.recurrence import groups, themes
from memory.phrases import names, shorten
from memory.wording import message

_MOST_GROUPS = 10
_MOST_IDS = 5

_NONE = message(
    "recurring.none", en="Nothing on record has happened twice.", zh="记录中没有重复出现的故障。"
)
_SOME = message(
    "recurring.some", en="{count} troubles keep coming back.", zh="有 {count} 类故障反复出现。"
)
message("recurring.some.one", en="One trouble keeps coming back.", zh="有 1 类故障反复出现。")
_GROUP = message(
    "recurring.group", en="{where}: {told} ({ids:list})", zh="{where}：{told}（{ids:list}）"
)
_THEME = message(
    "recurring.theme",
    en="{name}: {cases} imported cases ({ids:list}). The latest: {title}",
    zh="{name}：{cases} 个导入的案例（{ids:list}）。最近一次：{title}",
)
_OPEN = message("recurring.open", en='"case {id}" opens one.', zh="说“案例 {id}”即可查看。")
_HINT = message(
    "recurring.hint",
    en='"draft a runbook for {id}" writes one up.',
    zh="说“起草手册 {id}”即可生成处理手册。",
)


@command(
    examples=["what keeps happening?", "recurring incidents", "反复出现的故障"],
    family="past",
    kind="recall",
)
async def recurring(chat: Conversation) -> Listing:
    found = await groups(chat.store, chat.audience)
    grouped = [{case.id for case in group.cases} for group in found]
    kinds = [
        theme
        for theme in await themes(chat.store, chat.audience)
        if not any({case.id for case in theme.cases} <= ids for ids in grouped)
    ]
    if not (found or kinds):
        return Listing(answer=_NONE())
    lines = [
        _GROUP(
            where=group.service or group.cases[0].title,
            told=group.phrase(),
            ids=names(case.label for case in group.cases[:_MOST_IDS]),
        )
        for group in found[:_MOST_GROUPS]
    ]
    lines += [
        _THEME(
            name=theme.name,
            cases=len(theme.cases),
            ids=names(case.label for case in theme.cases[:_MOST_IDS]),
            title=shorten(theme.cases[0].title, 80),
        )
        for theme in kinds[:_MOST_GROUPS]
    ]
    return Listing(
        answer=_SOME(count=len(found) + len(kinds)),
        groups=[Group(lines=lines)],
        notes=[_HINT(id=found[0].cases[0].label) if found else _OPEN(id=kinds[0].cases[0].label)],
    )
