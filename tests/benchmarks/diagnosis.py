"""How often `watchmate replay` names the root service of recorded incidents.

    python -m tests.benchmarks.diagnosis DATA/rca

Each folder in DATA/rca is a set: incident folders, and a labels.csv with case and root_service.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import astuple, dataclass
from datetime import UTC
from pathlib import Path

import numpy as np

from agent.sources.metric_csv import read_metric_csv, split_column
from agent.sources.text_files import open_text

ERROR_LINE = re.compile(r"error|exception", re.IGNORECASE)
TIMEOUT_SECONDS_PER_CASE = 120


@dataclass
class Tally:
    cases: int = 0
    top1: int = 0
    top3: int = 0
    baseline_top1: int = 0
    baseline_top3: int = 0
    diagnosed: int = 0
    diagnosed_top1: int = 0

    def __add__(self, other):
        return Tally(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def replay(folders):
    """The real command, with no model, configuration or memory of the developer's."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("WATCHMATE_")}
    with tempfile.TemporaryDirectory() as scratch:
        finished = subprocess.run(
            [Path(sys.executable).with_name("watchmate"), "replay", *folders, "--json"],
            env={**environment, "WATCHMATE_DATA_DIR": scratch, "WATCHMATE_EMBEDDING_MODEL": "none"},
            cwd=scratch,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS_PER_CASE * len(folders),
        )
    results = [json.loads(line) for line in finished.stdout.splitlines()]
    if finished.returncode or len(results) != len(folders):
        sys.exit(
            f"replay gave {len(results)} of {len(folders)} results:\n{finished.stderr[-2000:]}"
        )
    return results


def find(folder, name):
    return next((path for path in (folder / name, folder / f"{name}.gz") if path.exists()), None)


def deviations(before, after):
    """The largest deviation after the incident time, by each method that finds any spread."""
    low, middle, high = np.percentile(before, [25, 50, 75])
    found = {}
    if np.ptp(before):
        z_scores = (after - before.mean()) / before.std()
        found |= {"z-score": z_scores.max(), "z-score, both ways": np.abs(z_scores).max()}
    if high > low:
        found["median/IQR"] = (after.max() - middle) / (high - low)
    return found


def trivial_rankings(folder):
    """Services in order of suspicion, by each method that the folder's data allows."""
    with open_text(find(folder, "incident.json")) as stream:
        incident_time = json.load(stream)["time"]
    scores = {}
    if metrics := find(folder, "metrics.csv"):
        for column, (times, values) in read_metric_csv(metrics, UTC).items():
            service, sampled = split_column(column)[0], np.isfinite(values)
            before = values[sampled & (times < incident_time)]
            after = values[sampled & (times >= incident_time)]
            if len(before) and len(after):
                for method, score in deviations(before, after).items():
                    by_service = scores.setdefault(method, Counter())
                    by_service[service] = max(by_service[service], score)
    if logs := find(folder, "logs.jsonl"):
        with open_text(logs) as stream:
            entries = (json.loads(line) for line in stream if line.strip())
            failed = (entry["service"] for entry in entries if ERROR_LINE.search(entry["message"]))
            scores["error lines"] = Counter(failed)
    return {method: [name for name, _ in each.most_common()] for method, each in scores.items()}


def hits(roots, rankings):
    """How many roots come first, and how many are among the first three."""
    pairs = list(zip(roots, rankings, strict=True))
    return tuple(sum(root in ranking[:k] for root, ranking in pairs) for k in (1, 3))


def measure(folder):
    """The set's tally, and the trivial method that does best on it."""
    with open_text(folder / "labels.csv") as stream:
        labels = list(csv.DictReader(stream))
    cases = [folder / label["case"] for label in labels]
    roots = [label["root_service"] for label in labels]

    results = replay(cases)
    ours = [[suspect["service"] for suspect in result["suspects"]] for result in results]
    diagnosed = [i for i, result in enumerate(results) if result["status"] == "diagnosed"]
    right = sum(ours[i][:1] == [roots[i]] for i in diagnosed)

    trivial = [trivial_rankings(case) for case in cases]
    methods = sorted({method for rankings in trivial for method in rankings})
    baselines = {m: hits(roots, [rankings.get(m, []) for rankings in trivial]) for m in methods}
    best = max(baselines, key=baselines.get)
    return Tally(len(cases), *hits(roots, ours), *baselines[best], len(diagnosed), right), best


def row(name, tally, method):
    def share(count, total=tally.cases):
        return f"{count / total:.2f}" if total else "-"

    cells = [
        name,
        str(tally.cases),
        f"{share(tally.top1)} / {share(tally.top3)}",
        f"{share(tally.baseline_top1)} / {share(tally.baseline_top3)}",
        method,
        share(tally.diagnosed),
        share(tally.diagnosed_top1, tally.diagnosed),
    ]
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    data = parser.parse_args().data.resolve()
    sets = sorted(labels.parent for labels in data.glob("*/labels.csv"))
    if not sets:
        parser.error(f"no folder in {data} has a labels.csv")

    print("| Set | Cases | Top-1 / top-3 | Baseline | Its method | Diagnosed | Top-1 of those |")
    print("|---" * 7 + "|")
    total, started = Tally(), time.monotonic()
    for folder in sets:
        tally, method = measure(folder)
        print(row(folder.name, tally, method), flush=True)
        total += tally
    print(row("all", total, "best of each set"))
    print(f"\n{time.monotonic() - started:.0f} s, baselines included")


if __name__ == "__main__":
    main()
