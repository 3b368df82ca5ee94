"""Reads the YAML file, `.env` and the environment into `Settings`."""

import difflib
import re
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from config.errors import ConfigError
from config.section import SettingsGroup
from config.settings import Settings
from config.source_types import source_types
from config.variables import read_variables

DEFAULT_FILE = Path("watchmate.yaml")

_PATH_KEY = re.compile(r"path|folders?|data_dir|kubeconfig|\w+_file")
# Under these, a key named "path" is a label or the like, and no path.
_USERS_OWN_KEYS = (
    "match",
    "labels",
    "queries",
    "headers",
    "env",
    "options",
    "secrets",
    "arguments",
    "attributes",
    "extra_body",
    "extract",
    "fields",
)
# Their entries are named by the user, so such a key is only a name there.
_NAMED_ENTRIES = ("services", "sources", "commands")

# Elsewhere, null is the same as left out.
_MAY_BE_NULL = [
    ("model", "temperature"),
    ("retention", "evidence_days"),
    ("retention", "message_days"),
]

# A variable wins over the file.
VARIABLES = {
    "WATCHMATE_DATA_DIR": ("data_dir",),
    "WATCHMATE_DATABASE_URL": ("database", "url"),
    "WATCHMATE_WEBHOOK_TOKEN": ("alerts", "token"),
    "WATCHMATE_HTTP_HOST": ("http", "host"),
    "WATCHMATE_HTTP_PORT": ("http", "port"),
    "WATCHMATE_LOG_FORMAT": ("logging", "format"),
    "WATCHMATE_AUDIT_KEY": ("audit", "key"),
    "WATCHMATE_MODEL": ("model", "name"),
    "WATCHMATE_EMBEDDING_MODEL": ("memory", "embedding_model"),
    "WATCHMATE_EMBEDDING_API_KEY": ("memory", "embedding_api_key"),
    "OPENAI_BASE_URL": ("model", "base_url"),
    "OPENAI_API_KEY": ("model", "api_key"),
    "SLACK_BOT_TOKEN": ("slack", "bot_token"),
    "SLACK_APP_TOKEN": ("slack", "app_token"),
    "SLACK_API_URL": ("slack", "api_url"),
    "SLACK_SIGNING_SECRET": ("slack", "signing_secret"),
    "FEISHU_APP_ID": ("feishu", "app_id"),
    "FEISHU_APP_SECRET": ("feishu", "app_secret"),
    "FEISHU_DOMAIN": ("feishu", "domain"),
    "FEISHU_VERIFICATION_TOKEN": ("feishu", "verification_token"),
    "FEISHU_ENCRYPT_KEY": ("feishu", "encrypt_key"),
}
# Whoever sets it does not mean OpenAI to get their data. It yields to any other setting.
_OLDER_BASE_URL = "OPENAI_API_BASE"


def load_settings(path: Path | None = None) -> Settings:
    """Raises `ConfigError`, naming each bad setting."""
    variables = read_variables()
    if path is None and "WATCHMATE_CONFIG" in variables:
        path = Path(variables["WATCHMATE_CONFIG"])
    if path is None and DEFAULT_FILE.exists():
        path = DEFAULT_FILE
    tree = _read(_expanded(path), variables) if path else {}
    set_by: dict[tuple[str | int, ...], str] = {}
    for variable, location in VARIABLES.items():
        if variable in variables:
            _override(tree, location, variables[variable])
            set_by[location] = variable
    if _OLDER_BASE_URL in variables and not _has_base_url(tree):
        _override(tree, VARIABLES["OPENAI_BASE_URL"], variables[_OLDER_BASE_URL])
        set_by[VARIABLES["OPENAI_BASE_URL"]] = _OLDER_BASE_URL
    try:
        settings = Settings.model_validate(tree)
    except ValidationError as error:
        problems = [_describe(problem, set_by) for problem in error.errors()]
        where = f" ({path})" if path else ""
        raise ConfigError(f"Bad configuration{where}:\n  " + "\n  ".join(problems)) from None
    return settings.model_copy(update={"data_dir": _expanded(settings.data_dir).absolute()})


def _has_base_url(tree: dict[str, Any]) -> bool:
    return isinstance(model := tree.get("model"), dict) and bool(model.get("base_url"))


