"""Recall of past cases: python -m tests.benchmarks.recall DATA/recall"""

import argparse
import asyncio
import gzip
import json
import tempfile
from pathlib import Path
from statistics import mean

from config.settings import MemorySettings, Settings
from memory.importing.importer import import_cases
from memory.keys import Audience
from memory.search.recall import open_search
from memory.store import open_store

OPERATOR = Audience(operator=True)
# Plain BM25 over words and Chinese bigrams, as measured when the data was collected.
BASELINE = {
    ("en", "en"): ".66/.94/.78",
    ("zh", "zh"): ".71/.89/.78",
    ("zh", "en"): ".38/.75/.54",
    ("en", "zh"): ".38/.75/.55",
}


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


async def ask_all(search, queries, k):
    """Recall@1, recall@5 and MRR, and how well `relevant` tells the right article from others."""
    ranks, marked, mistaken = [], [], []
    for query in queries:
        hits = (await search.search(query["text"], OPERATOR, k)).hits
        rank = [hit.case.id for hit in hits].index(query["relevant"]) + 1
        ranks.append(rank)
        if rank == 1:
            marked.append(hits[0].relevant)
        mistaken.append(next(hit for hit in hits if hit.case.id != query["relevant"]).relevant)
    figures = [mean(r == 1 for r in ranks), mean(r <= 5 for r in ranks), mean(1 / r for r in ranks)]
    return (
        "/".join(f"{figure:.2f}".removeprefix("0") for figure in figures)
        + f"  right first hit relevant {mean(marked):.0%}, best wrong hit {mean(mistaken):.0%}"
    )


async def measure(data, language, folder):
    articles = [a for a in read(data / "k8s-kb-en-zh/cases.jsonl.gz") if a["lang"] == language]
    queries = read(data / "k8s-kb-en-zh/queries.jsonl.gz")
    strangers = read(data / "hadoop/cases.jsonl.gz")[::10]
    file = folder / "articles.jsonl"
    # The other fields hold the queries and their answers.
    rows = [{key: article[key] for key in ("id", "title", "body")} for article in articles]
    file.write_text("\n".join(map(json.dumps, rows)))

    for method, model in (("keywords", "none"), ("fused", MemorySettings().embedding_model)):
        settings = Settings(data_dir=folder, memory=MemorySettings(embedding_model=model))
        async with (
            open_store(settings) as store,
            open_search(store, settings, query_seconds=120) as search,
        ):
            await import_cases(store, [file], settings.zone)
            if search.wants_vectors and not await search.ready():
                raise SystemExit(f"{model} cannot be loaded")
            for asked_in in ("en", "zh"):
                asked = [query for query in queries if query["lang"] == asked_in]
                result = await ask_all(search, asked, len(articles))
                baseline = BASELINE[asked_in, language]
                print(f"{asked_in} → {language}  BM25 {baseline}  {method:8} {result}", flush=True)
            found = [
                await search.search(f"{report['title']}\n{report['body']}", OPERATOR, 3)
                for report in strangers
            ]
            share = mean(any(hit.relevant for hit in each.hits) for each in found)
            print(f"{len(found)} Hadoop reports → {language}  {method}: {share:.1%} relevant")


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="holds k8s-kb-en-zh/ and hadoop/")
    data = arguments.parse_args().data
    for language in ("en", "zh"):
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(measure(data, language, Path(folder)))


if __name__ == "__main__":
    main()
