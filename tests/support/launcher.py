"""Forks `watchmate` from a process that has imported it, since importing is most of a short run.

Each run is still a process of its own, with its own folder, environment, streams and signals.
"""

import asyncio
import gc
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_IMPORTS = {
    "SLACK_": "bot.chat.slack.adapter",
    "FEISHU_": "bot.chat.feishu.adapter",
    "OPENAI_": "agent.reasoners.model.reasoner",
}
# A library may read any other variable as it is imported.
_READ_LATER = ("WATCHMATE_", "SLACK_", "FEISHU_", "OPENAI_", "COLUMNS", "PYTEST_CURRENT_TEST")


class Forked:
    """As much of `asyncio.subprocess.Process` as the tests use."""

    def __init__(self, pid, reports):
        self.pid, self.returncode = pid, None
        self._ended = asyncio.create_task(self._watch(reports))

    async def _watch(self, reports):
        self.returncode = int(await reports.readline())

    async def wait(self):
        await asyncio.shield(self._ended)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


class Launcher:
    def __init__(self):
        self._environment = _read_early(os.environ)
        self._process = self._orders = None

    def suits(self, environment):
        return _read_early(environment) == self._environment

    async def fork(self, command, environment, streams, cleanup):
        """`streams` are three descriptors. `cleanup` is an exit stack that outlasts the run."""
        if self._process is None:
            self._start()
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._orders, [b"."], [*streams, theirs.fileno()])
        reports, writer = await asyncio.open_connection(sock=ours)
        cleanup.callback(writer.close)
        writer.write(json.dumps([command, environment, str(Path.cwd())]).encode() + b"\n")
        pid = await reports.readline()
        assert pid, self._process.communicate()[1].decode()
        return Forked(int(pid), reports)

    def close(self):
        if self._process:
            self._orders.close()
            self._process.communicate()

    def _start(self):
        self._orders, theirs = socket.socketpair()
        with theirs:
            # Pipes, because Python remembers whether its first streams could seek.
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=self._environment,
                cwd="/",
            )


def _read_early(environment):
    return {name: value for name, value in environment.items() if not name.startswith(_READ_LATER)}


def load_what_every_run_needs():
    from agent.vocabulary import vocabulary
    from bot.pipeline.reader import warm_up
    from bot.views.words import all_wording

    for module in ("bot.app", "bot.logging_setup", "config.loader", "sqlalchemy.dialects.sqlite"):
        importlib.import_module(module)
    all_wording()
    vocabulary()
    warm_up()


def start_workers_on_demand():
    """`ask` warms its workers at once, which takes seconds, and most tests then read no log."""
    worker = importlib.import_module("agent.sources.common.worker")
    worker._warm = lambda: asyncio.Event().wait()


def _take_orders(orders):
    """Returns only in a forked process that is ready to be the program."""
    gc.disable()
    load_what_every_run_needs()
    while descriptors := socket.recv_fds(orders, 1, 4)[1]:
        *streams, line = descriptors
        with socket.socket(fileno=line) as caller, caller.makefile("rw", 1) as reports:
            command, environment, folder = json.loads(reports.readline())
            for prefix, module in _IMPORTS.items():
                if any(name.startswith(prefix) for name in environment):
                    importlib.import_module(module)
            gc.freeze()
            if os.fork() == 0:
                orders.close()
                _fork_and_report(streams, reports)
                for number, stream in enumerate(streams):
                    os.dup2(stream, number)
                    os.close(stream)
                os.chdir(folder)
                os.environ.update(environment)
                sys.argv = command
                gc.enable()
                return
        for stream in streams:
            os.close(stream)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _fork_and_report(streams, reports):
    """Returns in the program. Its parent stays to report its end."""
    if pid := os.fork():
        with suppress(BaseException):
            for stream in (0, 1, 2, *streams):
                os.close(stream)
            print(pid, file=reports, flush=True)
            print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), file=reports, flush=True)
        os._exit(0)


if __name__ == "__main__":
    from bot.cli.main import main

    _take_orders(socket.socket(fileno=int(sys.argv[1])))
    if "serve" in sys.argv:
        start_workers_on_demand()
    main()