def _expanded(path: str | Path) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise ConfigError(f"The path {path} starts with the home of no known user") from None


class _UniqueKeyLoader(yaml.SafeLoader):
    """YAML keeps the last of two equal keys, which could silently drop a list of approvers."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value!r} is set twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _read(path: Path, variables: Mapping[str, str]) -> dict[str, Any]:
    try:
        # Given bytes, PyYAML reads UTF-8 and UTF-16, with or without a byte-order mark.
        tree = yaml.load(path.read_bytes(), _UniqueKeyLoader)
    except OSError as error:
        raise ConfigError(f"Cannot read the configuration {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        # Without the offending line, which may hold a secret.
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise ConfigError(f"{path}, line {line}: {error.problem}") from None
    except yaml.YAMLError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise ConfigError(f"{path}: a value that looks like a date is not one: {error}") from None
    if not isinstance(tree, dict | None):
        raise ConfigError(f"{path} must hold settings such as 'services:' at its top level")
    try:
        resolved: dict[str, Any] = _resolve(tree or {}, variables, ())
    except RecursionError:
        raise ConfigError(f"{path}: a YAML alias refers to itself") from None
    _anchor_paths(resolved, path.absolute().parent)
    return resolved


def _resolve(node: Any, variables: Mapping[str, str], location: tuple[str, ...]) -> Any:
    """Fills in ${VARIABLE}, and treats a key with nothing after it as left out."""

    def lookup(match: re.Match[str]) -> str:
        if match[1] not in variables:
            raise ConfigError(f"{'.'.join(location)}: the variable {match[1]} is not set")
        return variables[match[1]]

    if isinstance(node, dict):
        return {
            str(key): _resolve(value, variables, (*location, str(key)))
            for key, value in node.items()
            if value is not None or location == ("services",) or (*location, key) in _MAY_BE_NULL
        }
    if node is None and location[:-1] == ("services",):
        return {}
    if isinstance(node, list):
        return [_resolve(item, variables, location) for item in node]
    return re.sub(r"\$\{(\w+)\}", lookup, node) if isinstance(node, str) else node


def _anchor_paths(node: dict[str, Any], folder: Path, above: tuple[str, ...] = ()) -> None:
    """A relative path means the same from whichever folder the bot is started."""
    are_names = len(above) == 1 and above[0] in _NAMED_ENTRIES
    for key, value in node.items():
        if isinstance(value, dict) and (are_names or key not in _USERS_OWN_KEYS):
            _anchor_paths(value, folder, (*above, key))
        elif _PATH_KEY.fullmatch(key) and isinstance(value, str) and value:
            node[key] = str(folder / _expanded(value))
        elif key == "folders" and isinstance(value, list):
            node[key] = [
                str(folder / _expanded(v)) if v and isinstance(v, str) else v for v in value
            ]


def _override(tree: Any, location: tuple[str, ...], value: str) -> None:
    for key in location[:-1]:
        tree = tree.setdefault(key, {})
    if isinstance(tree, dict):
        tree[location[-1]] = value


def _describe(problem: ErrorDetails, set_by: Mapping[tuple[str | int, ...], str]) -> str:
    location = problem["loc"]
    name = set_by.get(location) or ".".join(map(str, location))
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        group = Settings.model_fields.get(str(location[0])) if location[1:] else None
        holders = source_types().values() if location[0] == "sources" and group else []
        known = set().union(*map(_names_in, (group.annotation if group else Settings, *holders)))
        nearest = difflib.get_close_matches(str(location[-1]), known, n=1)
        close = nearest and nearest[0] != location[-1]
        message = f"unknown setting; did you mean {nearest[0]}?" if close else "unknown setting"
    elif problem["type"] in ("model_type", "model_attributes_type"):
        message = "expected a group of settings, written as {key: value}"
    return f"{name}: {message}" if name else message


def _names_in(annotation: Any) -> set[str]:
    if isinstance(annotation, type) and issubclass(annotation, SettingsGroup):
        fields = annotation.model_fields
        return set(fields).union(*(_names_in(field.annotation) for field in fields.values()))
    return set().union(*map(_names_in, get_args(annotation)))
