"""`watchmate logs` against plain Drain3: python -m tests.benchmarks.log_digest [DATA]

Each runs as a process of its own on the same file, start-up included. Drain3 has its default
settings, and only clusters the lines. Its speed depends on the format far more than ours does,
so one format is measured alone too. With DATA, real lines are repeated to the same length.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import chain, cycle, islice
from pathlib import Path

from tests.benchmarks.log_lines import FORMATS, generated

DRAIN = "drain3==0.9.11"
# Past its time, Drain3 is stopped, and says how far it got.
RUN_DRAIN = """
import sys, time
from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig

miner = TemplateMiner(config=TemplateMinerConfig())
with open(sys.argv[1], encoding="utf-8") as lines:
    for count, line in enumerate(lines, start=1):
        miner.add_log_message(line.rstrip())
        if count % 1000 == 0 and time.process_time() > float(sys.argv[2]):
            break
print(count)
"""
# As a multiple of our time. Enough to show which is the faster.
DRAIN_TIME_ALLOWED = 4
MOST_MB = 300


@dataclass
class Run:
    output: str
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:7.1f}{self.cpu:7.1f}{self.megabytes:6.0f}"


def run(command, folder, **env):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("WATCHMATE_")}
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=folder, env=inherited | env, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(output, time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak)


def install_drain(folder):
    """It pins old dependencies, so it stays out of the project's environment."""
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder, DRAIN]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    if done.returncode:
        sys.exit(f"cannot install {DRAIN}:\n{done.stderr}")


def read_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from (line.rstrip("\n") for line in lines)


def recorded_lines(path):
    records = sorted(map(json.loads, read_lines(path)), key=lambda record: record["service"])
    return (line for record in records for line in record["message"].rstrip("\n").split("\n"))


def repeated(paths, read, count):
    if not paths:
        sys.exit("DATA must hold rca/SET/CASE/logs.jsonl.gz and logs/SET/access.log.gz")
    return islice(chain.from_iterable(map(read, cycle(paths))), count)


def workloads(data, count):
    """Each is made only when it is measured."""
    found = {"mixed": lambda: generated(count)}
    found |= {name: lambda name=name: generated(count, [name]) for name in FORMATS}
    if data:
        # Cases have random names, so this order mixes the systems.
        cases = sorted(data.glob("rca/*/*/logs.jsonl*"), key=lambda path: path.parent.name)
        access = sorted(data.glob("logs/*/access.log*"))
        found["real-services"] = lambda: repeated(cases, recorded_lines, count)
        found["real-access"] = lambda: repeated(access, read_lines, count)
    return found


def measure(name, lines, count, folder, with_drain):
    """Prints its row, and says whether it passed."""
    path = folder / "benchmark.log"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(line + "\n" for line in lines)
    watchmate = Path(sys.executable).with_name("watchmate")
    ours = run([watchmate, "logs", path, "--json"], folder, WATCHMATE_DATA_DIR=str(folder / "data"))
    if (counted := json.loads(ours.output)["lines"]) != count:
        sys.exit(f"{name}: watchmate counted {counted:,} lines of {count:,}")
    row, passed = f"{name:14}{ours}", ours.megabytes < MOST_MB
    if with_drain:
        command = [sys.executable, "-c", RUN_DRAIN, path, str(DRAIN_TIME_ALLOWED * ours.cpu)]
        drain = run(command, folder, PYTHONPATH=str(folder / "drain"))
        share = int(drain.output) / count
        row += f"   {drain}   {drain.cpu / ours.cpu:.2f}"
        passed &= ours.cpu <= drain.cpu
        if share < 1:
            row += f" and more: Drain3 was stopped after {share:.0%} of the lines"
    print(row, flush=True)
    return passed


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", nargs="?", type=Path)
    options.add_argument("--lines", type=int, default=1_000_000)
    options.add_argument("--only", help=f"logs to measure, such as mixed,{','.join(FORMATS)}")
    options.add_argument("--no-drain", action="store_true")
    given = options.parse_args()
    logs = workloads(given.data, given.lines)
    usual = [name for name in logs if name not in FORMATS or name == "java"]
    names = given.only.split(",") if given.only else usual
    if unknown := set(names) - set(logs):
        options.error(f"no log is called {', '.join(unknown)}; there are {', '.join(logs)}")

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if not given.no_drain:
            install_drain(folder / "drain")
        columns = f"{'wall s':>7}{'CPU s':>7}{'MB':>6}"
        print(f"{given.lines:,} lines; pass mark: at least as fast on each, in under {MOST_MB} MB")
        print(
            f"{'':14}{'Watchmate':>20}   {'Drain3':>20}\n{'':14}{columns}   {columns}   CPU ratio"
        )
        missed = [
            name
            for name in names
            if not measure(name, logs[name](), given.lines, folder, not given.no_drain)
        ]
    if missed:
        sys.exit(f"below the pass mark: {', '.join(missed)}")


if __name__ == "__main__":
    main()
