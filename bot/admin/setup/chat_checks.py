"""Whether the chat credentials work and hold every scope. No event is received meanwhile."""

import asyncio
import json
from collections.abc import Collection
from contextlib import closing, suppress
from importlib import import_module
from importlib.resources import files

from agent.actions.people import groups_on
from agent.actions.policy import Policy
from agent.environments import Environments
from agent.sources.source import Check
from bot.alerts.routing import check_routes
from bot.chat.adapter import DeliveryError
from bot.watches.unasked import check_watches
from config.errors import ConfigError
from config.settings import FeishuSettings, Settings, SlackSettings
from config.tables import read_table
from memory.clock import Clock

_FOR_GROUPS = ("usergroups:read", "im:chat.members:read")
# Without it the bot works, and may only miss other bots' alerts.
_OPTIONAL = {"im:message.group_msg.include_bot:read"}


async def check_slack(settings: SlackSettings, uses_groups: bool) -> list[Check]:
    if not settings.is_configured:
        return []
    await asyncio.to_thread(import_module, "bot.chat.slack.credentials")
    from bot.chat.slack import credentials
    from bot.chat.slack.calls import web_client

    token = settings.bot_token.get_secret_value().strip() if settings.bot_token else None
    client = web_client(settings.api_url, token)
    try:
        if settings.mode == "http":
            credentials.checked_signing_secret(settings)
        else:
            await credentials.socket_url(client, credentials.checked_app_token(settings))
        bot = await credentials.identify(client)
        granted = await credentials.granted_scopes(client)
    except ConfigError as error:
        return [Check("credentials", "failed", str(error), "See docs/guides/slack.md.")]
    manifest = read_table("config", "slack-manifest.yaml")
    fix = "Add them under OAuth & Permissions, and reinstall the app."
    return [
        Check("credentials", "ok", f"the bot {bot.user} of the workspace {bot.team}"),
        _scopes(manifest["oauth_config"]["scopes"]["bot"], granted, uses_groups, fix),
    ]


async def check_feishu(settings: FeishuSettings, uses_groups: bool) -> list[Check]:
    if not settings.is_configured:
        return []
    await asyncio.to_thread(import_module, "bot.chat.feishu.api")
    from bot.chat.feishu import credentials
    from bot.chat.feishu.api import FeishuApi

    granted = None
    try:
        api = FeishuApi(
            settings.domain.rstrip("/"), *credentials.app_credentials(settings), Clock()
        )
        with closing(api):
            await credentials.identify(api)
            if settings.mode == "http":
                credentials.webhook_secrets(settings)
            else:
                await credentials.probe_connection(api.endpoint())
            with suppress(DeliveryError):
                granted = await api.granted_scopes()
    except ConfigError as error:
        return [Check("credentials", "failed", str(error), "See docs/guides/feishu.md.")]
    needed = json.loads((files("config") / "feishu-scopes.json").read_bytes())["scopes"]["tenant"]
    fix = "Import config/feishu-scopes.json under Permissions & Scopes, and publish a version."
    return [
        Check("credentials", "ok", f"the app {api.app_id}"),
        _scopes(needed, granted, uses_groups, fix),
    ]


async def check_approvers(settings: Settings) -> list[Check]:
    platforms = _platforms(settings)
    if not platforms:
        fix = "Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or FEISHU_APP_ID and FEISHU_APP_SECRET."
        return [Check("platforms", "warning", "none has credentials; only the terminal works", fix)]
    checks, policy = [], Policy(settings, Environments(settings.environment, []))
    for name in platforms:
        count = len(policy.approvers_on(name)) + len(groups_on(name, policy.every_approver))
        fix = "" if count else 'Say "whoami" to the bot, and add that id to approvals.approvers.'
        checks.append(
            Check(f"{name} approvers", "ok" if count else "warning", f"{count} listed", fix)
        )
        if platforms[name].mode == "http" and settings.http.port is None:
            checks.append(Check(f"{name} mode", "failed", "http, with no port", "Set http.port."))
    return checks


async def check_alerts(settings: Settings) -> list[Check]:
    alerts = settings.alerts
    try:
        check_routes(settings, _platforms(settings))
    except ConfigError as error:
        return [Check("routes", "failed", str(error), "See docs/guides/alerts.md.")]
    if not alerts.token:
        return []
    if settings.http.port is None:
        return [Check("webhooks", "failed", "a token is set, but no port", "Set http.port.")]
    if not alerts.default_channel and all(route.match for route in alerts.routes):
        detail = "an alert that fits no route has no channel"
        return [Check("routes", "warning", detail, "Set alerts.default_channel.")]
    return [Check("routes", "ok", f"webhooks are taken on port {settings.http.port}")]


async def check_watch_channels(settings: Settings) -> list[Check]:
    try:
        check_watches(settings, _platforms(settings))
    except ConfigError as error:
        return [Check("channels", "failed", str(error), "See docs/guides/chat.md.")]
    return []


def _platforms(settings: Settings) -> dict[str, SlackSettings | FeishuSettings]:
    """Those that have credentials."""
    both: dict[str, SlackSettings | FeishuSettings] = {
        "slack": settings.slack,
        "feishu": settings.feishu,
    }
    return {name: platform for name, platform in both.items() if platform.is_configured}


def _scopes(
    needed: Collection[str], granted: Collection[str] | None, uses_groups: bool, fix: str
) -> Check:
    needed = [scope for scope in needed if uses_groups or scope not in _FOR_GROUPS]
    if granted is None:
        return Check("scopes", "warning", "the platform did not list them", "Compare them by hand.")
    if missing := sorted(set(needed) - set(granted)):
        found = f"missing: {', '.join(missing)}"
        return Check("scopes", "warning" if _OPTIONAL.issuperset(missing) else "failed", found, fix)
    return Check("scopes", "ok", f"all {len(needed)} are granted")
