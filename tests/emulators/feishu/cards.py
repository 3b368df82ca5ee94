"""JSON 2.0 cards, as far as the bot uses them. Anything else is an unknown property."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tests.emulators.feishu.tenant import Refusal

MAX_ELEMENTS = 200
TextSize = Literal["normal", "notation", "heading"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class PlainText(Strict):
    tag: Literal["plain_text"]
    content: str = Field(min_length=1)


class BodyText(PlainText):
    text_size: TextSize = "normal"


class Label(PlainText):
    content: str = Field(min_length=1, max_length=100)


class Div(Strict):
    tag: Literal["div"]
    text: BodyText


class Markdown(Strict):
    tag: Literal["markdown"]
    content: str = Field(min_length=1)
    text_size: TextSize = "normal"


class Callback(Strict):
    type: Literal["callback"]
    value: dict[str, Any]


class Button(Strict):
    tag: Literal["button"]
    type: Literal["default", "primary", "danger"] = "default"
    text: Label
    behaviors: list[Callback] = Field(min_length=1)


class Column(Strict):
    tag: Literal["column"]
    width: Literal["auto", "weighted"] = "auto"
    elements: list["Element"]


class ColumnSet(Strict):
    tag: Literal["column_set"]
    flex_mode: Literal["none", "stretch", "flow", "bisect", "trisect"] = "none"
    columns: list[Column] = Field(min_length=1)


Element = Annotated[Div | Markdown | Button | ColumnSet, Field(discriminator="tag")]


class Summary(Strict):
    content: str


class Config(Strict):
    update_multi: Literal[True] = True
    summary: Summary | None = None


class Header(Strict):
    title: PlainText
    template: Literal["default", "blue", "green", "orange", "red", "grey"] = "default"


class Body(Strict):
    elements: list[Element]


class Card(Strict):
    version: Literal["2.0"] = Field(alias="schema")
    config: Config = Config()
    header: Header | None = None
    body: Body


def validate(card):
    try:
        Card.model_validate(card)
    except ValidationError as error:
        problem = error.errors()[0]
        raise invalid(200621, f"{problem['msg']} at {problem['loc']}") from None
    if count_elements(card) > MAX_ELEMENTS:
        raise invalid(11310, "element exceeds the limit")


def invalid(sub_code, reason):
    detail = f"Failed to create card content, ext=ErrCode: {sub_code}; ErrMsg: {reason}"
    return Refusal(230099, detail)


def count_elements(card):
    count, pending = 0, [card]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            count += "tag" in node
            pending += node.values()
        elif isinstance(node, list):
            pending += node
    return count
