"""A write that does not end well leaves nothing behind, not even the lock."""

import asyncio
import sqlite3
from contextlib import closing
from itertools import count

import pytest
from sqlalchemy import text

from memory.db.database import open_database

ADD = text("INSERT INTO numbers VALUES (1)")


@pytest.fixture
async def database(tmp_path):
    async with open_database(tmp_path / "own") as database:
        async with database.write() as connection:
            await connection.execute(text("CREATE TABLE numbers (number)"))
        yield database


def count_under_the_lock(database):
    with closing(sqlite3.connect(database.path, timeout=10)) as other:
        other.execute("BEGIN IMMEDIATE")
        return other.execute("SELECT count(*) FROM numbers").fetchone()[0]


async def test_a_write_that_fails_is_undone(database):
    with pytest.raises(KeyError):
        async with database.write() as connection:
            await connection.execute(ADD)
            raise KeyError

    assert count_under_the_lock(database) == 0


async def test_a_write_that_is_cancelled_at_any_moment_is_whole_or_undone(database):
    async def add_two():
        async with database.write() as connection:
            await connection.execute(ADD)
            await connection.execute(ADD)

    for rounds in count():
        writing = asyncio.create_task(add_two())
        for _ in range(int(1.2**rounds)):
            await asyncio.sleep(0)
        writing.cancel()
        await asyncio.wait([writing])

        assert await asyncio.to_thread(count_under_the_lock, database) % 2 == 0
        if not writing.cancelled():
            break
    assert writing.exception() is None
