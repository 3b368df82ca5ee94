import pytest
from aiohttp import web

from config.memory import MemorySettings
from tests.emulators.embeddings import KEY, embeddings_server
from tests.memory.runbooks.shelves import IMPORTER, library, write

POOL, DISK = "db/PoolExhausted.md", "node/DiskFull.md"


@pytest.fixture
async def runbooks(store, settings):
    async with library(store, settings) as opened:
        await opened.folders.add(write("books"), IMPORTER)
        yield opened


@pytest.fixture
async def embedded(store, settings):
    async with embeddings_server() as server:
        memory = MemorySettings(
            embedding_model="small", embedding_url=server.url, embedding_api_key=KEY
        )
        async with library(store, settings.model_copy(update={"memory": memory})) as runbooks:
            await runbooks.folders.add(write("books"), IMPORTER)
            yield runbooks, server


@pytest.mark.parametrize(
    ("query", "page", "section"),
    [
        ("we ran out of DB connections", POOL, "Mitigation"),
        ("连接池耗尽", POOL, "Mitigation"),
        ("write /var/lib/x: no space left on device", DISK, "Fix"),
        ("consumers are behind on a partition", "kafka.md", "KafkaConsumerLag"),
        ("证书过期了怎么办", "证书.md", "处理"),
        ("handshake fails, certificate expired", "证书.md", "处理"),
    ],
)
async def test_a_symptom_leads_to_what_to_do(runbooks, query, page, section):
    first, *others = await runbooks.search(query, 9)
    assert (first.id, first.section, first.relevant) == (page, section, True)
    assert [other.relevant for other in others] == [False] * 3


@pytest.mark.parametrize(
    "query", ["why is the service failing?", "emails to customers bounce", "服务出什么问题了", "?"]
)
async def test_nothing_is_relevant_to_another_trouble(runbooks, query):
    assert [hit.relevant for hit in await runbooks.search(query, 2)] == [False, False]


async def test_a_lone_page_is_judged_like_one_of_many(store, settings):
    async with library(store, settings) as runbooks:
        await runbooks.folders.add(write("books") / DISK, IMPORTER)
        [fitting], [other] = [await runbooks.search(q, 5) for q in ("disk is full", "DNS fails")]
    assert (fitting.id, fitting.relevant, other.relevant) == ("DiskFull.md", True, False)


@pytest.mark.parametrize(
    ("name", "link", "page", "section"),
    [
        ("PoolExhausted", None, POOL, "Mitigation"),
        ("orders_pool_full", None, POOL, "Mitigation"),
        ("KafkaBrokerOffline", None, "kafka.md", "KafkaBrokerOffline"),
        ("Other", "https://books.example/runbooks/node/diskfull/", DISK, "Fix"),
        (
            "Other",
            "https://git.example/ops/blob/main/node/DiskFull.md#diagnosis",
            DISK,
            "Diagnosis",
        ),
        ("Other", "https://wiki.example/pages/4711", POOL, "Mitigation"),
        ("Other", "https://books.example/%E8%AF%81%E4%B9%A6.html", "证书.md", "处理"),
        ("KafkaConsumerLag", "https://books.example/kafka", "kafka.md", "KafkaConsumerLag"),
        ("DiskFull", "https://books.example/moved", DISK, "Fix"),
    ],
)
async def test_an_alert_finds_its_page(runbooks, name, link, page, section):
    hit = await runbooks.for_alert(name, link)
    assert (hit.id, hit.section, hit.score) == (page, section, 1)


async def test_an_unknown_or_ambiguous_name_finds_none(runbooks):
    await runbooks.folders.add(write("more", {"db/DiskFull.md": "Vacuum."}), IMPORTER)
    assert await runbooks.for_alert("NoSuchAlert", "https://books.example/") is None
    assert await runbooks.for_alert("DiskFull", None) is None
    assert (
        await runbooks.for_alert("DiskFull", "https://x.example/db/diskfull")
    ).excerpt == "Vacuum."


@pytest.mark.parametrize(
    "query", ["[FIRING] OrdersPoolFull: disk full", "disk full? https://wiki.example/pages/4711."]
)
async def test_a_page_that_the_query_names_comes_first(runbooks, query):
    assert [hit.id for hit in await runbooks.search(query, 2)] == [POOL, DISK]


async def test_meaning_finds_a_page_that_shares_no_word(embedded):
    runbooks, server = embedded
    server.same = {"platte": "disk", "voll": "full"}
    assert (await runbooks.search("Platte voll", 1))[0].score == 0
    assert await runbooks.ready()
    assert (await runbooks.search("Platte voll", 1))[0].id == DISK


async def test_only_what_changed_is_embedded_again(embedded):
    runbooks, server = embedded
    await runbooks.ready()
    server.texts.clear()
    write("books", {"new.md": "# New\nUse password=hunter2hunter2"})
    await runbooks.folders.sync()
    assert await runbooks.ready()
    [sent] = server.texts
    assert sent.startswith("New. Use password=") and "hunter2" not in sent


async def test_keywords_serve_while_the_endpoint_refuses(embedded):
    runbooks, server = embedded
    await runbooks.ready()
    server.faults = [web.Response(status=400)]
    [hit] = await runbooks.search("no space left on device", 1)
    assert (hit.id, hit.relevant, server.faults) == (DISK, True, [])
