import gzip
import os
from pathlib import Path

import pytest

from memory.files.text import read_bytes


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_a_pipe_is_read_from_its_start(packed):
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"):
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(packed(b"id,title\n1,Disk full\n"))
        assert read_bytes(Path(f"/dev/fd/{reading}"), 100) == b"id,title\n1,Disk full\n"
