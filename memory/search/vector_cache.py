"""Vectors on disk, so that no text is embedded twice."""

import hashlib
import sqlite3
import zlib
from pathlib import Path

import numpy as np

from memory.search.cache_file import CacheFile
from memory.search.embedder import Vectors

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS vectors
    (digest BLOB PRIMARY KEY, vector BLOB NOT NULL, checksum INTEGER NOT NULL)
"""


class VectorCache:
    """Blocking."""

    def __init__(self, folder: Path, model: str) -> None:
        self._file = CacheFile(folder / f"passages-{digest_of(model).hex()[:12]}.db", _SCHEMA)

    def get(self, texts: list[str]) -> dict[str, Vectors]:
        def read(connection: sqlite3.Connection) -> dict[str, Vectors]:
            found = {}
            for text in texts:
                query = "SELECT vector, checksum FROM vectors WHERE digest = ?"
                row = connection.execute(query, [digest_of(text)]).fetchone()
                if row and isinstance(row[0], bytes) and zlib.crc32(row[0]) == row[1]:
                    found[text] = np.frombuffer(row[0], np.float32)
            return found

        return self._file.use(read) or {}

    def put(self, vectors: dict[str, Vectors]) -> None:
        rows = [(digest_of(t), v.tobytes(), zlib.crc32(v.tobytes())) for t, v in vectors.items()]
        insert = "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)"
        self._file.use(lambda connection: connection.executemany(insert, rows))


def digest_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
