"""The one redactor (invariant 5). Text passes it where it enters, before any truncation."""

import hashlib
import hmac
import os
import re
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from config.errors import ConfigError

ModelT = TypeVar("ModelT", bound=BaseModel)

_PLACEHOLDER = re.compile(r"\[secret:[0-9a-f]{8}\]")
_SECRET_NAME = (
    r"(?:password|passwd|passphrase|pwd|_pass|secret|token|credentials?"
    r"|(?:api|access|secret|private)[_-]?key(?:_base)?)"
)
# Group 1 is the secret. Repeats are bounded or cannot overlap, so matching stays linear.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,31}-----|\Z))",
        r"(?<![A-Za-z0-9_-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
        r"(?a)\b((?:xox[a-z]|xapp|sk|glpat)-[\w-]{16,}|[sr]k_(?:live|test)_\w{16,})",
        r"(?a)\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35})",
        r"hooks\.slack\.com/services/([\w/]+)",
        r"://[^\s/:@]{0,128}:(?!\d{1,5}[/?#])([^\s\"']{1,256})@",
        r" (?:-u|--user) [^\s:]{1,128}:(\S+)",
        rf"(?i)--[a-z-]{{0,20}}{_SECRET_NAME} ([^\s-]\S{{3,}})",
        rf"(?i){_SECRET_NAME}>([^<\s]{{1,256}})</",
        r"(?i)authorization\\?[\"']?\s{0,4}[:=]\s{0,4}\\?[\"']?(?:[a-z]{5,6} )?+([^\s\"'\\,]{8,})",
        r"(?ia)\bbearer ([\w.~+/=-]{16,})",
        r"(?i)cookie: ?([^\s=]{1,64}=[^\r\n\"]+)",
        rf"(?i){_SECRET_NAME}\\?[\"']?\s{{0,4}}(?:=>|[:=])\s{{0,4}}\\?[\"']([^\"'\\\r\n]+)",
        rf"(?i){_SECRET_NAME}\\?\": ?(\d{{4,}})",
        # Not the "secret:" of a placeholder.
        rf"(?i){_SECRET_NAME}(?!:[0-9a-f]{{8}}\])[ \t]{{0,4}}[:=：][ \t]{{0,4}}"
        r"([^\s\"'\\,;&，。]{4,})",
        r"(?:密码|口令|密钥|令牌)[ \t]{0,4}[:：=是为][ \t]{0,4}([!-~]{4,})",
    )
]


class Redactor:
    """Replaces secrets with keyed hashes, so that equal values still correlate."""

    def __init__(self, key: bytes, own_secrets: Iterable[str] = ()) -> None:
        self._key = key
        # Local model servers take any key; blanking a word such as "none" would garble logs.
        self._own = sorted((s for s in own_secrets if len(s) >= 8), key=len, reverse=True)

    def redact(self, text: str) -> str:
        # Half of a surrogate pair, which JSON and file names can carry, cannot be stored or sent.
        text = text.encode(errors="replace").decode()
        for secret in self._own:
            if secret in text:
                text = text.replace(secret, self._placeholder(secret))
        for pattern in _PATTERNS:
            text = pattern.sub(self._replace, text)
        return text

    def redact_json(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.redact(value)
        if isinstance(value, dict):
            return {key: self.redact_json(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.redact_json(item) for item in value]
        return value

    def redact_model(self, model: ModelT) -> ModelT:
        return model.model_validate(self.redact_json(model.model_dump()))

    def holds_secret(self, text: str) -> bool:
        """Whether the text has a secret in it, or the placeholder of one."""
        return bool(_PLACEHOLDER.search(self.redact(text)))

    def _replace(self, match: re.Match[str]) -> str:
        if _PLACEHOLDER.match(match[1]):
            return match[0]
        before = match.string[match.start() : match.start(1)]
        return before + self._placeholder(match[1]) + match.string[match.end(1) : match.end()]

    def _placeholder(self, secret: str) -> str:
        digest = hmac.new(self._key, secret.encode(), hashlib.sha256).hexdigest()
        return f"[secret:{digest[:8]}]"


def without_placeholders(text: str) -> str:
    return _PLACEHOLDER.sub(" ", text)


def installation_key(data_dir: Path) -> bytes:
    """The key behind the placeholders, made on first use."""
    path = data_dir / "installation.key"
    try:
        if not path.exists():
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.touch(mode=0o600)
            draft.write_bytes(secrets.token_bytes(32))
            try:
                # Linking fails if another process got there first, and then its key stands.
                os.link(draft, path)
            except FileExistsError:
                pass
            finally:
                draft.unlink()
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(f"WATCHMATE_DATA_DIR: cannot use {data_dir}: {error.strerror}") from None
