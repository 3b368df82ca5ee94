"""A few runbooks, and the library that holds them."""

from contextlib import asynccontextmanager
from pathlib import Path

from memory.runbooks import Runbooks
from memory.search.recall import open_search
from tests.support.full_bot import person

IMPORTER = person("U1")
PAGES = {
    "db/PoolExhausted.md": """\
---
title: Connection pool exhausted
alerts: [OrdersPoolFull]
link: https://wiki.example/pages/4711
---
## Meaning
Every database connection is checked out, so requests wait and time out.
## Impact
Orders fail.
## Mitigation
Restart the service, one instance at a time.
""",
    "node/DiskFull.md": """\
# Disk full
## Symptoms
Writes fail with "No space left on device".
## Diagnosis
Run `du -sh /var/**/*.log`.
## Fix
Delete rotated logs.
""",
    "kafka.md": """\
# Kafka
## KafkaConsumerLag
Consumers fall behind the partition. Add consumers to the group.
## KafkaBrokerOffline
A broker left the cluster. Start it, then rebalance the leaders.
""",
    "证书.md": "# 证书过期\n## 现象\n客户端握手失败，提示证书已过期。\n"
    "## 处理\n续期后重新加载网关。\n",
}


def write(folder, pages=PAGES):
    for path, text in pages.items():
        file = Path(folder, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path(folder)


@asynccontextmanager
async def library(store, settings):
    async with open_search(store, settings) as search:
        yield Runbooks(store, settings, search)


async def ids(runbooks):
    return [page.id for page in await runbooks.pages()]
