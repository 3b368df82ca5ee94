"""The alerts are written after the layouts that each tool uses; none was captured from one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.chat.slack.flattening import flatten


def mrkdwn(text):
    return {"type": "mrkdwn", "text": text}


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text):
    return {"type": "section", "text": mrkdwn(text)}


def words(text):
    return {"type": "text", "text": text}


def run(*elements, kind="section"):
    return {"type": f"rich_text_{kind}", "elements": list(elements)}


def rich(*elements):
    return {"type": "rich_text", "elements": list(elements)}


ALERTMANAGER = {
    "fallback": "[FIRING:1] HighLatency orders | <http://am.example.com/#/alerts>",
    "title": "[FIRING:1] HighLatency orders",
    "title_link": "http://am.example.com/#/alerts",
    "text": "*Summary:* p99 &gt; 2s\n • *job:* `order_service`",
}
GRAFANA = {
    "fallback": "[FIRING:1] Errors",
    "pretext": "<!here>",
    "title": "[FIRING:1] Errors",
    "text": "Value: B=12\nSource: <https://g.example.com/a?x=1&amp;y=2>",
    "footer": "Grafana v11",
}
PAGERDUTY = {
    "fallback": "[no preview available]",
    "blocks": [
        section("*<https://pd.example.com/Q1|#41: 订单服务 is down>*"),
        {"type": "section", "fields": [mrkdwn("*Service:* orders"), plain("Urgency: High")]},
        {"type": "actions", "elements": [{"type": "button", "text": plain("Resolve")}]},
    ],
}
DATADOG = {
    "fallback": "Triggered: CPU on web-1",
    "title": "Triggered: CPU on web-1",
    "text": "```avg(last_5m):cpu{*} by {*} &gt; 90```",
    "fields": [{"title": "Tags", "value": "env:prod"}, {"title": "Idle", "value": 0}, {}],
}


@pytest.mark.parametrize(
    ("attachment", "seen"),
    [
        (ALERTMANAGER, "[FIRING:1] HighLatency orders\nSummary: p99 > 2s\n • job: order_service"),
        (
            GRAFANA,
            "@here\n[FIRING:1] Errors\nValue: B=12\nSource: https://g.example.com/a?x=1&y=2\n"
            "Grafana v11",
        ),
        (
            PAGERDUTY,
            "#41: 订单服务 is down (https://pd.example.com/Q1)\nService: orders\nUrgency: High",
        ),
        (
            DATADOG,
            "Triggered: CPU on web-1\navg(last_5m):cpu{*} by {*} > 90\nTags: env:prod\nIdle: 0",
        ),
        ({"fallback": "Disk 95% &amp; rising"}, "Disk 95% & rising"),
        ({"fallback": "[no preview available]", "image_url": "https://example.com/a.png"}, ""),
        ({"is_share": True, "attachments": [{"title": "Disk full"}]}, "Disk full"),
        ({"message_blocks": [{"message": {"blocks": [section("Disk full")]}}]}, "Disk full"),
    ],
)
def test_an_alert_with_no_text_is_read_from_its_attachment(attachment, seen):
    assert flatten({"text": "", "attachments": [attachment]}) == seen


def test_every_kind_of_block_is_read():
    host = {"type": "link", "url": "http://db.example.com", "text": "db.example.com"}
    blocks = [
        {"type": "header", "text": plain("p99 &gt; 2s")},
        {"type": "divider"},
        {"type": "context", "elements": [{"type": "image", "alt_text": "icon"}, mrkdwn("prod")]},
        {"type": "markdown", "text": "**a** <b>"},
        rich(
            run({"type": "user", "user_id": "U2"}, words(" &lt; "), host),
            run(run(words("one")), run({"type": "emoji", "name": "fire"}), kind="list"),
            run(words("Traceback:\n  <module>"), kind="preformatted"),
        ),
        {
            "type": "table",
            "rows": [[{"type": "raw_text", "text": "orders"}, rich(run(words("5")))]],
        },
        {"type": "not_invented_yet", "title": plain("news")},
    ]
    assert flatten({"blocks": blocks}).splitlines() == [
        *("p99 > 2s", "prod", "**a** <b>", "@U2 &lt; db.example.com", "one", ":fire:"),
        *("Traceback:", "  <module>", "orders | 5", "news"),
    ]


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("*orders* is _down_ &amp; out", "orders is down & out"),
        ("orders is down &amp; out Resolve button", "orders is down & out"),
        ("This content can't be displayed.", "orders is down & out"),
        ("Paged the payments team", "Paged the payments team\norders is down & out"),
    ],
)
def test_text_beside_blocks_is_kept_only_if_it_says_more(text, seen):
    assert flatten({"text": text, "blocks": [rich(run(words("orders is down & out")))]}) == seen


def test_a_long_paste_is_read_from_its_preview():
    files = [{"title": "trace", "preview": "KeyError: 'id'"}, {"name": "graph.png"}]
    assert flatten({"text": "look", "files": files}) == "look\ntrace\nKeyError: 'id'\ngraph.png"


loose = st.recursive(
    st.none() | st.integers() | st.text("*`<>|&a \n", max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["type", "text", "title", "value", "fields", "blocks", "elements"]),
            inner,
        )
    ),
)


@given(loose)
def test_no_attachment_hides_the_words_beside_it(attachments):
    assert flatten({"text": "why?", "attachments": attachments}).startswith("why?")
