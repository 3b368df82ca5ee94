"""The redactor's speed on ordinary and hostile text: python -m tests.benchmarks.redaction

Hostile text repeats the start of something that a rule looks for. In linear time, four times the
text takes four times as long; in quadratic time, sixteen.
"""

import time
from itertools import product

from config.privacy import RedactionSettings
from memory.redaction import Redactor
from tests.benchmarks.log_lines import generated

LENGTH = 20_000
STARTS = [
    *("", "password", "password=", 'password="', "token: a", "authorization: ", "cookie: a="),
    *("://", "://a:", "eyJ", "sk-", "SG.", "t-", "-----BEGIN PRIVATE KEY-----", "--", " -u "),
    *("mysql ", "redis-cli ", "digest username=", "bearer ", "密码", "></", "@", "a@a.com", "+1"),
    *("13812345678", "1111 ", "1.", "1:", "[secret:0123abcd]", "Q~", "@tcp(", "password is "),
    *(
        ":key",
        "auth:",
        "a_key=",
        "pw,",
        "name=pw ",
        '"name":"pw","value":',
        "('pw',",
        "pw=['a',",
        "pw={",
    ),
    *(
        "--pw ",
        "login -p ",
        " -p",
        "-u a -p a",
        "echo ",
        "generic --from-literal=a=",
        "rabbitmqctl",
    ),
    *("/", "/token/", "://a/", "/aB3", "password for a ", "failed to get token: ", "pw 是", "<pw>"),
]
FILLERS = ["a", "1", " ", "\\", ",", "@", ".", "aB", "a-"]


def seconds(redactor, texts):
    start = time.process_time()
    for text in texts:
        redactor.redact(text)
    return time.process_time() - start


def hostile(start, filler, length):
    for unit in (start or filler, start + filler):
        yield unit * (length // len(unit))
    yield start + filler * (length // len(filler))


def main():
    redactor = Redactor(b"key", ["the-bots-own-token"])
    lines = list(generated(20_000))
    megabytes = sum(map(len, lines)) / 1e6
    print(f"log lines, one by one: {seconds(redactor, lines) / megabytes:.2f} s/MB")
    print(
        f"log lines, as one text: {seconds(redactor, [chr(10).join(lines)]) / megabytes:.2f} s/MB"
    )

    redactor = Redactor(b"key", ["the-bots-own-token"], RedactionSettings(ip_addresses=True))
    timed = [
        (seconds(redactor, [text]), start, filler, form)
        for start, filler in product(STARTS, FILLERS)
        for form, text in enumerate(hostile(start, filler, LENGTH))
    ]
    print(f"the slowest of {len(timed)} hostile texts:")
    for _, start, filler, form in sorted(timed, reverse=True)[:8]:
        short, long = (
            seconds(redactor, [list(hostile(start, filler, length))[form]])
            for length in (5 * LENGTH, 20 * LENGTH)
        )
        speed = long / (20 * LENGTH / 1e6)
        print(f"  {start + filler!r:24} {speed:5.1f} s/MB, {long / short:.1f}x for 4x the text")


if __name__ == "__main__":
    main()
