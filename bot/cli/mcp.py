"""`watchmate mcp`: shareable cases and runbooks, for other agents."""

import typer

from bot.cli.common import ConfigOption, prepare


def mcp(context: typer.Context, config: ConfigOption = None) -> None:
    """Offer shareable cases and runbooks, read-only, over MCP on standard input and output."""
    from bot.mcp.server import serve_stdio

    serve_stdio(prepare(context, config))
