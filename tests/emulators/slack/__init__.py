"""A strict Slack, on loopback, for the real SDK to connect to. Start with `SlackEmulator`."""

from tests.emulators.slack.emulator import SlackEmulator
from tests.emulators.slack.socket_mode import NotAcknowledged
from tests.emulators.slack.workspace import APP_TOKEN, BOT_TOKEN, BOT_USER, SIGNING_SECRET, TEAM

__all__ = [
    "APP_TOKEN",
    "BOT_TOKEN",
    "BOT_USER",
    "SIGNING_SECRET",
    "TEAM",
    "NotAcknowledged",
    "SlackEmulator",
]
