"""The first search after a large import: python -m tests.benchmarks.first_search

The cases are synthetic, and are searched by keywords alone. Each search is a whole process.
"""

import argparse
import csv
import json
import statistics

from tests.benchmarks.rig import figure, run_in_a_new_folder, verdict
from tests.benchmarks.search_scale import QUERIES, Prose
from tests.benchmarks.startup import timed
from tests.memory.search.incidents import INCIDENTS
from tests.support.process import watchmate

# Two runs of one search differ by about this much.
NOISE = 1.1


def write_cases(path, count):
    prose = Prose()
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["id", "title", "description"])
        for number in range(count):
            case = INCIDENTS[number % len(INCIDENTS)].case
            table.writerow([number, f"{case.title} {prose.of(3)}", f"{case.body} {prose.of(40)}"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    count = parser.parse_args().cases

    async def measure(folder):
        env = {"WATCHMATE_DATA_DIR": str(folder / "data"), "WATCHMATE_EMBEDDING_MODEL": "none"}

        async def cases(*arguments):
            finished = await watchmate("cases", *arguments, "--json", env=env)
            assert finished.status == 0, finished
            return json.loads(finished.out)

        async def search():
            assert (await cases("search", QUERIES[0]))["hits"]

        write_cases(folder / "cases.csv", count)
        _, imported = await timed(cases("import", "cases.csv"))
        first, *later = [(await timed(search()))[1] for _ in range(4)]
        usual = statistics.median(later)
        figure(f"Importing {count} cases: CPU", f"{imported:.1f} s")
        figure("The next three searches: median CPU", f"{usual:.1f} s")
        return verdict("The first search: CPU", f"{first:.1f} s", "no more", first <= NOISE * usual)

    run_in_a_new_folder(measure)


if __name__ == "__main__":
    main()
