import shutil
from pathlib import Path

import pytest

from config.errors import InputError
from config.runbooks import RunbookSettings
from tests.memory.runbooks.shelves import IMPORTER, PAGES, ids, library, write


@pytest.fixture
async def runbooks(store, settings):
    async with library(store, settings) as opened:
        await opened.folders.add(write("books"), IMPORTER)
        yield opened


async def kinds(store):
    return [entry["kind"] async for entry in store.audit.entries() if "runbook" in entry["kind"]]


async def test_edits_renames_and_deletions_are_followed(runbooks):
    write("books", {"kafka.md": "# Kafka\nThe zookeeper session expired.", "new.md": "Text"})
    Path("books/node/DiskFull.md").rename("books/NodeDiskFull.md")
    Path("books/证书.md").unlink()
    await runbooks.folders.sync()

    assert await ids(runbooks) == ["NodeDiskFull.md", "db/PoolExhausted.md", "kafka.md", "new.md"]
    assert (await runbooks.search("zookeeper session expired", 1))[0].id == "kafka.md"
    assert await runbooks.for_alert("KafkaConsumerLag", None) is None


async def test_importing_again_changes_nothing(runbooks, store):
    again = await runbooks.folders.add(Path("books/../books"), IMPORTER)
    await runbooks.folders.sync()
    assert again.counts() == {"added": 0, "updated": 0, "unchanged": len(PAGES), "removed": 0}
    assert await kinds(store) == ["runbooks_synced"]


@pytest.mark.parametrize("left_empty", [False, True])
async def test_pages_outlive_a_folder_that_is_not_mounted(runbooks, left_empty):
    shutil.rmtree("books")
    if left_empty:
        Path("books").mkdir()
    await runbooks.folders.sync(drop_unlisted=True)
    assert await ids(runbooks) == sorted(PAGES)
    assert list(runbooks.folders.problems) == [str(Path("books").absolute())]


async def test_a_page_that_becomes_unreadable_keeps_its_last_text(runbooks):
    write("books", {"kafka.md": b"\0\0\1"})
    await runbooks.folders.sync()
    assert "Add consumers" in (await runbooks.get("kafka.md")).text


async def test_two_folders_may_hold_one_path(runbooks):
    pages = {"kafka.md": "Another team's Kafka", "DiskFull.md": PAGES["node/DiskFull.md"]}
    synced = await runbooks.folders.add(write("other", pages), IMPORTER)
    assert synced.other_ids == {"kafka.md": "other/kafka.md"}
    assert synced.copies == {"DiskFull.md": "node/DiskFull.md"}

    await runbooks.folders.remove(Path("books"), IMPORTER)
    await runbooks.folders.sync()
    assert await ids(runbooks) == ["DiskFull.md", "other/kafka.md"]


async def test_another_process_sees_an_import_and_a_removal(runbooks, store, settings):
    async with library(store, settings) as other:
        assert await ids(other) == sorted(PAGES)
        assert await runbooks.folders.remove(Path("books"), IMPORTER) == len(PAGES)
        await other.folders.sync()
        assert await other.search("disk full", 5) == []
    assert await kinds(store) == ["runbooks_synced", "runbooks_removed"]


async def test_a_configured_folder_goes_with_its_setting(store, settings):
    configured = settings.model_copy(update={"runbooks": RunbookSettings(folders=[write("books")])})
    async with library(store, configured) as runbooks:
        await runbooks.folders.sync()
        with pytest.raises(InputError, match=r"runbooks\.folders"):
            await runbooks.folders.remove(Path("books"), IMPORTER)
    async with library(store, settings) as runbooks:
        await runbooks.folders.sync()
        assert await ids(runbooks) == sorted(PAGES)
        await runbooks.folders.sync(drop_unlisted=True)
        assert await ids(runbooks) == []
