"""Finds and runs the real servers that install.sh has installed. A missing one is a failure."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

FOLDER = Path(os.environ.get("TEST_SERVERS_DIR", "/var/tmp/watchmate-servers"))


def program(name):
    places = os.pathsep.join([str(FOLDER / "bin"), os.environ["PATH"], "/usr/sbin"])
    found = shutil.which(name, path=places)
    assert found, f"{name} is not installed; run make test-servers"
    return found


@contextmanager
def running(argv, log, is_ready, seconds=60, **options):
    """Yields the process once `is_ready()` is true. Until then, that may also raise."""
    with Path(log).open("ab") as output:
        process = subprocess.Popen(
            list(map(str, argv)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **options,
        )
    try:
        deadline = time.monotonic() + seconds
        while not _holds(is_ready):
            is_starting = process.poll() is None and time.monotonic() < deadline
            assert is_starting, f"{argv[0]} did not start:\n{Path(log).read_text()[-3000:]}"
            time.sleep(0.1)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _holds(condition):
    with suppress(Exception):
        return condition()
    return False
