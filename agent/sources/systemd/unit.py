"""One unit on every host of a source: its status, its logs, and commands where it runs."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from agent.analysis.digests import LogDigest, Window
from agent.analysis.logs.excerpts import LineQuery, LogExcerpt
from agent.analysis.runtime_state import Instance, Problem, ServiceStatus
from agent.sources.common.log_records import TIMEOUT_SECONDS
from agent.sources.common.transcript import Transcript
from agent.sources.common.worker import run_in_worker
from agent.sources.protocols import CommandOutput, SourceError, UnknownInstance
from agent.sources.shell.machine import CommandOutcome
from agent.sources.source import Surroundings
from agent.sources.systemd.host import Host
from agent.sources.systemd.journal import digest_journals, excerpt_journals, transcribe_journals
from agent.sources.systemd.state import RECENT_SECONDS

ResultT = TypeVar("ResultT")

# Shared between the hosts. An entry takes about 300 bytes beside its message.
MAX_JOURNAL_BYTES = 32 * 1024 * 1024
_MOST_HOSTS_NAMED = 3


class Unit:
    def __init__(self, name: str, hosts: Sequence[Host], around: Surroundings) -> None:
        self._name = name
        self._hosts = hosts
        self._around = around

    async def status(self) -> ServiceStatus:
        seen, errors = await self._ask_each(self._look)
        instances = [instance for instance, _ in seen.values()]
        if errors and all(instance.state == "stopped" for instance in instances):
            # Those may be spares, and the unit is not known to be down.
            known = [f"on {each.name} it is {each.detail or each.state}" for each in instances]
            raise SourceError("; ".join([*_some(errors), *_some(known)]))
        problems = [problem for _, found in seen.values() for problem in found]
        return ServiceStatus(instances=instances, problems=_merged(problems), unseen=_some(errors))

    async def digest(self, window: Window, keyword: str | None = None) -> LogDigest:
        (journals, unseen), around = await self._journals(window), self._around
        digest = await run_in_worker(
            digest_journals,
            *(list(journals.values()), window, keyword, around.redactor, around.zone),
            timeout_seconds=TIMEOUT_SECONDS,
        )
        if unseen and not digest.lines:
            raise SourceError("; ".join([*unseen, "nothing was found on the other hosts"]))
        return digest.model_copy(update={"unseen": unseen})

    async def read_lines(self, query: LineQuery) -> LogExcerpt:
        hosts = [host_named(query.instance, self._hosts)] if query.instance else self._hosts
        journals, unseen = await Unit(self._name, hosts, self._around)._journals(query.window)
        excerpt = await run_in_worker(
            excerpt_journals,
            *(journals, query, self._around.redactor, self._around.zone),
            timeout_seconds=TIMEOUT_SECONDS,
        )
        return replace(excerpt, unseen=unseen)

    async def transcript(self, window: Window) -> Transcript:
        (journals, unseen), around = await self._journals(window), self._around
        transcript = await run_in_worker(
            transcribe_journals,
            *(list(journals.values()), window, around.redactor, around.zone),
            timeout_seconds=4 * TIMEOUT_SECONDS,
        )
        return replace(transcript, unseen=tuple(unseen))

    async def _journals(self, window: Window) -> tuple[dict[str, CommandOutcome], list[str]]:
        """By host, with why the others could not be read."""

        async def read(host: Host) -> CommandOutcome:
            share = MAX_JOURNAL_BYTES // len(self._hosts)
            journal = await host.journal(self._name, window.start, window.end, share)
            if "__CURSOR" not in journal.stdout:
                await host.state(self._name)  # raises if the silence is that of a wrong name
            return journal

        journals, errors = await self._ask_each(read)
        if not journals:
            raise SourceError("; ".join(_some(errors)))
        return {host.name: journal for host, journal in journals.items()}, _some(errors)

    async def run(
        self, argv: Sequence[str], instance: str | None, timeout_seconds: float, max_bytes: int
    ) -> CommandOutput:
        host = host_named(instance, self._hosts) if instance else await self._first_running()
        return (await host.machine.run(argv, timeout_seconds, max_bytes)).as_output(host.name)

    async def _first_running(self) -> Host:
        """Or else the first that answers, as a full disk is worth seeing when all are down."""
        if len(self._hosts) == 1:
            return self._hosts[0]
        states, errors = await self._ask_each(lambda host: host.state(self._name))
        if not states:
            raise SourceError("; ".join(_some(errors)))
        return min(states, key=lambda host: states[host].state != "running")

    async def _look(self, host: Host) -> tuple[Instance, list[Problem]]:
        state, now = await host.state(self._name), self._around.clock.now()
        failures = None
        if state.may_have_history(now):
            # Without the journal the state alone decides, and reading logs reports the cause.
            with suppress(SourceError):
                changed = state.changed_at or now
                failures = await host.failures(self._name, changed - RECENT_SECONDS, changed + 1)
        return state.as_instance(host.name), state.problems(host.name, failures, now)

    async def _ask_each(
        self, ask: Callable[[Host], Awaitable[ResultT]]
    ) -> tuple[dict[Host, ResultT], list[str]]:
        answers, errors = {}, []
        results = await asyncio.gather(*map(ask, self._hosts), return_exceptions=True)
        for host, result in zip(self._hosts, results, strict=True):
            if isinstance(result, SourceError):
                errors.append(str(result))
            elif isinstance(result, BaseException):
                raise result
            else:
                answers[host] = result
        return answers, list(dict.fromkeys(errors))


def host_named(name: str, hosts: Sequence[Host]) -> Host:
    for host in hosts:
        if host.name.casefold() == name.casefold():
            return host
    known = ", ".join(_some([host.name for host in hosts]))
    raise UnknownInstance(f"{name!r} is not one of the service's hosts ({known})")


def _some(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_HOSTS_NAMED
    return [*lines[:_MOST_HOSTS_NAMED], f"and {rest} more"] if rest > 0 else lines


def _merged(problems: list[Problem]) -> list[Problem]:
    """One of a kind. Lack of memory comes first, because it explains a loop."""
    merged = []
    for kind in ("oom_killed", "crash_loop"):
        if alike := [problem for problem in problems if problem.kind == kind]:
            hosts = [host for problem in alike for host in problem.instances]
            since = min((problem.since for problem in alike if problem.since), default=None)
            merged.append(alike[0].model_copy(update={"instances": hosts, "since": since}))
    return merged
