"""Files that are never shown, and lines made fit to show."""

import re
from collections.abc import Sequence

from agent.analysis.code.patches import PatchLine
from agent.analysis.logs.cutting import cut_between_words
from memory.redaction import Redactor

# For `git grep`: a key under any name, a Kubernetes Secret, a kubeconfig, or an encrypted file.
SECRET_CONTENT = (
    "-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File|client-key-data:|^sops:|ANSIBLE_VAULT;"
    '|^[ -]*"?kind"?: *["\']?Secret["\']?,?[[:space:]]*(#.*)?$'
)
_SECRET_NAME = re.compile(
    r"(?i)(?:^|/)(?:\.env[^/]*|[^/]*\.env(?:\.[^/]*)?|id_(?:rsa|dsa|ecdsa|ed25519)[^/]*|kubeconfig[^/]*"
    r"|\.(?:netrc|npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|vault[^/]*)"
    r"|[^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|asc|keytab|ovpn|tfvars|tfstate)"
    r"(?:\.(?:json|backup|bak|old))?)$|(?:^|/)\.(?:ssh|aws|gnupg|kube|docker|env)/"
)
_SAYS_SECRET = re.compile(
    r"(?i)secret|credential|passw(?:or)?d|service[-_]?account|(?:^|/)tokens?(?:\.txt)?$"
)
# Code that handles passwords is not itself one, unless it is a module of nothing else.
_PROGRAM = re.compile(
    r"(?i)(?<!/secrets)(?<!^secrets)(?<!/credentials)(?<!^credentials)"
    r"\.(?:py|java|kt|scala|go|[cm]?[jt]sx?|rb|cs|php|rs|c|cc|cpp|h|html|vue)$"
)
_LONGEST_READ, _LONGEST_SHOWN = 4000, 200


def is_named_as_secret(path: str) -> bool:
    return bool(
        _SECRET_NAME.search(path) or (_SAYS_SECRET.search(path) and not _PROGRAM.search(path))
    )


def cleared(lines: Sequence[str], redactor: Redactor) -> list[str]:
    """As many as were given. They are redacted together, since one may name the next a secret."""
    lines = [cut_between_words(line, _LONGEST_READ) for line in lines]
    redacted = redactor.redact("\n".join(lines)).split("\n")
    if len(redacted) != len(lines):
        # A secret of several lines has become one. Only what plainly is as it was can be placed.
        kept = set(redacted)
        redacted = [line if line in kept else "…" for line in lines]
    return [x if len(x) <= _LONGEST_SHOWN else f"{x[:_LONGEST_SHOWN]}…" for x in redacted]


def cleared_hunk(hunk: Sequence[PatchLine], redactor: Redactor) -> list[str]:
    """Each side is redacted as the file that it is a part of, and gets its marks afterwards."""
    texts: dict[int, str] = {}
    for other in "+-":
        side = {place: line.text for place, line in enumerate(hunk) if line.mark != other}
        for place, text in zip(side, cleared(list(side.values()), redactor), strict=False):
            if texts.get(place, side[place]) == side[place]:
                texts[place] = text
    return [line.mark + texts[place] for place, line in enumerate(hunk)]
