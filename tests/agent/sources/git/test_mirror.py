"""Fetching, and what must never be run, written or shown."""

import asyncio
import subprocess

import pytest

from agent.catalog import Catalog, Service, Shared
from agent.sources.git.repository import Repository
from agent.sources.git.tools.reading import read_code, read_commit
from agent.sources.protocols import Signal, SourceError, Subject
from memory.keys import ServiceKey
from memory.phrases import Refusal
from tests.support.full_bot import eventually
from tests.support.repositories import Repo, git_server, git_source, mirrored
from tests.support.sources import tool_context, worded

TOKEN = "a-token-for-reading"


@pytest.fixture
def repo(tmp_path):
    made = Repo(tmp_path / "repos" / "shop")
    made.commit("Start", {"orders/app.py": "x = 1\n"}, tag="v1")
    return made


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def read(tool, repository, is_limited=False, **args):
    key = ServiceKey(environment="production", name="orders")
    service = Service(key, capabilities={Repository: Signal(repository, "")})
    catalog = Catalog("production", [service], Shared(is_limited=is_limited))
    try:
        found = await tool.invoke({"service": "orders", **args}, catalog, tool_context(catalog))
    except Refusal as refusal:
        return worded(refusal.reason)
    return worded(*found.facts, *found.gaps)


async def checked(data_dir, **settings):
    async with git_source(data_dir, **settings) as source:
        source.capabilities(Subject("orders"))
        return await source.check()


async def test_a_token_is_sent_and_kept_nowhere(repo, tmp_path):
    with git_server(repo.folder.parent, f"x-access-token:{TOKEN}") as server:
        url, data = f"{server.url}/shop", tmp_path / "data"
        for token in (None, "a-wrong-token"):
            [check] = await checked(data, url=url, token=token)
            assert check.state == "failed" and "Set a token" in check.fix
            assert "wrong" not in check.detail
        fetched, lacking = await checked(data, url=url, token=TOKEN, paths=["orders", "gone"])
    assert fetched.state == "ok" and lacking.detail == "the default branch has no gone"
    assert not any(TOKEN.encode() in each for each in contents(data).values())
    assert not any("receive-pack" in path for path, _ in server.requests)


async def test_a_token_does_not_follow_a_redirect(repo, tmp_path):
    root = repo.folder.parent
    with git_server(root) as first, git_server(root, f"x-access-token:{TOKEN}") as second:
        first.moved_to = second.url
        [check] = await checked(tmp_path, url=f"{first.url}/shop", token=TOKEN)
    assert check.state == "failed"
    assert {authorization for _, authorization in second.requests} == {None}


async def test_a_fetch_that_hangs_is_killed_whole_and_the_next_one_works(repo, tmp_path):
    with git_server(repo.folder.parent) as server:
        url = f"{server.url}/shop"
        server.open.clear()
        async with git_source(tmp_path, url=url) as source:
            mirror = source.code(Subject("orders"), None).reader.mirror
            await source.discover([])
            await eventually(lambda: server.requests)
            with pytest.raises(SourceError, match="still being copied"):
                await mirror.require(0.01)
        await eventually(lambda: url.encode() not in subprocess.check_output(["ps", "-eo", "args"]))
        [check] = await checked(tmp_path, url=url, fetch_timeout_seconds=0.3)
        assert check.state == "failed" and "within 0.3 s" in check.detail
        (mirror.folder / "refs" / "heads" / "main.lock").touch()
        server.open.set()
        both = await asyncio.gather(checked(tmp_path, url=url), checked(tmp_path, url=url))
    assert [check.state for [check] in both] == ["ok", "ok"]


async def test_a_version_newer_than_the_mirror_is_fetched(repo, tmp_path):
    async with mirrored(tmp_path, folder=str(repo.folder)) as repository:
        repo.commit("Later", {"orders/app.py": "x = 2\n"}, tag="v2")
        assert "+x = 2" in await read(read_commit, repository, commit="v2")
        assert "no tag or commit for v3" in await read(read_commit, repository, commit="v3")


