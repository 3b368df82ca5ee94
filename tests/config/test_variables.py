import os
from pathlib import Path

from config.variables import export_library_variables


def test_libraries_get_their_variables_from_dotenv_unless_the_environment_has_them(monkeypatch):
    monkeypatch.setattr(os, "environ", {"HF_HOME": "/mine", "HTTPS_PROXY": "http://mine"})
    Path(".env").write_text(
        "HF_ENDPOINT=https://mirror\nHF_HOME=/other\nhttps_proxy=http://other\nSLACK_BOT_TOKEN=x\n"
    )
    export_library_variables()
    expected = {"HF_ENDPOINT": "https://mirror", "HF_HOME": "/mine", "HTTPS_PROXY": "http://mine"}
    assert os.environ == expected
