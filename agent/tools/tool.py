"""A tool is one typed function. Its signature is its schema, and its docstring tells the model."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import tzinfo
from typing import Annotated, Any, Generic, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from agent.analysis.digests import Window
from agent.catalog import Catalog, Service
from memory.clock import Clock
from memory.keys import Audience
from memory.phrases import Refusal, say
from memory.search.recall import CaseSearch

ResultT = TypeVar("ResultT")

_LEAST_BASELINE_SECONDS = 600

Minutes = Annotated[int, Field(ge=1, le=1440)]
ShortText = Annotated[str, Field(min_length=1, max_length=200)]


@dataclass(frozen=True)
class ToolContext:
    """Handed to a tool that has a parameter named `context`."""

    catalog: Catalog
    clock: Clock
    zone: tzinfo
    search: CaseSearch
    audience: Audience
    case_limit: int
    window_seconds: float
    alert_time: float | None = None
    # When people say that the trouble began.
    since: float | None = None

    def window(self, minutes: int | None = None) -> Window:
        end = self.clock.now()
        start = end - (minutes * 60 if minutes else self._usual_seconds())
        covered = self.alert_time is not None and self.alert_time > start
        return Window(start=start, end=end, alert_time=self.alert_time if covered else None)

    def is_whole_view(self, minutes: int | None, text_filter: str | None) -> bool:
        """Whether a reading can stand for the service. A shorter one may lack the baseline."""
        return text_filter is None and (minutes is None or minutes * 60 >= self._usual_seconds())

    def _usual_seconds(self) -> float:
        if self.since is None:
            return self.window_seconds
        # The time that was asked about, and a baseline before it.
        asked = self.clock.now() - self.since
        return asked + min(self.window_seconds, max(asked, _LEAST_BASELINE_SECONDS))


class Tool(Generic[ResultT]):
    def __init__(self, function: Callable[..., Awaitable[ResultT]]) -> None:
        self.name = function.__name__
        self.description = " ".join((function.__doc__ or "").split())
        self._function = function
        hints = get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters
        self.reads_window = "window_minutes" in parameters
        self._wants_context = "context" in parameters
        self._service_parameters = [name for name in parameters if hints[name] is Service]
        fields: dict[str, Any] = {
            name: (
                ShortText if hints[name] is Service else hints[name],
                ... if parameter.default is parameter.empty else parameter.default,
            )
            for name, parameter in parameters.items()
            if name != "context"
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        self._arguments: type[BaseModel] = create_model(self.name, __config__=config, **fields)

    def signature(self) -> str:
        """A one-line form of the schema, which costs a model far fewer tokens."""
        schema = self._arguments.model_json_schema()
        parts = []
        for name, field in schema["properties"].items():
            shape = field.get("anyOf", [field])[0]
            bounds = f" {shape['minimum']}..{shape['maximum']}" if "maximum" in shape else ""
            optional = "" if name in schema.get("required", []) else "?"
            parts.append(f"{name}{optional}: {shape['type']}{bounds}")
        return f"{self.name}({', '.join(parts)}): {self.description}"

    def check(self, args: Mapping[str, Any], catalog: Catalog) -> dict[str, Any]:
        """The arguments in their canonical form, aliases resolved. Raises `Refusal`."""
        try:
            checked = self._arguments.model_validate(args).model_dump(exclude_defaults=True)
        except ValidationError as error:
            reason = describe_errors(error)
            raise Refusal(say("refusal.bad_arguments", tool=self.name, reason=reason)) from None
        for name in self._service_parameters:
            checked[name] = catalog.resolve(checked[name]).name
        return checked

    def free_text(self, args: Mapping[str, Any]) -> list[str]:
        """The arguments that are not ids resolved by code."""
        return [str(value) for name, value in args.items() if name not in self._service_parameters]

    async def invoke(
        self, args: Mapping[str, Any], catalog: Catalog, context: ToolContext | None = None
    ) -> ResultT:
        keywords = self.check(args, catalog)
        for name in self._service_parameters:
            keywords[name] = catalog.services[keywords[name]]
        if self._wants_context:
            keywords["context"] = context
        return await self._function(**keywords)


def describe_errors(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'the whole'}: {problem['msg']}"
        for problem in error.errors()[:5]
    )
