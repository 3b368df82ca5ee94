"""A program under supervisord: its state, and the controls for its instances."""

import asyncio
import difflib
import re
import xmlrpc.client
from typing import Literal
from urllib.parse import urlsplit
from xml.parsers.expat import ExpatError

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError

from agent.actions.controls import Controls, InstanceControls
from agent.analysis.runtime_state import Instance, ServiceStatus
from agent.sources.common.http import basic_auth
from agent.sources.protocols import Signal, SourceError, Subject
from agent.sources.source import Check, Hosting, Source, Surroundings, failed_check
from agent.sources.supervisor.settings import SupervisorSettings
from memory.capped_http import BadAnswer, capping_hooks
from memory.db.lock_scope import check_held
from memory.tls import default_tls

POLL_SECONDS = 0.1

# supervisor bounds a stop and a start itself. Giving up sooner would leave a slow one stopped.
LONGEST_TRANSITION_SECONDS = 900

# supervisor's fault codes.
SHUTDOWN_STATE = 6
SPAWN_ERROR = 50
ALREADY_STARTED = 60
NOT_RUNNING = 70

STATES: dict[str, Literal["running", "starting", "stopped"]] = {
    "RUNNING": "running",
    "STARTING": "starting",
    "STOPPING": "stopped",
    "STOPPED": "stopped",
}


class ProcessInfo(BaseModel):
    """One entry of supervisor's `getAllProcessInfo`."""

    name: str
    group: str
    statename: str
    pid: int
    start: int
    exitstatus: int
    spawnerr: str

    @property
    def full_name(self) -> str:
        return self.name if self.name == self.group else f"{self.group}:{self.name}"

    @property
    def failure(self) -> str:
        if self.statename == "EXITED":
            # supervisor reports -1 for any signal.
            killed = self.exitstatus == -1
            return "EXITED: killed by a signal" if killed else f"EXITED: status {self.exitstatus}"
        return f"{self.statename}: {self.spawnerr}" if self.spawnerr else self.statename

    def as_instance(self) -> Instance:
        return Instance(
            name=self.full_name,
            state=STATES.get(self.statename, "failed"),
            incarnation=f"{self.pid}@{self.start}" if self.pid else "",
            started_at=self.start if self.pid else None,
            detail="" if self.statename in STATES else self.failure,
        )


class Supervisor(Source):
    def __init__(self, settings: SupervisorSettings, around: Surroundings) -> None:
        super().__init__(around)
        self._settings = settings

    def hosting(self, subject: Subject, name: str) -> Hosting:
        url = urlsplit(self._settings.url)
        # Supervisor's own web page, without any password that the address may hold.
        page = f"{url.scheme}://{url.netloc.rpartition('@')[2]}/" if url.scheme != "unix" else None
        program = SupervisorProgram(self._settings, name)
        return Hosting(Signal(program, f"supervisor {self.name}", page))

    def controls(self, name: str) -> Controls:
        return SupervisorProgram(self._settings, name)

    async def programs(self) -> list[str]:
        return sorted({info.group for info in await _every_process(self._settings)})

    async def check(self) -> list[Check]:
        try:
            version = await _call(self._settings, "getSupervisorVersion")
        except SourceError as error:
            fix = "Check that supervisord runs, and that this user may reach its url."
            return [failed_check("connection", error, fix)]
        return [Check("connection", "ok", f"supervisor {version}")]


class SupervisorProgram(InstanceControls):
    """`name` is a program, a group, or one process of a group as `group:process`."""

    def __init__(self, source: SupervisorSettings, name: str) -> None:
        self._source = source
        self._name = name

    async def status(self) -> ServiceStatus:
        return ServiceStatus(instances=[info.as_instance() for info in await self._processes()])

    async def start_instance(self, instance: str) -> None:
        # supervisor ignores a start while the old process is still there.
        await self._wait_while(instance, "STOPPING")
        # Either fault leaves a state that says more than the fault does.
        await self._change("startProcess", instance, tolerate=(ALREADY_STARTED, SPAWN_ERROR))
        info = await self._wait_while(instance, "STARTING")
        if info.statename != "RUNNING":
            raise SourceError(f"{instance} did not start ({info.failure})")

    async def stop_instance(self, instance: str) -> None:
        """One that has already died keeps its failed state: supervisor cannot clear that."""
        await self._process(instance)
        # supervisor takes no precondition, so this is the last chance to notice a takeover.
        check_held()
        await self._change("stopProcess", instance, tolerate=(NOT_RUNNING,))
        info = await self._wait_while(instance, "STOPPING")
        if info.pid:
            raise SourceError(f"{instance} did not stop ({info.statename})")

    async def _change(self, method: str, instance: str, tolerate: tuple[int, ...]) -> None:
        # Left to wait by itself, supervisord looks only once a second and gives no reason.
        wait = False
        await _call(self._source, method, instance, wait, tolerate=tolerate)

    async def _wait_while(self, instance: str, state: str) -> ProcessInfo:
        limit = LONGEST_TRANSITION_SECONDS
        clock = asyncio.get_running_loop().time
        deadline = clock() + limit
        while (info := await self._process(instance)).statename == state:
            if clock() > deadline:
                raise SourceError(f"{instance} is still {state.lower()} after {limit:g} s")
            await asyncio.sleep(POLL_SECONDS)
        return info

    async def _process(self, instance: str) -> ProcessInfo:
        for info in await self._processes():
            if info.full_name == instance:
                return info
        raise SourceError(f"{instance!r} is not an instance of {self._name}")

    async def _processes(self) -> list[ProcessInfo]:
        everything = await _every_process(self._source)
        mine = [
            info
            for info in everything
            if self._name in (info.group, f"{info.group}:*", f"{info.group}:{info.name}")
        ]
        if not mine:
            hint = _suggestion(self._name, everything)
            raise SourceError(f"supervisor has no program {self._name!r}{hint}")
        return sorted(mine, key=lambda info: _natural_order(info.name))


