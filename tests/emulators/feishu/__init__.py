"""A strict Feishu, on loopback, for the real SDK to connect to. Start with `FeishuEmulator`."""

from tests.emulators.feishu.delivery import NotAcknowledged
from tests.emulators.feishu.emulator import FeishuEmulator
from tests.emulators.feishu.tenant import APP_ID, APP_SECRET, BOT, TENANT, chat_id, open_id

__all__ = [
    "APP_ID",
    "APP_SECRET",
    "BOT",
    "TENANT",
    "FeishuEmulator",
    "NotAcknowledged",
    "chat_id",
    "open_id",
]
