"""The environment, with `.env` beneath it. Every command imports this, so it stays light."""

import os
import re

from dotenv import dotenv_values

from config.errors import ConfigError

# Libraries read these from the environment themselves. The bot's own stay out of it.
_OF_LIBRARIES = re.compile(
    r"HF_\w+|(?i:(HTTPS?|NO)_PROXY)|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|KUBECONFIG"
)


def read_variables() -> dict[str, str]:
    try:
        from_file = dotenv_values(".env", encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ConfigError(f"Cannot read .env as UTF-8 text: {error}") from None
    merged = [*from_file.items(), *os.environ.items()]
    return {name: value.strip() for name, value in merged if value and value.strip()}


def export_library_variables() -> None:
    """Call it early: some libraries read theirs as they are imported."""
    # In any case, or https_proxy in .env would win over HTTPS_PROXY in the environment.
    taken = {name.upper() for name in os.environ}
    for name, value in read_variables().items():
        if _OF_LIBRARIES.fullmatch(name) and name.upper() not in taken:
            os.environ[name] = value
