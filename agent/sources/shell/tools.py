"""Runs read-only commands that the operator has named. A model picks one, and writes none."""

import asyncio
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from agent.catalog import Catalog
from agent.evidence import Finding
from agent.sources.protocols import CommandOutput, Shell, SourceError
from agent.sources.shell.local import LocalMachine
from agent.sources.shell.machine import Machine
from agent.sources.shell.remote import RemoteMachine
from agent.sources.source import Check, failed_check
from agent.tools.context import ToolContext
from agent.tools.tool import ShortText, Tool, describe_errors
from config.command_lines import filled
from config.commands import CommandSettings
from memory.phrases import Refusal, names, say, shorten
from memory.redaction import Redactor
from memory.wording import message

_CONNECT_SECONDS = 15
_LINE_CHARACTERS = 400
# So few lines from a command that failed are its complaint, and no evidence.
_COMPLAINT_LINES = 3
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f]")
# A shell's own command, such as echo, is found under its bare name.
_IS_INSTALLED = 'p=$(command -v "$1") && { test "$p" = "${p##*/}" || test -x "$p"; } || exit 1'
_PLACES = {"service": "needs service", "bot": "on the bot's machine", "hosts": "on its own hosts"}


message("subject.run_diagnostic_command", en="Diagnostic command", zh="诊断命令")


