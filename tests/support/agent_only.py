"""The agent alone, over sources kept in memory: `web` calls `orders`, which calls `stock`."""

import itertools
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from langgraph.checkpoint.memory import InMemorySaver

from agent.agent import Scene
from agent.analysis.digests import ErrorSurge, LogDigest, LogPattern, MetricDigest, MetricShift
from agent.analysis.runtime_state import Instance, ServiceStatus
from agent.catalog import Catalog, Shared
from agent.request import Request
from agent.sources.protocols import SourceError
from bot.chat.messages import Message, folded
from bot.chat.terminal.render import rows
from bot.core import open_core
from bot.views import lay_out
from bot.views.progress import Progress, work_so_far
from bot.views.translator import Translator
from config.settings import Settings
from memory.clock import StoppedClock
from memory.keys import Origin, Person, ServiceKey, Thread
from tests.emulators.model import Call, ScriptedModel
from tests.emulators.model_servers import AZURE_VERSION
from tests.support.migrated import copy_migrated_database
from tests.support.sources import a_service
from tests.support.telemetry import NOW, POOL_ERROR

OWNER = Person(platform="slack", tenant="T1", id="UOWNER")


@dataclass
class Logs:
    """A keyword finds a line of its own, unless it starts with "absent" or "broken"."""

    errors: list[str] = field(default_factory=list)
    reads: list = field(default_factory=list)

    async def digest(self, window, keyword=None):
        self.reads.append(keyword)
        span = {"first": window.start, "last": window.end}
        if keyword and keyword.startswith("broken"):
            raise SourceError("the log store is down")
        if keyword and keyword.startswith("absent"):
            return LogDigest(lines=0, entries=0, errors=0)
        texts = [f"a line about {keyword}"] if keyword else self.errors
        onset = {"first": NOW - 120, "last": window.end}
        patterns = [
            LogPattern(template=text, example=text, count=90, level="error", trend="new", **onset)
            for text in texts
        ]
        errors = 90 * len(patterns)
        surge = ErrorSurge(onset=NOW - 120, errors=errors, share=0.4, baseline_share=0)
        counts = {"lines": 900, "entries": 900, "errors": errors}
        return LogDigest(**counts, patterns=patterns, surge=surge if errors else None, **span)


@dataclass
class Metrics:
    shifts: list[MetricShift] = field(default_factory=list)

    async def digest(self, window, metric=None):
        steady = {"requests_per_second": 50.0}
        return MetricDigest(series=4, last_sample=window.end, shifts=self.shifts, steady=steady)


@dataclass
class Runtime:
    state: str = "running"

    async def status(self):
        return ServiceStatus(instances=[Instance(name="one", state=self.state, incarnation="1")])


def shift(metric="error_rate", kind="errors", baseline=0.0, value=0.6):
    return MetricShift(
        metric=metric, kind=kind, baseline=baseline, value=value, onset=NOW - 120, score=50
    )


def service(name, *calls, errors=(), shifts=(), **more):
    parts = {"logs": Logs(list(errors)), "metrics": Metrics(list(shifts)), "runtime": Runtime()}
    key = ServiceKey(environment="production", name=name)
    return a_service(key, depends_on=calls, owners=(OWNER,), **parts | more)


def small_shop(shared=None):
    pool = shift("pool_in_use", "saturation", 3, 20)
    services = [
        service("web", "orders", errors=["upstream orders timed out"], shifts=[shift()]),
        service("orders", "stock", errors=[POOL_ERROR], shifts=[pool, shift()]),
        service("stock"),
    ]
    return Catalog("production", services, shared or Shared())


def read(keyword, service="orders", **more):
    """A model's direct call."""
    return Call("fetch_logs", {"service": service, "keyword": keyword, **more})


def search(keyword, service="orders", **more):
    """A step of a model's plan."""
    args = {"service": service, "keyword": keyword}
    return {"goal": f"Search for {keyword}", "tool": "fetch_logs", "args": args, **more}


@dataclass
class Answer:
    result: object
    events: list
    # With the work that it showed before it shrank.
    progress: str
    # With its Details open, and before any click.
    text: str
    brief: str

    @property
    def conclusion(self):
        return self.result.report.conclusion

    @property
    def step_progress(self):
        return [event.progress for event in self.events if event.type == "step_complete"]

    @property
    def searched(self):
        asked = (item.call.args.get("keyword") for item in self.result.evidence)
        return [keyword for keyword in asked if keyword]


class AgentOnly:
    def __init__(self, core, model, catalog, clock, first_id=1):
        self.core, self.model, self.catalog, self.clock = core, model, catalog, clock
        self.remarks = []
        self._ids = itertools.count(first_id)

    def request(self, text="why is web failing?", channel="C1", **fields):
        number = str(next(self._ids))
        thread = Thread(platform="slack", tenant="T1", channel=channel, id=number)
        usual = {"language": "en", "mode": "ask", "environment": "production", "asker": OWNER}
        origin = Origin(channel=thread.channel_key, visibility="public")
        return Request(run_id=number, text=text, thread=thread, origin=origin, **usual | fields)

    async def ask(self, *replies, **fields):
        if self.model:
            self.model.replies += replies
        request, events = self.request(**fields), []

        async def listen(event):
            events.append(event)

        async def mailbox():
            return self.remarks

        agent = self.core.agent
        await agent.run(request, Scene(self.catalog), InMemorySaver(), listen, mailbox)
        assert events[-1].type == "complete", events[-1]
        progress = Progress.opening(request)
        for event in events:
            progress = progress.after(event)
        result = events[-1].result
        view, language = result.report or result.answer, request.language
        translator = Translator(self.core.words, language)
        work = _text(Message("", work_so_far(progress, translator)))
        message = lay_out(view, translator) if view else Message("", [])
        progress = f"{self.shown(progress, language)}\n{work}"
        return Answer(result, events, progress, _text(message), _text(folded(message)))

    def shown(self, view, language="en"):
        return _text(lay_out(view, Translator(self.core.words, language)))


def _text(message):
    return "\n".join(row.plain for row in rows(message))


@asynccontextmanager
async def agent_alone(folder, server="openai", catalog=None, model=None, counter=None, **limits):
    """With `server=None` the rules reason. `model` and `agent` are settings."""
    config = {"data_dir": folder / "data", "memory": {"embedding_model": "none"}, "agent": limits}
    async with AsyncExitStack() as stack:
        scripted = None
        if server:
            counting = {"count_tokens": counter} if counter else {}
            scripted = await stack.enter_async_context(ScriptedModel(server=server, **counting))
            config["model"] = {
                "name": scripted.env["WATCHMATE_MODEL"],
                "base_url": scripted.env["OPENAI_BASE_URL"],
                "api_key": scripted.env["OPENAI_API_KEY"],
                "api_version": AZURE_VERSION if scripted.server.is_dated_azure else None,
                **(model or {}),
            }
        clock, settings = StoppedClock(NOW), Settings.model_validate(config)
        await copy_migrated_database(settings)
        core = await stack.enter_async_context(open_core(settings, clock))
        yield AgentOnly(core, scripted, catalog or small_shop(), clock)
        if scripted:
            assert not scripted.violations, f"{scripted.violations}, after {_latest(scripted)}"
            assert not scripted.replies, f"{scripted.replies} unused, after {_latest(scripted)}"


def _latest(scripted):
    return [body["messages"][-1]["content"][-600:] for body in scripted.requests[-1:]]
