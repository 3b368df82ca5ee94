"""langchain-openai's chat model, set up from our settings alone, and keeping a model's reasoning.

The library drops what OpenAI does not define. DeepSeek and others refuse a tool turn without its
`reasoning_content`, and Gemini one without its thought signatures.
"""

import json
from typing import Any

import httpx
import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.outputs import ChatResult
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI
from pydantic import SecretStr

from config.endpoints import may_use_proxy
from config.reasoning import ModelSettings
from memory.capped_http import capping_hooks
from memory.tls import default_tls

# The one argument of a call whose own were broken.
NOT_JSON = "_arguments_were_not_json"

_OF_A_MESSAGE = ("reasoning_content", "reasoning_details", "extra_content")
_OF_A_CALL = "extra_content"
_BY_CALL = "extra_content_by_call"


def _as_object(arguments: Any) -> str:
    """The library would set a broken call apart from the others, or fail the whole reply."""
    try:
        parsed = json.loads(arguments or "{}", strict=False)
    except (TypeError, ValueError):
        # Some servers give them as an object.
        parsed = arguments
    return json.dumps(parsed or {} if isinstance(parsed, dict | None) else {NOT_JSON: True})


class _KeepsReasoning(BaseChatOpenAI):
    def _create_chat_result(
        self,
        response: dict[str, Any] | openai.BaseModel,
        generation_info: dict[str, Any] | None = None,
    ) -> ChatResult:
        body = response if isinstance(response, dict) else response.model_dump(warnings=False)
        for choice in body["choices"]:
            for call in choice["message"].get("tool_calls") or []:
                call["function"]["arguments"] = _as_object(call["function"].get("arguments"))
        result = super()._create_chat_result(body, generation_info)
        for generation, choice in zip(result.generations, body["choices"], strict=True):
            sent, kept = choice["message"], generation.message.additional_kwargs
            kept |= {name: sent[name] for name in _OF_A_MESSAGE if sent.get(name) is not None}
            extras = [call.get(_OF_A_CALL) for call in sent.get("tool_calls") or []]
            kept |= {_BY_CALL: extras} if any(extras) else {}
        return result

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        messages = self._convert_input(input_).to_messages()
        for message, sent in zip(messages, payload["messages"], strict=True):
            kept = message.additional_kwargs
            sent |= {name: kept[name] for name in _OF_A_MESSAGE if name in kept}
            extras = kept.get(_BY_CALL, [])
            for call, extra in zip(sent.get("tool_calls", []), extras, strict=False):
                call |= {_OF_A_CALL: extra} if extra else {}
        return payload


class _Compatible(_KeepsReasoning, ChatOpenAI):
    pass


class _Azure(_KeepsReasoning, AzureChatOpenAI):
    pass


def chat_model(settings: ModelSettings) -> ChatOpenAI | AzureChatOpenAI:
    common: dict[str, Any] = {
        "model": settings.name or "",
        # Local servers need no key, but the client insists on one.
        "api_key": settings.api_key or SecretStr("none"),
        "timeout": settings.timeout_seconds,
        # In an incident, the rules' answer now beats the model's after a wait.
        "max_retries": 0,
        "use_responses_api": False,
        # Whatever is left open here, the libraries take from variables that nothing has checked.
        "openai_proxy": None,
        # Never used, but else the library makes one, and reads the authorities again.
        "http_client": httpx.Client(verify=default_tls(), trust_env=False),
        "http_async_client": httpx.AsyncClient(
            verify=default_tls(),
            trust_env=may_use_proxy(settings.endpoint),
            follow_redirects=False,
            event_hooks=capping_hooks(),
        ),
    }
    if settings.api_version:
        return _Azure(
            azure_endpoint=settings.base_url,
            azure_deployment=settings.name,
            api_version=settings.api_version,
            **common,
        )
    return _Compatible(base_url=settings.endpoint, **common)
