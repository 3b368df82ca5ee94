"""Reads the YAML tables that lie beside the code."""

from importlib.resources import files
from typing import Any

import yaml


def read_table(package: str, *names: str) -> Any:
    """Several files are read as one."""
    return parse_table("\n".join((files(package) / name).read_text("utf-8") for name in names))


def parse_table(text: str) -> Any:
    # Ten times as fast as `safe_load`, and every start reads these.
    return yaml.load(text, yaml.CSafeLoader)
