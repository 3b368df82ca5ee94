import pickle

import pytest

from agent.analysis.access.log_format import LogFormat
from agent.analysis.access.request import HttpRequest

AT = 1772359200.0
BARE = '$remote_addr [$time_local] "$request" $status rt=$request_time $upstream_addr'
LINE = '10.0.0.9 [01/Mar/2026:18:00:00 +0800] "GET /pay?card=1 HTTP/1.1" 504 rt=1.500 10.0.0.1:80'
PIECES = """'$remote_addr [$time_local] '  # who and when
            '"$request" $status '
            "rt=${request_time} $upstream_addr\""""


@pytest.mark.parametrize(
    "pasted",
    [
        BARE,
        f"{BARE}\n",
        f"'{BARE}'",
        f"'{BARE}';",
        '"' + BARE.replace('"', '\\"') + '"',
        BARE.replace(" rt=", "\n   rt=").replace("$status", "$STATUS"),
        f"main '{BARE}'",
        f"log_format main '{BARE}';",
        f"log_format  timed  escape=json\r\n {PIECES};  # the end\r\n",
        f"# ours\nlog_format timed escape=none {PIECES};",
        PIECES,
    ],
)
def test_a_format_reads_the_same_however_it_was_pasted(pasted):
    layout = pickle.loads(pickle.dumps(LogFormat(pasted)))
    assert layout.read(LINE + "\r\n") == HttpRequest(AT, "GET", "/pay", 504, 1.5, "10.0.0.1:80")
    assert layout.fields == {"time", "method", "path", "status", "seconds", "upstream"}


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("main", r"no \$variable"),
        ("", r"no \$variable"),
        ("log_format main '$status $request;", "does not close"),
        ("$remote_addr $request", r"no \$status"),
        ("$status ${request", "closing brace"),
        ("log_format a escape=xml '$status';", "escape=xml"),
        ("log_format a '$status'; log_format b '$status';", "one directive"),
        ("log_format a '$status\n$request';", "line break"),
        ("$status " * 2000, "longer than"),
    ],
)
def test_a_bad_format_is_refused_with_the_cause(pasted, cause):
    with pytest.raises(ValueError, match=cause):
        LogFormat(pasted)


def test_unquoted_lists_of_retries_stay_apart():
    request = LogFormat("ingress-nginx").read(
        '10.0.0.9 - a b [01/Mar/2026:10:00:00 +0000] "POST /pay HTTP/2.0" 200 5 "-" "curl 8" 90 '
        "2.004 [shop-pay-80] [] 10.0.0.1:80, [::1]:80 : unix:/run/a.sock 0, 0 : 5 "
        "1.000, 1.001 : 0.003 504, - : 200 9f1c"
    )
    assert request.tries == [("10.0.0.1:80", 504), ("[::1]:80", None), ("unix:/run/a.sock", 200)]
    assert (request.seconds, request.upstream_name) == (2.004, "shop-pay-80")


@pytest.mark.parametrize(
    ("layout", "line", "expected"),
    [
        ('"$request" "$status"', '"GET /a HTTP/1.1" "200"', HttpRequest(None, "GET", "/a", 200)),
        (
            "$request $status $http_user_agent",
            "GET /a HTTP/1.1 502 a 200 b",
            HttpRequest(None, "GET", "/a", 502),
        ),
        (
            "$scheme://$host$request_uri $status",
            "http://shop/a?b 200",
            HttpRequest(None, "", "/a", 200),
        ),
        (
            "$uri$is_args$args|$status",
            "/\\xE4\\xB8\\xAD?b=1|200",
            HttpRequest(None, "", "/中", 200),
        ),
        (
            "$msec\\t$status\\t$upstream_response_time",
            f"{AT}00\t502\t1.000, 0.500",
            HttpRequest(AT, "", "", 502, 1.5),
        ),
        ('"$request" $status', '"\\x16\\x03\\x01" 400', HttpRequest(None, "", "", 400)),
        (
            """escape=json '{"agent":"$http_user_agent","code":$status,"to":"$upstream_addr"}'""",
            '{"agent":"\\",\\"code\\":200","code":503,"to":""}',
            HttpRequest(None, "", "", 503),
        ),
    ],
)
def test_values_are_told_apart(layout, line, expected):
    assert LogFormat(layout).read(line) == expected


@pytest.mark.parametrize("line", ["", LINE[:60], LINE.replace("504", "5040"), LINE + " more"])
def test_a_line_that_does_not_fit_is_not_guessed_at(line):
    assert LogFormat(BARE).read(line) is None


def test_a_long_line_that_nearly_fits_is_given_up():
    """With backtracking, this would not end in a lifetime."""
    layout = LogFormat(" ".join(f"$v{n}" for n in range(30)) + " $upstream_addr $status")
    assert layout.read("a " * 30_000) is None
