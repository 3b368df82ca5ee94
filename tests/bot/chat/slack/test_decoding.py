import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.chat.slack.decoding import decode_text
from tests.emulators.slack.markup import encode


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<@UBOT>", ""),
        ("<@UBOT>: status", "status"),
        ("<@UBOT|watchmate>\xa0status", "status"),
        ("<@UBOT>，重启订单服务", "重启订单服务"),
        ("hey <@UBOT> restart orders <@UBOT>", "hey restart orders"),
        ("<@UBOT> one\n  two", "one\n  two"),
        ("ask <@UBOT2> or <@U2|ana>", "ask @UBOT2 or @ana"),
        ("<#C1|ops> <#C2|> <#C3>", "#ops #C2 #C3"),
        ("<!here> <!subteam^S1|@oncall> <!subteam^S2>", "@here @oncall @S2"),
        ("<!date^1^{date}|1 March>", "1 March"),
        ("<http://db.example.com|db.example.com>:5432", "db.example.com:5432"),
        ("<https://example.com/?a=1&amp;b=2>", "https://example.com/?a=1&b=2"),
        ("<https://example.com/d|the graph>", "the graph (https://example.com/d)"),
        ("<mailto:a@example.com|a@example.com>", "a@example.com"),
        ("&lt;@UBOT&gt; &amp;lt; &copy=1", "<@UBOT> &lt; &copy=1"),
    ],
)
def test_text_is_as_typed(sent, typed):
    assert decode_text(sent, "UBOT") == typed


PIECES = [
    "<",
    ">",
    "&",
    "&lt;",
    "&amp;",
    "|",
    " ",
    "\n",
    "db.example.com",
    "https://a.io/?x&y",
    "单",
]


@given(st.lists(st.sampled_from([*PIECES, "@here", "a@example.com"])).map("".join))
def test_decoding_undoes_slacks_encoding(typed):
    assert decode_text(encode(f"<@UBOT> {typed}"), "UBOT") == typed.strip()
