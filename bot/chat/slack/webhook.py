"""HTTP mode: Slack posts events, clicks and its URL challenge to one address."""

import structlog
from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import SignatureVerifier

log = structlog.get_logger()

PATH = "/slack/events"


def route(app: AsyncApp, signing_secret: str) -> web.RouteDef:
    verifier = SignatureVerifier(signing_secret)

    async def receive(request: web.Request) -> web.Response:
        # Left to Bolt, a stranger's body would be parsed before this check, and logged after it.
        if not await _is_signed(request, verifier):
            log.warning("slack request refused: wrong signature, or over 5 minutes old")
            raise web.HTTPUnauthorized
        try:
            parsed = await to_bolt_request(request)
        except (ValueError, TypeError, AttributeError, LookupError):
            raise web.HTTPBadRequest from None
        return await to_aiohttp_response(await app.async_dispatch(parsed))

    return web.post(PATH, receive)


async def _is_signed(request: web.Request, verifier: SignatureVerifier) -> bool:
    try:
        return verifier.is_valid_request(await request.read(), request.headers)
    except OverflowError:
        # A timestamp too large for a float.
        return False