class _Call(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    command: ShortText
    service: ShortText | None = None
    instance: ShortText | None = None
    arguments: dict[str, Any] | None = None


def diagnostic_tool(
    commands: Mapping[str, CommandSettings], environment: str, redactor: Redactor
) -> Tool[Finding] | None:
    offered = {
        name: command
        for name, command in commands.items()
        if not command.environments or environment in command.environments
    }
    return DiagnosticTool(offered, redactor) if offered else None


class DiagnosticTool(Tool[Finding]):
    name = "run_diagnostic_command"
    is_about_a_service = True

    def __init__(self, commands: Mapping[str, CommandSettings], redactor: Redactor) -> None:
        self._commands = commands
        self._redactor = redactor
        # It names no service and no host, because a limited channel's model reads it too.
        listing = "; ".join(_usage(name, command) for name, command in commands.items())
        self.description = (
            f"Runs one read-only command. `instance` is a pod or host. Commands: {listing}"
        )

    def schema(self) -> dict[str, Any]:
        schema = _Call.model_json_schema()
        schema["properties"]["command"]["enum"] = list(self._commands)
        return schema

    def check(self, args: Mapping[str, Any], catalog: Catalog) -> dict[str, Any]:
        try:
            call = _Call.model_validate(args)
        except ValidationError as error:
            reason = describe_errors(error)
            raise Refusal(say("refusal.bad_arguments", tool=self.name, reason=reason)) from None
        command = self._commands.get(call.command)
        if command is None:
            raise Refusal(say("command.unknown", name=call.command, known=names(self._commands)))
        if catalog.shared.is_limited and command.where != "service":
            raise Refusal(say("command.limited", name=call.command))
        checked = {
            "command": call.command,
            "service": _service(call, command, catalog),
            "instance": _instance(call, command),
            "arguments": _values(call, command),
        }
        return {name: value for name, value in checked.items() if value}

    def free_text(self, args: Mapping[str, Any]) -> list[str]:
        return [*map(str, args.get("arguments", {}).values()), args.get("instance", "")]

    async def invoke(
        self, args: Mapping[str, Any], catalog: Catalog, context: ToolContext | None = None
    ) -> Finding:
        call = _Call.model_validate(self.check(args, catalog))
        command = self._commands[call.command]
        argv = filled(command.run, call.arguments or {})
        limits = (command.timeout_seconds, command.max_output_bytes)
        if command.where == "service":
            shell = catalog.services[call.service or ""].get(Shell)
            if shell is None:
                raise Refusal(say("command.no_shell", service=call.service or ""))
            output = await shell.run(argv, call.instance, *limits)
        else:
            machines = _machines(command)
            machine = next((m for m in machines if m.name == call.instance), machines[0])
            try:
                output = (await machine.run(argv, *limits)).as_output(machine.name)
            finally:
                await machine.close()
        return await asyncio.to_thread(self._finding, call.command, argv, output)

    def _finding(self, name: str, argv: Sequence[str], output: CommandOutput) -> Finding:
        command, where = self._commands[name], output.where
        text = _COLOUR.sub("", output.text)
        if output.truncated or output.status is None:
            text = _without_unfinished(text)
        redacted = self._redactor.redact(text).splitlines()
        lines = [short for line in redacted if (short := shorten(line, _LINE_CHARACTERS))]
        gaps = []
        if output.truncated:
            gaps.append(say("command.cut", name=name, where=where, size=command.max_output_bytes))
        elif output.status is None:
            seconds = command.timeout_seconds
            gaps.append(say("command.timeout", name=name, where=where, seconds=seconds))
        elif output.status:
            gaps.append(say("command.failed", name=name, where=where, status=output.status))
        shown = [say("command.line", line=line) for line in lines]
        source = f"{where}: {self._redactor.redact(shlex.join(argv))}"
        if output.status and not output.truncated and len(lines) <= _COMPLAINT_LINES:
            return Finding(gaps=[say("joined", parts=[*gaps, *shown])], source=source)
        if not lines:
            silent = [] if gaps else [say("command.silent", name=name, where=where)]
            return Finding(facts=silent, gaps=gaps, source=source)
        first = say("command.printed", name=name, where=where, line=lines[0])
        return Finding(facts=[first, *shown[1:]], gaps=gaps, source=source)


def _usage(name: str, command: CommandSettings) -> str:
    arguments = ", ".join(
        f"{key}{'' if argument.default is None else '?'}: {argument.shape}"
        for key, argument in command.arguments.items()
    )
    return " ".join(f"{name}({arguments}) [{_PLACES[command.where]}] {command.description}".split())


def _service(call: _Call, command: CommandSettings, catalog: Catalog) -> str | None:
    if call.service is None:
        if command.where == "service":
            raise Refusal(say("command.needs_service", name=call.command))
        return None
    service = catalog.resolve(call.service)
    if command.services and not any(catalog.find(name) is service for name in command.services):
        raise Refusal(say("command.other_service", name=call.command, service=service.name))
    return service.name


def _instance(call: _Call, command: CommandSettings) -> str | None:
    """A service's shell checks its own instances."""
    if call.instance is None or command.where == "service":
        return call.instance
    known = [machine.name for machine in _machines(command)]
    for host in known:
        if host.casefold() == call.instance.casefold():
            return host
    raise Refusal(say("command.other_host", name=call.command, known=names(known)))


def _values(call: _Call, command: CommandSettings) -> dict[str, int | str]:
    given = call.arguments or {}
    if unknown := sorted(given.keys() - command.arguments.keys()):
        raise Refusal(say("command.unknown_argument", name=call.command, argument=unknown[0]))
    values = {}
    for key, argument in command.arguments.items():
        value = argument.accepted(argument.default if given.get(key) is None else given[key])
        if value is None:
            raise Refusal(
                say("command.bad_argument", name=call.command, argument=key, shape=argument.shape)
            )
        values[key] = value
    return values


def _without_unfinished(text: str) -> str:
    """Drops the last line, or a single line's last word: the redactor may miss half a secret."""
    return text.rpartition("\n" if "\n" in text else " ")[0]


def _machines(command: CommandSettings) -> list[Machine]:
    if command.ssh is None:
        return [LocalMachine()]
    return [RemoteMachine(host, command.ssh, _CONNECT_SECONDS) for host in command.ssh.hosts]


async def check_commands(commands: Mapping[str, CommandSettings]) -> list[Check]:
    """Logs in and looks for each program. It runs none of them."""
    checks = []
    for name, command in commands.items():
        if command.where == "service":
            detail = f"well defined; {command.run[0]} is not looked for where services run"
            checks.append(Check(name, "ok", detail))
        else:
            checks += await asyncio.gather(
                *(_look_for(name, command.run[0], machine) for machine in _machines(command))
            )
    return checks


async def _look_for(name: str, program: str, machine: Machine) -> Check:
    label = f"{name} on {machine.name}"
    try:
        argv = ["/bin/sh", "-c", _IS_INSTALLED, "sh", program]
        outcome = await machine.run(argv, _CONNECT_SECONDS, 8000)
    except SourceError as error:
        return failed_check(label, error)
    finally:
        await machine.close()
    if outcome.status == 0:
        return Check(label, "ok", f"{program} is there")
    if outcome.status == 1 and not outcome.stdout:
        return Check(label, "failed", f"{program} is not there", "Install it, or give its path.")
    fix = "Check that the user has a login shell, and that the host has timeout."
    return Check(label, "failed", f"could not look for {program}", fix)
