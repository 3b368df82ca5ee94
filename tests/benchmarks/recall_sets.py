"""The public sets on which case search is measured."""

import csv
import gzip
import json
from collections import defaultdict
from datetime import datetime
from typing import NamedTuple


class Query(NamedTuple):
    text: str
    # As someone would ask in chat.
    short: str
    answers: set[str]
    # Only cases from before this time may be found.
    until: float | None = None


class Row(NamedTuple):
    name: str
    collection: str
    queries: list[Query]
    # The MRR of plain BM25 over words and Chinese bigrams, measured when the data was collected.
    baseline: float


def _read(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def seconds(created):
    return datetime.fromisoformat(created).timestamp() if created else None


def load(data):
    """The collections of cases by name, the rows, and each collection's queries from elsewhere."""
    reports = _read(data / "hadoop/cases.jsonl.gz")
    articles = _read(data / "k8s-kb-en-zh/cases.jsonl.gz")
    symptoms = _read(data / "k8s-kb-en-zh/queries.jsonl.gz")
    earlier = defaultdict(set)
    with (data / "hadoop/duplicates.csv").open(encoding="utf-8") as lines:
        for link in csv.DictReader(lines):
            earlier[link["query_id"]].add(link["earlier_id"])

    def as_query(report, until=None):
        text = f"{report['title']}\n{report['body']}"
        return Query(text, report["title"], earlier.get(report["id"], set()), until)

    def asked_in(language):
        return [
            Query(s["text"], s["text"].encode()[:140].decode(errors="ignore"), {s["relevant"]})
            for s in symptoms
            if s["lang"] == language
        ]

    # An article's other fields hold the queries and their answers.
    collections = {
        language: [
            {key: article[key] for key in ("id", "title", "body")}
            for article in articles
            if article["lang"] == language
        ]
        for language in ("en", "zh")
    } | {"hadoop": reports}
    duplicates = [as_query(r, seconds(r["created"])) for r in reports if r["id"] in earlier]
    rows = [
        Row("hadoop", "hadoop", duplicates, 0.63),
        Row("en → en", "en", asked_in("en"), 0.78),
        Row("zh → zh", "zh", asked_in("zh"), 0.78),
        Row("zh → en", "en", asked_in("zh"), 0.54),
        Row("en → zh", "zh", asked_in("en"), 0.55),
    ]
    some_reports = [as_query(report) for report in reports[::10]]
    strangers = {"en": some_reports, "zh": some_reports, "hadoop": asked_in("en") + asked_in("zh")}
    return collections, rows, strangers
