"""A misspelt environment or channel must not silently switch a safeguard off."""

import re
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from itertools import product
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from config.settings import Settings

_CHANNEL_ID = r"slack:[A-Z0-9]+|feishu:oc_\w+|terminal:.+"


def check_guarded_names(settings: "Settings") -> None:
    """Raises `ValueError`."""
    _check_none_strays(settings, _guarded_environments(settings))
    for name, channel in settings.channels.items():
        if channel.services is not None and not re.fullmatch(_CHANNEL_ID, name):
            raise ValueError(
                f"channels.{name}: no channel has such an id, so its limit on services would "
                'not hold. Say "whoami" in the channel for its id'
            )


def _guarded_environments(settings: "Settings") -> set[str]:
    known = settings.environment_names
    named = [(f"environments.{name}", name) for name in settings.environments]
    for number, rule in enumerate(settings.approvals.rules):
        named += [(f"approvals.rules.{number}.environments", name) for name in rule.environments]
    guarded = set()
    for where, name in named:
        found = {name} & set(known)
        if "*" in name and where.startswith("approvals"):
            found = {each for each in known if fnmatchcase(each.casefold(), name.casefold())}
        if not found:
            listed = ", ".join(known)
            raise ValueError(f"{where}: {name!r} is not one of the environments ({listed})")
        guarded |= found
    return guarded


def _check_none_strays(settings: "Settings", guarded: set[str]) -> None:
    """A slip in the `environment` of a source or a service makes a new one, with no safeguards."""
    used = {each.environment or settings.environment for each in settings.services.values()}
    used |= {each.environment or settings.environment for each in settings.sources.values()}
    for name, meant in product(sorted(used - guarded), sorted(guarded)):
        # The default one exists even if all its services have gone to "prod".
        is_short_for = meant not in used and re.match(".*".join(map(re.escape, name)), meant)
        if is_short_for or _is_slip(name, meant):
            raise ValueError(
                f"the environment {name!r} looks like {meant!r}, but has none of its safeguards. "
                "Correct it or, if it is another one, list it under environments"
            )


def _is_slip(name: str, meant: str) -> bool:
    """By case, or by a letter in a long word. So prod-eu, prod-us and preprod are all distinct."""
    own, other = (re.findall(r"[^\W\d_]+|\d+", each.casefold()) for each in (name, meant))
    return len(own) == len(other) and all(map(_is_same_word, own, other))


def _is_same_word(one: str, other: str) -> bool:
    is_comparable = other.isalpha() and len(other) > 5 and abs(len(one) - len(other)) < 2
    return one == other or (is_comparable and SequenceMatcher(a=one, b=other).ratio() > 0.85)
