"""Feishu's API through the SDK: one attempt each, with every failure as a `DeliveryError`.

The SDK's async methods stall the loop twice: to fetch a token, and to build a TLS context for every
call. Its token cache also keeps a rejected token, and it reads an answer of any size. So the
requests that it builds are sent from threads here, and the token is kept here.
"""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

import lark_oapi as lark
import requests
from lark_oapi.api.im import v1 as im
from lark_oapi.api.tenant.v2 import QueryTenantRequest
from lark_oapi.core.http.transport import MultipartEncoder

from bot.chat.adapter import DeliveryError
from bot.chat.feishu.answers import (
    FeishuRefused,
    TokenRejected,
    part,
    read_answer,
    serialised,
)
from bot.chat.feishu.decoding import Sent, unix_seconds
from bot.chat.payload import Json
from memory.capped_http import MAX_BYTES, TOO_LARGE
from memory.clock import Clock

TIMEOUT_SECONDS = 10.0
RENEW_EARLY_SECONDS = 600
# Without this, a card comes back as a stub that asks the reader to upgrade.
_WHOLE_CARDS = "user_card_content"
_GRANTED = 1
_MOST_MEMBERS_A_PAGE = 100


class FeishuApi:
    def __init__(self, domain: str, app_id: str, app_secret: str, clock: Clock) -> None:
        self.app_id = app_id
        self._app_secret = app_secret
        self._clock = clock
        self._domain = domain
        # Its own, so that replies never queue behind the bot's other work.
        self._threads = ThreadPoolExecutor(16, "feishu-api")
        self._token = ""
        self._renew_at = 0.0
        self._renewing = asyncio.Lock()

    def close(self) -> None:
        self._threads.shutdown(wait=False)

    async def token(self, rejected: str = "") -> str:
        async with self._renewing:
            if self._token == rejected or self._clock.now() >= self._renew_at:
                self._renew_at = 0
                body = {"app_id": self.app_id, "app_secret": self._app_secret}
                path = "/open-apis/auth/v3/tenant_access_token/internal"
                answer = await self._send(_untyped("POST", path, body))
                self._token = answer.get("tenant_access_token") or ""
                life = answer.get("expire") or 0
                self._renew_at = self._clock.now() + max(life - RENEW_EARLY_SECONDS, life / 2)
            return self._token

    async def endpoint(self) -> Json:
        """Where to open a long connection. It needs no token, so any loop may ask."""
        body = {"AppID": self.app_id, "AppSecret": self._app_secret}
        return part(await self._send(_untyped("POST", "/callback/ws/endpoint", body)), "data")

    async def bot(self) -> Json:
        answer = await self._call(_untyped("GET", "/open-apis/bot/v3/info"))
        return part(answer, "bot") or part(answer, "data", "bot")

    async def tenant(self) -> Json:
        return part(await self._call(QueryTenantRequest.builder().build()), "data", "tenant")

    async def granted_scopes(self) -> list[str]:
        answer = await self._call(_untyped("GET", "/open-apis/application/v6/scopes"))
        return [
            scope.get("scope_name")
            for scope in part(answer, "data").get("scopes") or []
            if scope.get("grant_status") == _GRANTED and scope.get("scope_type") != "user"
        ]

    async def chat(self, chat_id: str) -> Json:
        return part(await self._call(im.GetChatRequest.builder().chat_id(chat_id).build()), "data")

    async def members(self, chat_id: str, page_token: str) -> Json:
        """One page."""
        request = im.GetChatMembersRequest.builder().chat_id(chat_id).member_id_type("open_id")
        request.page_size(_MOST_MEMBERS_A_PAGE)
        if page_token:
            request.page_token(page_token)
        return part(await self._call(request.build()), "data")

    async def message(self, message_id: str) -> list[Json]:
        """The message and, if it is a bundle of forwarded ones, those."""
        request = im.GetMessageRequest.builder().message_id(message_id)
        answer = await self._call(request.card_msg_content_type(_WHOLE_CARDS).build())
        return part(answer, "data").get("items") or []

    async def newest(self, container_type: str, container_id: str, **filters: Any) -> Json:
        """One page of a chat or a topic."""
        request = (
            im.ListMessageRequest.builder()
            .container_id_type(container_type)
            .container_id(container_id)
            .sort_type("ByCreateTimeDesc")
            .card_msg_content_type(_WHOLE_CARDS)
            .build()
        )
        request.queries += [(name, str(value)) for name, value in filters.items() if value]
        return part(await self._call(request), "data")

    async def reply(self, to: str, kind: str, content: Json, uuid: str, *, in_topic: bool) -> Sent:
        body = {**_message(kind, content), "uuid": uuid, "reply_in_thread": in_topic}
        request = im.ReplyMessageRequest.builder().message_id(to)
        return await self._create(request.request_body(im.ReplyMessageRequestBody(body)).build())

    async def send_to(self, open_id: str, kind: str, content: Json) -> Sent:
        body = {**_message(kind, content), "receive_id": open_id}
        request = im.CreateMessageRequest.builder().receive_id_type("open_id")
        return await self._create(request.request_body(im.CreateMessageRequestBody(body)).build())

    async def send_in(self, chat_id: str, kind: str, content: Json, uuid: str) -> Sent:
        body = {**_message(kind, content), "receive_id": chat_id, "uuid": uuid}
        request = im.CreateMessageRequest.builder().receive_id_type("chat_id")
        return await self._create(request.request_body(im.CreateMessageRequestBody(body)).build())

    async def update_card(self, message_id: str, card: Json) -> None:
        body = im.PatchMessageRequestBody({"content": serialised(card)})
        request = im.PatchMessageRequest.builder().message_id(message_id).request_body(body)
        await self._call(request.build())

    async def update_text(self, message_id: str, content: Json) -> None:
        body = im.UpdateMessageRequestBody(_message("text", content))
        request = im.UpdateMessageRequest.builder().message_id(message_id).request_body(body)
        await self._call(request.build())

    async def upload_image(self, content: bytes) -> Json:
        form = {"image_type": "message", "image": ("image.png", content)}
        return part(await self._call(im.CreateImageRequest.builder().build(), form), "data")

    async def upload_file(self, name: str, content: bytes) -> Json:
        form = {"file_type": "stream", "file_name": name, "file": ("file", content)}
        return part(await self._call(im.CreateFileRequest.builder().build(), form), "data")

    async def _create(self, request: Any) -> Sent:
        message = part(await self._call(request), "data")
        if message.get("message_id"):
            return Sent(message["message_id"], unix_seconds(message.get("create_time")))
        raise DeliveryError("Feishu did not name the new message", permanent=True)

    async def _call(self, request: Any, form: Json | None = None) -> Json:
        token = await self._usable_token()
        try:
            return await self._send(request, token, form)
        except TokenRejected:
            return await self._send(request, await self._usable_token(rejected=token), form)

    async def _usable_token(self, rejected: str = "") -> str:
        try:
            return await self.token(rejected)
        except FeishuRefused as error:
            # The message is not at fault, and can go once the secret is mended.
            raise DeliveryError(f"FEISHU_APP_SECRET is no longer accepted ({error})") from None

    async def _send(self, request: Any, token: str = "", form: Json | None = None) -> Json:
        if token:
            request.headers["Authorization"] = f"Bearer {token}"
        request.headers["Content-Type"] = "application/json; charset=utf-8"
        if form:
            request.body = MultipartEncoder(form)
            request.headers["Content-Type"] = request.body.content_type
        try:
            sending = self._threads.submit(_exchange, self._domain, request)
        except RuntimeError:
            raise DeliveryError("the Feishu adapter has stopped") from None
        try:
            # The timeout of `requests` is for each read, not for the whole call.
            return await asyncio.wait_for(asyncio.wrap_future(sending), TIMEOUT_SECONDS)
        except (TimeoutError, requests.Timeout):
            raise DeliveryError(f"no answer within {TIMEOUT_SECONDS:g} s") from None
        except (OSError, ValueError) as error:
            raise DeliveryError(f"{type(error).__name__}: {error}") from None


def _exchange(domain: str, request: Any) -> Json:
    body, content = request.body, bytearray()
    if body is not None and not isinstance(body, MultipartEncoder):
        body = lark.JSON.marshal(body).encode()
    with requests.request(
        request.http_method.name,
        domain
        + re.sub(r":(\w+)", lambda name: quote(request.paths[name[1]], safe=""), request.uri),
        headers=request.headers,
        params=request.queries,
        data=body,
        timeout=TIMEOUT_SECONDS,
        stream=True,
    ) as response:
        for piece in response.iter_content(2**16):
            content += piece
            if len(content) > MAX_BYTES:
                raise DeliveryError(f"the server {TOO_LARGE}")
    return read_answer(response.status_code, response.headers, bytes(content))


def _message(kind: str, content: Json) -> Json:
    return {"msg_type": kind, "content": serialised(content)}


def _untyped(method: str, path: str, body: Json | None = None) -> Any:
    return (
        lark.BaseRequest.builder().http_method(lark.HttpMethod[method]).uri(path).body(body).build()
    )
