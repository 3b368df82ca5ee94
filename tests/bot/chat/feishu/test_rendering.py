import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.chat.feishu import rendering
from bot.chat.feishu.answers import serialised
from bot.chat.feishu.cutting import CUT_MARK
from bot.chat.messages import Button, Buttons, Link, Message, Note, Section, Text, Title
from memory.keys import Person
from tests.emulators.feishu import open_id
from tests.emulators.feishu.display import Display
from tests.emulators.feishu.messaging import MAX_BYTES

U2 = Person(platform="feishu", tenant="", id=open_id("U2"))
ELSEWHERE = Person(platform="slack", tenant="T1", id="U9")
URL = "https://graphs.example.com/d?a=1&b=2"
TRAPS = [
    *("<at id=all></at>", '<at user_id="all"></at>', f"<at id={U2.id}></at>", "@_all", "<br>"),
    *("[a](https://evil.example)", "![a](img_v3_1)", "https://evil.example", "www.evil.example"),
    *("<font color='red'>", "<b>", "a@b.co", ":DONE:", "&#60;", "&lt;", "```", "**", "__", "~~"),
    *("| a | b |\n|---|---|\n", "# ", "- ", "1. ", "1)", "> ", "---", "===", "    ", "\n\n", "\r"),
    *("原因：", "订单", "😀", "\ud83d", "\0", "\u3000", "\x0b", "at", "http", "//", "a_b", "(u)"),
    *"<>*_`[]()!\\&#:/@.-+~$\"' \t\na1",
]
short = st.lists(st.sampled_from(TRAPS) | st.text(max_size=4), max_size=6).map("".join)
long = st.builds(str.__mul__, short, st.sampled_from([40, 900, 30_000]))
buttons = st.builds(Button, short | long, st.just("approve"), st.just("a1"))


def messages(texts):
    spans = st.one_of(
        st.builds(Text, texts, st.sampled_from(["plain", "bold", "code"])),
        st.builds(Text, texts),
        st.builds(Link, st.just(URL), short),
        st.sampled_from([U2, ELSEWHERE]),
    )
    line = st.lists(spans, max_size=5)
    block = st.one_of(
        st.builds(Title, texts),
        st.builds(Note, line),
        st.builds(Section, st.lists(line, max_size=3), st.none() | texts, st.booleans()),
        st.builds(Buttons, st.lists(buttons, max_size=3)),
    )
    return st.builds(Message, texts, st.lists(block, max_size=5))


def shown(content):
    """Through the emulator's validation and limits."""
    kind = "text" if "text" in content else "interactive"
    body = {"msg_type": kind, "content": serialised(content), "uuid": "u" * 50}
    assert len(json.dumps(body, ensure_ascii=False).encode()) <= MAX_BYTES[kind]
    return Display(kind, content, {U2.id: "U2"})


def card_of(*blocks):
    return shown(rendering.card(Message("summary", list(blocks))))


def spans_of(block):
    """What a reader should see, worked out without the renderer."""
    match block:
        case Title(text):
            return [Text(text)]
        case Note(line):
            return line
        case Section(lines, heading, bullets):
            marked = [[Text("•" * bullets), *line] for line in lines]
            return [Text(heading or ""), *(span for line in marked for span in line)]
    return []


def words_of(span):
    if isinstance(span, Link):
        return f"{span.label}({span.url})" if span.label.strip() else span.url
    return span.text if isinstance(span, Text) else {U2: "<@U2>", ELSEWHERE: "slack:U9"}[span]


def squeezed(text):
    return re.sub("[\0\ud800-\udfff]", "?", "".join(text.split()))


@settings(max_examples=600)
@given(messages(short))
def test_any_text_is_shown_literally(message):
    blocks = [block for block in message.blocks if not isinstance(block, Buttons)]
    spans = [span for block in blocks for span in spans_of(block)]
    card = card_of(*blocks)
    assert squeezed(card.text) == (squeezed("".join(map(words_of, spans))) or "summary")
    for display in (card, shown(rendering.text(message))):
        assert display.interpreted == []
        assert display.mentions == ["U2"] * spans.count(U2)
        assert display.links == [span.url for span in spans if isinstance(span, Link)]


@settings(max_examples=60)
@given(messages(short | long))
def test_any_message_is_within_the_limits_and_a_cut_is_marked(message):
    card, text = shown(rendering.card(message)), shown(rendering.text(message))
    rows = [block.buttons for block in message.blocks if isinstance(block, Buttons)]
    assert len(card.buttons) == sum(map(len, rows))
    assert (rendering.LOST_BUTTONS in text.text) == any(rows)
    assert rendering.fits(message) == (CUT_MARK not in card.text)
    for display in (card, text):
        assert display.interpreted == []
        assert set(display.mentions) <= {"U2"} and set(display.links) <= {URL}


@pytest.mark.parametrize(("character", "kept"), [("a", 23_000), ("订", 7700), ('"', 5700)])
def test_the_limit_is_in_bytes_and_is_used(character, kept):
    card = card_of(Section([[Text(character * 25_000)]]), Buttons([Button("Deny", "deny", "a1")]))
    assert card.text.startswith(character * kept)
    assert card.text.endswith(f"{CUT_MARK}\n[Deny]")


def test_too_many_elements_are_cut():
    notes = [Note([Text(f"note {number}")]) for number in range(150)]
    assert not rendering.fits(Message("", notes))
    assert card_of(*notes).text.endswith(CUT_MARK)


def test_styles_and_line_breaks_survive():
    line = [Text("原因：", "bold"), Text("超时 in "), Text("pool_get()", "code")]
    card = card_of(Title("Orders"), Section([line, [U2]], "Verdict", bullets=True))
    assert card.text == "Orders\nVerdict\n• 原因： 超时 in pool_get()\n• <@U2>"
    assert (card.bold, card.code) == (["Verdict", "原因："], ["pool_get()"])
    assert card.content["header"]["title"]["content"] == "Orders"


def test_odd_people_and_addresses_are_text():
    everyone = Person(platform="feishu", tenant="", id="all")
    card = card_of(Note([everyone, Text(" "), Link("javascript:x", "run"), U2]))
    assert card.text == "feishu:all run (javascript:x)<@U2>"
    assert (card.mentions, card.links) == (["U2"], [])


def test_an_address_cannot_break_out_of_its_link():
    card = card_of(Note([Link("https://g.example.com/q=rate(a)<at>", "graph")]))
    assert card.links == ["https://g.example.com/q=rate%28a%29%3Cat%3E"]
