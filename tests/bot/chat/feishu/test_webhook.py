import json

import pytest

from tests.emulators.feishu.http_mode import encrypted, signature_headers
from tests.emulators.feishu.tenant import VERIFICATION_TOKEN


@pytest.fixture
def mode():
    return "http"


@pytest.fixture
async def event(adapter, feishu, inbox):
    """A genuine mention, which the inbox has forgotten."""
    payload = feishu.event_for(await feishu.mention("restart orders"))
    inbox.mentions.clear()
    return payload


async def test_the_challenge_needs_the_token_and_no_signature(adapter, feishu):
    asked = {"type": "url_verification", "challenge": 'a"b', "token": VERIFICATION_TOKEN}
    status, body = await feishu.http.post(encrypted(asked), {})
    assert (status, json.loads(body)) == (200, {"challenge": 'a"b'})
    assert await feishu.http.post(encrypted(asked | {"token": "wrong"}), {}) == (401, b"")
    assert "endpoint" not in feishu.calls


@pytest.mark.parametrize("case", [str.lower, str.upper])
async def test_header_names_may_be_in_any_case(feishu, inbox, event, case):
    body = encrypted(event)
    headers = {case(name): value for name, value in signature_headers(body).items()}
    assert (await feishu.http.post(body, headers))[0] == 200
    assert len(inbox.mentions) == 1


async def test_what_feishu_did_not_send_is_refused(feishu, inbox, event):
    def signed(body):
        return body, signature_headers(body)

    body = encrypted(event)
    requests = {
        "unsigned": (body, {}),
        "unsigned and in the clear": (json.dumps(event).encode(), {}),
        "signed with another key": (body, signature_headers(body, key="other")),
        "another body's signature": (body, signature_headers(encrypted(event))),
        "a signature in Chinese": (body, signature_headers(body) | {"X-Lark-Signature": "签名"}),
        "encrypted with another key": signed(encrypted(event, key="other")),
        "wrong token": signed(encrypted(event | {"header": event["header"] | {"token": "错"}})),
        "no token": signed(encrypted(event | {"header": event["header"] | {"token": None}})),
        "not JSON": signed(b"\xff"),
        "not base64": signed(b'{"encrypt": "a"}'),
        "not a string": signed(b'{"encrypt": 7}'),
    }
    answers = {name: await feishu.http.post(*request) for name, request in requests.items()}
    assert answers == dict.fromkeys(requests, (401, b""))
    assert inbox.mentions == []


@pytest.mark.parametrize(("offset", "status"), [(-290, 200), (-310, 401), (310, 401), (-1e9, 401)])
async def test_the_timestamp_is_good_for_five_minutes(feishu, clock, event, offset, status):
    body = encrypted(event)
    headers = signature_headers(body, timestamp=int(clock.now() + offset))
    assert (await feishu.http.post(body, headers))[0] == status


async def test_with_a_date_in_words_the_bodys_time_counts(feishu, clock, event):
    event["header"]["create_time"] = str(int(clock.now() * 10**6))
    body = encrypted(event)
    headers = signature_headers(body, timestamp="Monday, 09-Nov-20 23:33:53 CST")
    assert (await feishu.http.post(body, headers))[0] == 200
    await clock.sleep(310)
    assert (await feishu.http.post(body, headers))[0] == 401
