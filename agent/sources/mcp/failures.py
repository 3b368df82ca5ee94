"""How talking to an MCP server goes wrong."""

from collections.abc import Callable
from urllib.parse import urlsplit

from agent.sources.mcp.settings import McpSettings
from agent.sources.protocols import SourceError


class McpFailure(SourceError):
    """The server could not be started, reached or understood."""


class Lost(McpFailure):
    """The session broke, and a new one may work."""


class Silent(McpFailure):
    """No answer came in time."""


class ErrorAnswer(McpFailure):
    """The server answered, with an error."""


class Declined(McpFailure):
    """It answered with an HTTP status that blames the request, and said no more."""


# How a transport ends its session.
End = Callable[[McpFailure], None]


def label_of(settings: McpSettings) -> str:
    """Without arguments, password, path or query, any of which may hold a key."""
    if settings.command:
        return f"the MCP server {settings.command[0]}"
    url = urlsplit(settings.url)
    return f"the MCP server at {url.scheme}://{url.netloc.rpartition('@')[2]}"
