"""The report: a verdict that fits a phone's screen, then the details."""

from agent.report import Report
from bot.chat.messages import Block, Message, Note, Section, Text
from bot.conversation.views.cases import case_lines
from bot.conversation.views.pen import Pen
from memory.phrases import names, say


def report_message(report: Report, pen: Pen) -> Message:
    conclusion = report.conclusion
    headline, *rest = report.verdict
    citations = [
        say("report.citation", id=cited.id, subject=cited.subject, facts=cited.facts)
        for cited in report.citations
    ]
    blocks: list[Block] = [
        Section([pen.bold(headline), *pen.lines(rest)]),
        pen.section("report.symptom", [conclusion.symptom]),
        pen.section("report.impact", [conclusion.impact]),
        pen.section("report.evidence", citations or [say("report.no_evidence")], bool(citations)),
        _root_cause(report, pen),
        pen.section("report.mitigation", report.mitigation),
        pen.section("report.long_term", [conclusion.long_term]),
        pen.section(
            "report.unchecked",
            report.unchecked or [say("report.all_checked")],
            bullets=bool(report.unchecked),
        ),
    ]
    if report.similar:
        lines = [line for case in report.similar for line in case_lines(case, pen)]
        blocks.append(Section(lines, pen.text(say("report.similar"))))
    footer = say("report.footer", environment=report.environment, reasoner=report.reasoner)
    return Message(pen.text(headline), [*blocks, Note(pen.line(footer))])


def _root_cause(report: Report, pen: Pen) -> Section:
    conclusion = report.conclusion
    if not conclusion.suspects:
        return pen.section("report.root_cause", [conclusion.root_cause])
    lead = conclusion.suspects[0]
    line = pen.line(conclusion.root_cause)
    if cited := [item for item in lead.evidence if item in conclusion.key_evidence]:
        line += [Text(" "), *pen.line(say("report.cites", ids=names(cited)))]
    heading = say("report.root_cause.confidence", confidence=lead.confidence)
    return Section([line], pen.text(heading))
