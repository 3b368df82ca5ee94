import pytest

from bot.cli.exporting import destination
from config.errors import InputError


def test_a_failed_export_leaves_no_file_and_spares_one_that_was_there(tmp_path):
    path = tmp_path / "export.jsonl"
    with pytest.raises(KeyboardInterrupt), destination(path) as file:
        file.write("half")
        raise KeyboardInterrupt
    assert not path.exists()
    path.write_text("earlier")
    with pytest.raises(InputError), destination(path):
        pass
    assert path.read_text() == "earlier"
