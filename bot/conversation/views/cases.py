"""Past cases, each with its cause, its fix and a link to its thread."""

from agent.evidence import SimilarCase
from bot.chat.messages import Block, Line, Link, Message, Note, Section, Text
from bot.conversation.views.pen import Pen
from memory.outbox import View
from memory.phrases import Moment, Phrase, say


class CaseList(View):
    kind = "cases"
    answer: Phrase
    cases: list[SimilarCase]
    notes: list[Phrase] = []


def case_list_message(view: CaseList, pen: Pen) -> Message:
    blocks: list[Block] = [
        Section([pen.bold(view.answer)]),
        *(Section(case_lines(case, pen)) for case in view.cases),
        *(Note(pen.line(note)) for note in view.notes),
    ]
    return Message(pen.text(view.answer), blocks)


def case_lines(case: SimilarCase, pen: Pen) -> list[Line]:
    title = pen.line(say("case.title", id=case.id, title=case.title))
    if case.created:
        title += [Text(" · "), *pen.line(say("case.when", at=Moment(at=case.created)))]
    if case.link:
        title += [Text(" · "), Link(case.link, pen.text(say("case.link")))]
    cause = "case.cause" if case.confirmed else "case.cause.guessed"
    return [
        title,
        pen.line(say(cause if case.root_cause else "case.cause.none", text=case.root_cause)),
        pen.line(say("case.fix" if case.resolution else "case.fix.none", text=case.resolution)),
    ]
