"""Investigations without a pause: python -m tests.benchmarks.soak [--count 100]

A few people each ask again as soon as they have denied their last card, or the one that they were
linked to, on both platforms. The model answers at once. Every investigation leaves a case, so the
search index grows with them.
"""

import argparse
import asyncio
import statistics

from tests.benchmarks.load import converse, count_cards, tally
from tests.benchmarks.rig import a_rig, figure, run_in_a_new_folder, verdict

ASKERS = 8
CHANNELS = 50
SAMPLES = 10
# Over the second half, when whatever is loaded or cached on first use has been.
MOST_GROWTH = 0.05
TABLE_SIZES = """
    SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) GROUP BY tbl_name
"""


async def investigate(rig, numbers):
    async def keep_asking():
        for number in numbers:
            async with asyncio.timeout(300):
                await converse(rig, number, CHANNELS, [])

    await asyncio.gather(*(keep_asking() for _ in range(ASKERS)))


def stored_bytes(rig):
    sizes = dict(rig.query(TABLE_SIZES))
    cached = (path for path in rig.data_dir.glob("search/**/*") if path.is_file())
    return {**sizes, "(search cache)": sum(path.stat().st_size for path in cached)}


def report_storage(before, after, count):
    grown = {name: (size - before.get(name, 0)) / count for name, size in after.items()}
    figure("Bytes stored an investigation", f"{sum(grown.values()):,.0f}")
    for name, size in sorted(grown.items(), key=lambda item: -item[1]):
        if size >= 100:
            figure(f"  {name}", f"{size:,.0f}")


def report_memory(samples):
    """`samples` are (investigations, the bot's MB, its workers' MB)."""
    counts, own, _ = zip(*samples[SAMPLES // 2 - 1 :], strict=True)
    slope, start = statistics.linear_regression(counts, own)
    growth = slope * (counts[-1] - counts[0]) / (start + slope * counts[0])
    figure("Memory kept an investigation, second half", f"{slope * 1000:.1f} kB")
    name, target = "Memory growth, second half", f"{MOST_GROWTH:.0%}"
    return verdict(name, f"{growth:.1%}", target, growth <= MOST_GROWTH)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--embedding-model", help="Such as none. Default: the product's own.")
    options = parser.parse_args()
    step = max(1, options.count // SAMPLES)
    count = step * SAMPLES

    async def measure(folder):
        async with a_rig(folder, CHANNELS, 0, options.embedding_model) as rig:
            before, samples = stored_bytes(rig), []
            print(f"{'done':>6}{'bot MB':>9}{'workers MB':>12}{'bot CPU ms each':>17}")
            for done in range(step, count + 1, step):
                cpu, _ = rig.cpu_seconds()
                await investigate(rig, iter(range(done - step, done)))
                own, workers = rig.resident_mb()
                samples.append((done, own, workers))
                each = (rig.cpu_seconds()[0] - cpu) / step * 1000
                print(f"{done:6}{own:9.1f}{workers:12.1f}{each:17.0f}", flush=True)
            async with asyncio.timeout(300):
                await rig.drained()
            report_storage(before, stored_bytes(rig), count)
            figure("Threads with a card of their own", count_cards(rig))
            lost, doubled = tally(rig, count, rig.audited())
            is_whole = verdict("Lost or doubled", lost + doubled, 0, not lost + doubled)
            return report_memory(samples) and is_whole

    run_in_a_new_folder(measure)


if __name__ == "__main__":
    main()
