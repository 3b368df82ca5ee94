"""Errors that the user can fix. The command line prints them without a traceback and exits 2."""


class InputError(Exception):
    """Bad usage or input. The message names the cause."""


class ConfigError(InputError):
    """A bad setting or credential. The message names the setting."""
