"""What the configuration lets a channel be shown."""

from collections.abc import Collection

from config.errors import ConfigError
from config.settings import Settings
from memory.keys import TERMINAL, Thread


def hidden_from(thread: Thread, settings: Settings) -> list[str]:
    """Environments. Whoever has the terminal can read the configuration and the data anyway."""
    return [] if thread.platform == TERMINAL else settings.closed_to(thread.channel_handle)


def check_channel(where: str, channel: str, settings: Settings, platforms: Collection[str]) -> None:
    """Raises `ConfigError` if the bot cannot post there. `where` is the setting that names it."""
    allowed = settings.access.channels
    if (platform := channel.partition(":")[0]) not in platforms:
        raise ConfigError(f"{where}: {channel} is on {platform}, which has no credentials.")
    if allowed is not None and channel not in (*allowed, *settings.access.shared_channels):
        raise ConfigError(f"{where}: {channel} is not under access.channels.")


def check_environment(where: str, name: str, channel: str | None, settings: Settings) -> None:
    """Raises `ConfigError` if there is no such environment, or the channel may not see it."""
    if name not in settings.environment_names:
        known = ", ".join(settings.environment_names)
        raise ConfigError(f"{where}: {name!r} is not one of the environments ({known}).")
    if channel and name in settings.closed_to(channel):
        raise ConfigError(f"{where}: environments.{name}.channels leaves out {channel}.")
