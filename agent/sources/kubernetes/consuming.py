"""The consumer groups and queues that a workload's settings name."""

import re

from agent.analysis.vocabulary import WORDS
from agent.sources.kubernetes.objects import Json, data_text, settings_text

_VALUE = r"[\"']?[ \t]{0,4}[:=][ \t]{0,4}[\"']?(\w[\w.,-]{0,200})[\"']?\s{0,8}$"
_GROUP = re.compile(
    rf"(?im)(?:group[-_.]?id|(?:consumer|kafka)[-_.]?group(?:[-_.]?name)?|durable(?:[-_.]?name)?){_VALUE}"
)
_QUEUE = re.compile(rf"(?im)(?:queues?(?:[-_.]?names?)?|^-q){_VALUE}")
_MOST = 20
_MOST_CHARACTERS = 100_000


def consumed_by_pod(name: str, template: Json) -> set[str]:
    text = settings_text(template)[:_MOST_CHARACTERS]
    # A producer names its queue too.
    queues = _names(_QUEUE, text) if WORDS.hosts.consumers.search(name) else set()
    return _names(_GROUP, text) | queues


def groups_of_config_map(config_map: Json) -> set[str]:
    return _names(_GROUP, data_text(config_map)[:_MOST_CHARACTERS])


def _names(setting: re.Pattern[str], text: str) -> set[str]:
    names = [name for value in setting.findall(text) for name in value.split(",")]
    # A number is a Unix group, or a queue's weight.
    return set([name for name in names if name and not name.isdigit()][:_MOST])
