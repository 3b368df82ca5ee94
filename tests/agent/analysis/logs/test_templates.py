import pytest

from agent.analysis.logs.templates import mask


@pytest.mark.parametrize(
    ("message", "template"),
    [
        ("order 8812 took 1.5s, 503 ms in all", "order <n> took <n>s, <n> ms in all"),
        ("cart 4d2a46c7-71cb-4cf1-b5bb-b68406d9da6f by u_81x", "cart <id> by <id>"),
        ("trace=a54316b880aa1d4c from 10.0.0.7:51234", "trace=<id> from <ip>:<n>"),
        ("mail to bo@example.com from fe80::1", "mail to <email> from <ip>"),
        ("user 'alice' bought [1, 2, 3]", "user <str> bought [<n>]"),
        ("pod orders-7d9f8b6c55-x2k4p on worker-12", "pod orders-<id> on worker-<n>"),
        ("GET /orders/17?full=1 504", "GET /orders/<n>?<query> 504"),
        ("订单123支付失败", "订单<n>支付失败"),
    ],
)
def test_values_are_masked(message, template):
    assert mask(message) == template


@pytest.mark.parametrize(
    "message",
    [
        "connection refused to db-2.internal:5432",
        "no servers for pay2-service",
        "upstream returned 502",
        "503 Service Unavailable",
        "KeyError: 'customer'",
        "psycopg2.OperationalError: could not resolve host 'pg-main'",
        'desc = "transport: lookup payments: no such host"',
    ],
)
def test_what_an_engineer_needs_is_kept(message):
    assert mask(message) == message