async def _every_process(source: SupervisorSettings) -> list[ProcessInfo]:
    answer = await _call(source, "getAllProcessInfo")
    try:
        return TypeAdapter(list[ProcessInfo]).validate_python(answer)
    except ValidationError:
        raise SourceError(f"{_label(source)} sent no list of processes") from None


def _suggestion(name: str, processes: list[ProcessInfo]) -> str:
    spellings = {info.name.casefold(): info.full_name for info in processes}
    spellings |= {info.full_name.casefold(): info.full_name for info in processes}
    spellings |= {info.group.casefold(): info.group for info in processes}
    nearest = difflib.get_close_matches(name.casefold(), spellings, n=1, cutoff=0.5)
    return f"; did you mean {spellings[nearest[0]]!r}?" if nearest else ""


def _natural_order(name: str) -> list[str | int]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


async def _call(
    source: SupervisorSettings, method: str, *arguments: str | bool, tolerate: tuple[int, ...] = ()
) -> object:
    response = await _post(source, xmlrpc.client.dumps(arguments, f"supervisor.{method}"))
    if response.status_code == httpx.codes.UNAUTHORIZED:
        raise SourceError(f"{_label(source)} answered 401: check the username and password")
    if not response.is_success:
        raise SourceError(f"{_label(source)} answered HTTP {response.status_code}")
    try:
        (result,), _ = xmlrpc.client.loads(response.text)
    except xmlrpc.client.Fault as fault:
        if fault.faultCode in tolerate:
            return None
        if fault.faultCode == SHUTDOWN_STATE:
            raise SourceError(f"{_label(source)} is shutting down") from None
        raise SourceError(f"supervisor refused {method}: {fault.faultString}") from None
    except (ExpatError, xmlrpc.client.ResponseError, ValueError):
        raise SourceError(f"{_label(source)} did not answer in XML-RPC") from None
    return result


async def _post(source: SupervisorSettings, body: str) -> httpx.Response:
    base = "http://localhost" if source.url.startswith("unix://") else source.url
    url = base.rstrip("/").removesuffix("/RPC2") + "/RPC2"
    try:
        async with asyncio.timeout(source.timeout_seconds):
            # The first client imports its transport and loads certificates.
            async with await asyncio.to_thread(_client, source) as client:
                return await client.post(url, content=body, headers={"Content-Type": "text/xml"})
    except TimeoutError:
        limit = source.timeout_seconds
        raise SourceError(f"{_label(source)} did not answer within {limit:g} s") from None
    except BadAnswer as error:
        raise SourceError(f"{_label(source)} {error}") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        reason = str(error) or "the connection was lost"
        raise SourceError(f"cannot reach {_label(source)}: {reason}") from None


def _client(source: SupervisorSettings) -> httpx.AsyncClient:
    transport = None
    if source.url.startswith("unix://"):
        # With a transport of its own, a client takes no proxy from the environment.
        path = source.url.removeprefix("unix://")
        transport = httpx.AsyncHTTPTransport(uds=path, verify=default_tls())
    return httpx.AsyncClient(
        transport=transport,
        auth=basic_auth(source.username, source.password),
        verify=default_tls(),
        timeout=None,
        event_hooks=capping_hooks(),
    )


def _label(source: SupervisorSettings) -> str:
    without_credentials = re.sub(r"^(https?://).*@", r"\1", source.url)
    return f"supervisor at {without_credentials}"
