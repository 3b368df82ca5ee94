"""Search with the model's process: a toy model for its life cycle, the real one for meaning."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from config.memory import MemorySettings
from memory.cases.repository import Cases
from memory.keys import Audience
from memory.search import embedder, embeddings
from memory.search.recall import open_search
from tests.memory.search.incidents import INCIDENTS, UNRELATED, case

ANYONE = Audience()
TOY_WORKER = Path(__file__).with_name("scripted_worker.py")


class Toy:
    def __init__(self, folder, settings):
        folder.mkdir()
        self.folder, self.hang = folder, folder / "hang"
        self.settings = with_model(settings, str(folder))

    def lines(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    async def pid(self, number=0):
        await until(lambda: len(self.lines("pids")) > number)
        return int(self.lines("pids")[number])


def with_model(settings, name):
    return settings.model_copy(update={"memory": MemorySettings(embedding_model=name)})


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.fixture
async def toy(monkeypatch, tmp_path, settings, store):
    monkeypatch.setattr(embedder, "WORKER", TOY_WORKER)
    await Cases(store).remember(case("Zookeeper lost quorum"))
    return Toy(tmp_path / "toy", settings)


async def test_the_real_model_finds_an_english_case_from_chinese(store, settings):
    for incident in INCIDENTS:
        await Cases(store).remember(incident.case)
    login = await Cases(store).remember(case("Users cannot log in with their phone number"))
    in_chinese = "用户不能用手机号码登录"
    default = with_model(settings, MemorySettings().embedding_model)

    async with open_search(store, default, query_seconds=120) as search:
        before = await search.search(in_chinese, ANYONE, 1)
        assert await search.ready()
        after = await search.search(in_chinese, ANYONE, 1)
        repeats = [(await search.search(i.chinese, ANYONE, 1)).hits[0] for i in INCIDENTS]
        strangers = [(await search.search(query, ANYONE, 1)).hits[0] for query in UNRELATED]

    assert before.keywords_only and not before.hits[0].relevant
    assert (after.keywords_only, after.hits[0].case, after.hits[0].relevant) == (False, login, True)
    assert [hit.case.id for hit in repeats] == [incident.case.id for incident in INCIDENTS]
    assert sum(hit.relevant for hit in repeats) >= 8
    assert not any(hit.relevant for hit in strangers)


async def test_keywords_answer_while_the_model_loads_and_leaving_ends_it(store, toy):
    toy.hang.touch()
    async with open_search(store, toy.settings) as search:
        search.start_loading()
        pid = await toy.pid()
        found = await search.search("zookeeper quorum", ANYONE, 1)
        assert os.getpriority(os.PRIO_PROCESS, pid) >= min(19, os.nice(0) + 5)

    assert found.keywords_only
    assert found.hits[0].relevant
    assert not running(pid)


async def test_a_hub_that_never_answers_leaves_keywords(store, settings, monkeypatch, tmp_path):
    await Cases(store).remember(case("Zookeeper lost quorum"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        async with open_search(store, with_model(settings, "team/model")) as search:
            assert not await search.ready()
            found = await search.search("zookeeper quorum", ANYONE, 1)

    assert found.keywords_only
    assert found.hits[0].relevant


async def test_text_is_embedded_again_only_for_a_new_model_or_a_lost_cache(store, toy, tmp_path):
    async def times_embedded(model):
        async with open_search(store, model.settings) as search:
            assert await search.ready()
        return model.lines("embedded").count("Zookeeper lost quorum")

    cache = toy.settings.data_dir / "search"
    assert await times_embedded(toy) == 1
    assert await times_embedded(toy) == 1
    shutil.rmtree(cache)
    assert await times_embedded(toy) == 2
    for file in cache.iterdir():
        file.write_bytes(b"garbage" * 1000)
    assert await times_embedded(toy) == 3
    assert await times_embedded(toy) == 3
    assert await times_embedded(Toy(tmp_path / "other", toy.settings)) == 1


async def test_new_cases_are_embedded_unasked_and_without_secrets(store, toy):
    async with open_search(store, toy.settings, query_seconds=60) as search:
        assert await search.ready()
        await Cases(store).remember(case("Vault sealed, password=hunter2hunter2"))
        assert (await search.search("vault password=hunter2hunter2", ANYONE, 1)).hits[0].relevant
        await until(lambda: any("Vault sealed" in text for text in toy.lines("embedded")))

    assert "hunter2" not in "".join(toy.lines("embedded"))


async def test_a_late_reply_is_not_taken_for_the_next_one(toy):
    async with embedder.open_embedder(str(toy.folder)) as model:
        toy.hang.touch()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(model.embed(["first"]), 0.05)
        toy.hang.unlink()
        second = await model.embed(["second"])

    async with embedder.open_embedder(str(toy.folder)) as model:
        assert (await model.embed(["second"]) == second).all()


async def test_only_recent_texts_are_spared_a_second_embedding(toy, monkeypatch):
    monkeypatch.setattr(embedder, "_MOST_RECENT", 2)
    async with embedder.open_embedder(str(toy.folder)) as model:
        first, second, _ = await asyncio.gather(
            model.embed(["disk"]), model.embed(["quorum", "disk", "quorum"]), model.check()
        )
        await model.embed(["lease"])
        await model.embed(["disk"])

    assert (second[1] == first[0]).all() and (second[0] == second[2]).all()
    assert toy.lines("embedded") == ["disk", "quorum", "lease", "disk"]


async def test_a_stalled_model_costs_only_the_vectors(store, toy):
    async with open_search(store, toy.settings, query_seconds=0.05) as search:
        assert await search.ready()
        toy.hang.touch()
        found = await search.search("zookeeper quorum", ANYONE, 1)

    assert found.keywords_only
    assert found.hits[0].relevant


async def test_a_model_that_dies_is_started_again(store, toy, monkeypatch):
    monkeypatch.setattr(embeddings, "FIRST_RETRY_SECONDS", 0)
    async with open_search(store, toy.settings, query_seconds=60) as search:
        assert await search.ready()
        os.kill(await toy.pid(), signal.SIGKILL)
        assert (await search.search("zookeeper quorum", ANYONE, 1)).hits[0].relevant

        await toy.pid(1)
        while not await search.ready():
            await asyncio.sleep(0.02)
        assert not (await search.search("zookeeper quorum", ANYONE, 1)).keywords_only


async def test_the_model_dies_with_a_parent_that_is_killed(toy):
    toy.hang.touch()
    script = (
        "import asyncio, sys; from memory.search import embedder; embedder.WORKER = sys.argv[1];"
        "model = embedder.open_embedder(sys.argv[2]); asyncio.run(model.__aenter__())"
    )
    with subprocess.Popen([sys.executable, "-c", script, TOY_WORKER, toy.folder]) as parent:
        try:
            pid = await toy.pid()
            assert running(pid)
        finally:
            parent.kill()

    await until(lambda: not running(pid))