async def test_nothing_in_a_repository_or_a_home_folder_is_run_or_written(
    repo, tmp_path, monkeypatch
):
    repo.commit(
        "Attributes", {".gitattributes": "* diff=own filter=own\n", "a.py": "y\n"}, tag="v2"
    )
    script = tmp_path / "hooks" / "reference-transaction"
    script.parent.mkdir()
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    script.chmod(0o755)
    programs = ("diff.external", "diff.own.textconv", "filter.own.smudge", "core.fsmonitor")
    for key in (*programs, "uploadpack.packObjectsHook", "core.hooksPath"):
        for file in (repo.folder / ".git" / "config", tmp_path / ".gitconfig"):
            repo.git("config", "-f", file, key, script.parent if "hooksPath" in key else script)
    monkeypatch.setenv("HOME", str(tmp_path))
    before = contents(repo.folder)
    async with mirrored(tmp_path / "data", folder=str(repo.folder)) as repository:
        assert "+y" in await read(read_commit, repository, commit="v2")
        assert "1 y" in await read(read_code, repository, path="a.py", version="v2")
    assert not (tmp_path / "ran").exists() and contents(repo.folder) == before


async def test_secrets_are_in_no_diff_and_no_file(repo, tmp_path):
    files = {
        ".env.production": "A=hunter2\n",
        "config/secrets.yml": "a: hunter2\n",
        "tls/server.key": "hunter2\n",
        "deploy/db.yaml": "kind: Secret\ndata:\n" + "  # more\n" * 9 + "  a: old\n",
        "notes.txt": "-----BEGIN RSA PRIVATE KEY-----\n" + "A\n" * 9 + "old\n",
        "deploy/app.yaml": "env:\n  - name: DB_PASSWORD\n    value: hunter1x9\n",
        "orders/password_reset.py": 'PASSWORD = "hunter2x9"\n',
    }
    repo.commit("Add", files, tag="v2")
    repo.git("mv", ".env.production", "plain.txt")
    edits = dict.fromkeys(("deploy/db.yaml", "notes.txt"), ("old", "hunter2"))
    edits["deploy/app.yaml"] = ("hunter1x9", "hunter2x9")
    repo.commit("Rotate to password=hunter2x9", edits, tag="v3")
    async with mirrored(tmp_path, folder=str(repo.folder)) as repository:
        said = [await read(read_commit, repository, commit=tag) for tag in ("v2", "v3")]
        for path in files:
            said.append(await read(read_code, repository, path=path, version="v2"))
        said.append(await read(read_code, repository, path="app.yaml", version="v3", from_line=3))
    assert "hunter" not in "\n".join(said)
    assert "server.key may hold secrets" in said[0] and '1 PASSWORD = "[' in said[-2]


async def test_reads_are_bounded_and_a_limited_channel_keeps_to_its_paths(repo, tmp_path):
    long = "".join(f"line_{n} = {n}\n" for n in range(3000))
    repo.commit(
        "Long", {"orders/long.py": long, "orders/z.py": "z\n", "orders/a.bin": "\0"}, tag="v2"
    )
    repo.commit("Raise salaries", {"payroll/app.py": "salary = 9\n"}, tag="v3")
    async with mirrored(tmp_path, folder=str(repo.folder), paths="orders") as repository:
        diff = await read(read_commit, repository, commit="v2")
        assert len(diff) < 8400 and "give one as path: orders/long.py" in diff
        for path, said in {
            "long.py": "lines 1-150 of 3,000",
            "orders": "Files: orders/a.bin, orders/app.py",
            "a.bin": "is not text",
            "../x": "within the repository",
            ":(glob)**": "There is no",
            "payroll/app.py": "salary",
        }.items():
            assert said in await read(read_code, repository, path=path, version="v3")
        limited = [
            await read(read_code, repository, True, path="payroll/app.py", version="v3"),
            await read(read_commit, repository, True, commit="v3"),
            await read(read_commit, repository, True, commit="v3", path="payroll"),
        ]
    assert "salar" not in "".join(limited)


async def test_a_part_of_a_repository_is_refused_with_the_settings_meant(repo, tmp_path):
    [check] = await checked(tmp_path / "data", folder=str(repo.folder / "orders"))
    assert check.state == "failed"
    assert check.detail.endswith(f"set folder to {repo.folder.resolve()}, and paths to orders")
