from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.chat.markdown import to_markdown
from bot.chat.messages import Message, Section, Text
from bot.chat.terminal.render import rows

hostile = st.text(st.sampled_from(list("ab1 *_`[]()<>!#-+.&;\\\n|~:=")), min_size=1)


@given(hostile)
@example("[click](http://example.com) ![x](y) <b> &amp; # no")
def test_outside_text_stays_text_in_markdown(text):
    tokens = MarkdownIt().parse(to_markdown(Message("", [Section([[Text(text)]])])))
    assert [token.type for token in tokens] in ([], ["paragraph_open", "inline", "paragraph_close"])
    inside = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inside} <= {"text"}
    assert "".join(child.content for child in inside) == " ".join(text.split())


def test_outside_text_cannot_drive_the_terminal():
    [row] = rows(Message("", [Section([[Text("\x1b[2J[bold]a\rb")]])]))
    assert row.plain == " [2J[bold]a b"
