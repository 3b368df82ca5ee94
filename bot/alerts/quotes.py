"""A thread's alerts, as an investigation is told of them. Only what fires is quoted as an alert."""

from collections.abc import Sequence

from agent.request import Quote, Request
from bot.alerts.overheard import is_resolution
from bot.alerts.problem import Problem, Tally, load_problems
from bot.alerts.summary import telling_first
from memory.database import Database
from memory.tables.alerts import alert_problems

_MOST_QUOTED = 3


def quotes_of(problem: Problem, news: Sequence[Tally] = ()) -> list[Quote]:
    """The last is what the investigation takes for its question: the first of `news`, if any."""
    tallies = [*news, *(tally for tally in telling_first(problem) if tally not in news)]
    if firing := [tally for tally in tallies if tally.firing][:_MOST_QUOTED]:
        return [Quote(source="alert", text=_text_of(tally)) for tally in reversed(firing)]
    return [Quote(source="thread", text=f"[RESOLVED] {_text_of(tally)}") for tally in tallies[:1]]


async def with_present_alerts(request: Request, database: Database) -> Request:
    """For a person's question, which quotes other bots' posts whether or not they still hold."""
    thread, column = request.thread, alert_problems.c
    async with database.read() as connection:
        problems = await load_problems(
            connection,
            # One that was moved is stored under the channel that it was meant for.
            (column.channel == thread.channel_handle) | (column.due_at >= 0),
            column.body["thread"]["id"].as_string() == thread.id,
        )
    problem = next((p for p in problems if p.thread == thread and p.state != "expired"), None)
    posted = [quote for quote in request.quotes if quote.source == "alert"]
    if problem and problem.environment == request.environment:
        # The post that heads the thread is one of the problem's alerts.
        present, past = quotes_of(problem), posted
    else:
        ends = [place + 1 for place, quote in enumerate(posted) if is_resolution(quote.text)]
        present, past = [], posted[: max(ends, default=0)]
    quotes = [Quote(source="thread", text=q.text) if q in past else q for q in request.quotes]
    return request.model_copy(update={"quotes": [*present, *quotes]})


def _text_of(tally: Tally) -> str:
    return f"{tally.first_line}\n{tally.text}".strip()
