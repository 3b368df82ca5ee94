"""Has a model write an imported case's cause and fix, and holds them to the case's text."""

import re
from importlib.resources import files

from agent.reasoners.base import LimitReached, ReasonerError
from agent.reasoners.model.client import ModelClient, PromptTooLong
from agent.reasoners.model.layout import clipped, section
from agent.reasoners.model.one_call import OneCall
from agent.reasoners.model.toolbox import function_schema
from agent.request import Request
from config.settings import Settings
from memory.cases.importing.prose.sentences import plain
from memory.cases.importing.writing import NotWritten
from memory.cases.record import Case, reading_run
from memory.db.store import Store
from memory.keys import Person, Thread
from memory.phrases import Wording

TOOL = "record_findings"
_INSTRUCTIONS = (files(__package__) / "write_ups.txt").read_text("utf-8")
_FIELDS = {"cause": "root_cause", "fix": "resolution"}
_QUOTES = {"type": "array", "items": {"type": "string"}}
_SCHEMA = function_schema(
    TOOL,
    "Records the incident's cause and fix, each with the sentences that it rests on.",
    {
        "properties": {name: {"type": "string"} for name in _FIELDS}
        | {f"{name}_quotes": _QUOTES for name in _FIELDS}
    },
)
_MOST_TOKENS, _AROUND_THE_TEXT = 12_000, 600
_LONGEST = 600
_SHORTEST_QUOTE = 8
# Of a summary's words, the share that its quotations must have too.
_LEAST_SHARED = 0.4
# A figure, or a name such as orders-api, max_conns or v2.1.
_EXACT = re.compile(r"(?a)[\w.-]*\d[\w.-]*|\w+(?:[_.]\w+)+|(?<=`)[^`\s]+(?=`)")


class WriteUpReader:
    def __init__(self, settings: Settings, store: Store, wording: Wording, asker: Person) -> None:
        self._settings, self._wording, self._asker = settings, wording, asker
        self._client = ModelClient(settings.model, store)
        self._has_failed = False

    async def write(self, case: Case) -> dict[str, str]:
        if self._has_failed:
            return {}
        if self._is_closed(case):
            raise NotWritten("not shown to the model, as model_endpoints says")
        try:
            given = await self._ask(case)
        except ReasonerError as error:
            self._has_failed = True
            why = self._wording(error.reason, "en")
            raise NotWritten(f"this and later cases get excerpts, with no model: {why}") from None
        except (LimitReached, PromptTooLong):
            raise NotWritten("it gets excerpts: the model ran out of time or tokens") from None
        said = {name: given[name] for name in _FIELDS if given.get(name)}
        written = {
            _FIELDS[name]: " ".join(str(text).split())
            for name, text in said.items()
            if is_grounded(text, given.get(f"{name}_quotes"), f"{case.title}\n{case.body}")
        }
        if said and not written:
            raise NotWritten("it gets excerpts: the text does not bear out what the model wrote")
        return written

    async def close(self) -> None:
        await self._client.outage.close()

    def _is_closed(self, case: Case) -> bool:
        service = self._settings.services.get(case.service or "")
        environment = case.environment or (service and service.environment)
        closed = self._settings.closed_to_model()
        # One that names no environment may be about any.
        return environment in closed if environment else bool(closed)

    async def _ask(self, case: Case) -> dict[str, object]:
        room = min(_MOST_TOKENS, self._client.window.room - _AROUND_THE_TEXT)
        text = section("The write-up:", [case.title, clipped(case.body, room)])
        run_id = reading_run(case.id)
        request = Request(
            run_id=run_id,
            text="",
            asker=self._asker,
            thread=Thread(platform=self._asker.platform, tenant="", channel="import", id=run_id),
            origin=case.origin,
            language="en",
            environment=case.environment or "",
        )
        call = OneCall(request, self._settings.agent, _INSTRUCTIONS, text, _SCHEMA)
        return await call.arguments(self._client, 2 * self._settings.model.timeout_seconds) or {}


def is_grounded(summary: object, quotes: object, text: str) -> bool:
    """Its quotations, figures and names are in the text, and it says what the quotations say."""
    quotes = [quotes] if isinstance(quotes, str) else quotes
    if not isinstance(summary, str) or len(summary) > _LONGEST or not isinstance(quotes, list):
        return False
    whole = _letters(text) + " " + _letters(plain(text))
    quoted = [_letters(str(quote)) for quote in quotes]
    if not quoted or not all(len(quote) >= _SHORTEST_QUOTE and quote in whole for quote in quoted):
        return False
    for name in _EXACT.findall(summary):
        if not re.search(rf"(?ai)(?<!\d){re.escape(name.strip('.-'))}(?!\d)", text):
            return False
    own, theirs = _terms(summary), _terms(" ".join(map(str, quotes)))
    return bool(own) and len(own & theirs) >= _LEAST_SHARED * len(own)


def _letters(text: str) -> str:
    """A model unwraps lines and drops markup as it quotes."""
    return re.sub(r"[\W_]", "", text).casefold()


def _terms(text: str) -> set[str]:
    """The stems of longer words, and pairs of Chinese characters."""
    stems = {word[:5] for word in re.findall(r"[a-z]{4,}", text.casefold())}
    return stems | set(re.findall(r"(?=([一-鿿]{2}))", text))
