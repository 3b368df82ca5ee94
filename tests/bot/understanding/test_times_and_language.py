from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bot.understanding.language import language_of
from bot.understanding.times import read_since

ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2026, 3, 2, 15, 0, tzinfo=ZONE).timestamp()


@pytest.mark.parametrize(
    ("minutes_ago", "texts"),
    [
        (30, ["since 14:30", "since 2:30", "from 2:30pm", "since 06:30 UTC", "last half hour"]),
        (
            30,
            [
                "for 30 min",
                "30m ago",
                "最近半小时",
                "过去三十分钟",
                "14：30 以来",
                "下午两点半开始",
            ],
        ),
        (60, ["the past hour", "an hour ago", "since 2pm", "最近一个小时", "从14点开始"]),
        (30, ["around 14:30", "between 14:30 and 14:45", "从14:30就变慢", "14点半变慢"]),
        (30, ["since 22:30 PST", "since 1:30am ET", "since 07:30 (CET)", "since 15:30 +09:00"]),
        (30, ["since 01:30 UTC-5", "since 06:30Z", "since 14:30 CST", "UTC 06:30 开始"]),
        (30, ["东京时间15:30开始", "from 14:30-14:45", "since 14:30 etc", "since 14:30 pts drop"]),
        (30 + 24 * 60, ["since 14:30 yesterday", "since 06:30 utc yesterday"]),
        (4 * 60 + 30, ["since 08:00 IST"]),
        (180, ["since noon"]),
        (120, ["中午1点开始"]),
        (15 * 60, ["晚上12点开始", "昨晚12点开始"]),
        (14 * 60, ["昨晚1点开始报错"]),
        (None, ["went from 1.20 to 3.50", "deployed 3 days ago", "有一点起伏", "慢了一点之后"]),
        (90, ["last 1.5h", "最近一个半小时"]),
        (15 * 60 + 10, ["since 23:50", "since yesterday 23:50", "昨晚11点50以后"]),
        (12 * 60 + 30, ["since 02:30", "凌晨2点半以后"]),
        (None, ["port 14:30", "since 25:99", "504s for a customer", "the last 3 deploys"]),
    ],
)
def test_times_in_the_configured_zone(minutes_ago, texts):
    expected = minutes_ago and NOW - minutes_ago * 60
    assert {text: read_since(text, NOW, ZONE) for text in texts} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("why is orders slow?", "en"),
        ("why is 订单服务 slow?", "en"),
        ("what is this?\nERROR 连接超时", "en"),
        ("order-service 504 咋了", "zh"),
        ("重启 orders", "zh"),
        ("Error: the pool is empty\n这是什么问题", "zh"),
        ("订单服务报错 Connection is closed", "zh"),
        ("java.io.IOException: the pipe is broken\n这个报错看不懂", "zh"),
        ("why is this failing?\nERROR 请稍后再试好吗", "en"),
        ("[FIRING:1] HighLatency\n这是什么问题", "zh"),
        ("?", None),
    ],
)
def test_the_language_is_that_of_the_question(text, language):
    assert language_of(text) == language
