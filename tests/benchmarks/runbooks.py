"""Measures runbook search through the public commands: python -m tests.benchmarks.runbooks DATA

DATA holds runbooks/prometheus-operator, runbooks/tidb-zh and, for strangers' queries, recall/.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tests.benchmarks import recall_sets

PROGRAM = Path(sys.executable).with_name("watchmate")
QUESTIONS = yaml.safe_load(Path(__file__).with_name("runbook_questions.yaml").read_text("utf-8"))
ALERTS, MANUAL = "prometheus-operator", "tidb-zh"
# Plain BM25, measured when the data was collected.
BASELINES = {"summary": 0.86, "description": 0.72, "name and summary": 0.94}
RECALL_TARGET, RELEVANT_TARGET, STRANGERS_TARGET = 0.90, 0.80, 0.05


def rows_of(name, data):
    """Each row's queries, with the names of the pages that answer them."""
    lines = (data / "runbooks" / ALERTS / "queries.jsonl").read_text("utf-8").splitlines()
    alerts = [json.loads(line) for line in lines]
    rows = {}
    if name == ALERTS:
        for row, form in (
            ("summary", "{summary}"),
            ("description", "{description}"),
            ("name and summary", "{alert} {summary}"),
        ):
            rows[row] = [
                (form.format(**alert), [Path(alert["runbook"]).stem])
                for alert in alerts
                if alert["runbook"]
            ]
        unanswered = [alert["summary"] for alert in alerts if not alert["runbook"]]
        rows["alerts that have no runbook"] = [(text, []) for text in unanswered]
    else:
        rows["another domain: Kubernetes alerts"] = [(alert["summary"], []) for alert in alerts]
    for row, questions in QUESTIONS[name].items():
        rows[f"{row} (model-labelled)"] = list(questions.items())
    reports = recall_sets.load(data / "recall")[2]["en"]
    rows["another domain: Hadoop bug titles"] = [(report.short, []) for report in reports]
    rows["another domain: a shop (model-written)"] = [(q, []) for q in QUESTIONS["unanswered"]]
    return rows


def search(folder, queries, home, model):
    """The first five hits of each query."""
    home.mkdir(parents=True, exist_ok=True)
    environment = {k: v for k, v in os.environ.items() if not k.startswith("WATCHMATE_")}
    environment["WATCHMATE_DATA_DIR"] = str(home)
    if model:
        environment["WATCHMATE_EMBEDDING_MODEL"] = model

    def run(*arguments, stdin=""):
        done = subprocess.run(
            [PROGRAM, "runbooks", *arguments, "--json"],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=environment,
            cwd=home,
        )
        if done.returncode or "keywords alone" in done.stderr:
            raise SystemExit(done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    run("import", folder)
    lines = "".join(" ".join(query.split()) + "\n" for query in queries)
    return [result["hits"] for result in run("search", "-", stdin=lines)]


def describe(row, asked, found):
    count = len(asked)
    if not asked[0][1]:
        wrong = sum(any(hit["relevant"] for hit in hits) for hits in found)
        aim = f" (target: under {STRANGERS_TARGET:.0%})" if row.startswith("another") else ""
        return f"{row}: a relevant hit for {wrong} of {count}, {wrong / count:.1%}{aim}"
    marks = [
        [Path(hit["id"]).stem in answers for hit in hits]
        for (_, answers), hits in zip(asked, found, strict=True)
    ]
    right = [hits[0]["relevant"] for hits, own in zip(found, marks, strict=True) if own[0]]
    aims = [f"BM25 {BASELINES[row]:.2f}"] if row in BASELINES else []
    aims += [f"target {RECALL_TARGET:.2f}"] if row == "summary" else []
    return (
        f"{row}: recall@1 {len(right)} of {count}, {len(right) / count:.3f}"
        f"{' (' + ', '.join(aims) + ')' if aims else ''}; "
        f"recall@5 {sum(map(any, marks)) / count:.2f}; "
        f"right first hits marked relevant {sum(right) / max(1, len(right)):.0%}"
        f" (target {RELEVANT_TARGET:.0%})"
    )


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--model", help="the embedding model; none for keywords alone")
    arguments.add_argument("--only", choices=(ALERTS, MANUAL))
    arguments.add_argument("--keep", type=Path, help="a folder that keeps vectors between runs")
    options = arguments.parse_args()
    data = options.data.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [options.only] if options.only else [ALERTS, MANUAL]:
            rows, home = rows_of(name, data), Path(options.keep or scratch).resolve() / name
            queries = [text for asked in rows.values() for text, _ in asked]
            found = iter(search(data / "runbooks" / name, queries, home, options.model))
            print(f"Runbooks: {name}")
            for row, asked in rows.items():
                print(f"  {describe(row, asked, [next(found) for _ in asked])}", flush=True)


if __name__ == "__main__":
    main()
