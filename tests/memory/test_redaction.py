import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.redaction import Redactor, installation_key

redactor = Redactor(b"key", ["the-bots-own-token"])
SECRET = "Zq8xLm2Vb7Nc4Rt6Yp1W"


@pytest.mark.parametrize(
    "form",
    [
        "password={}",
        "DB_PASSWORD: {}",
        '{{"api_key": "{}"}}',
        '{{\\"token\\":\\"{}\\"}}',
        "secret='two words {}'",
        "postgres://app:{}@db:5432/shop",
        "Authorization: Bearer {}",
        "authorization=Basic {}",
        "Cookie: session={}; theme=dark",
        "key xoxb-{}",
        "密钥是sk-{}",
        "ghp_{}",
        "Login[password={}, user=bob]",
        "postgres://app:ab/{}@db",
        "mysql --password {} -h db",
        "curl -u bob:{} host",
        "DB_PASS={}",
        "SECRET_KEY_BASE={}",
        "'password' => '{}'",
        "<password>{}</password>",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.{}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}",
        "数据库密码：{}，请检查",
    ],
)
def test_a_secret_is_replaced_once(form):
    cleared = redactor.redact(form.format(SECRET))
    assert SECRET not in cleared
    assert cleared.count("[secret:") == 1
    assert redactor.redact(cleared) == cleared
    assert redactor.holds_secret(cleared)


@pytest.mark.parametrize(
    "text",
    [
        "trace 4ba9607ae56830b65049f2e0463ae608 on pod orders-7d9f8c6b5-x2x4k",
        "2026-03-01T10:00:00Z GET http://orders:8080/api?page=2 504",
        "GET http://orders:8080/users?mail=bob@example.com",
        "the password was wrong; max_tokens=4096; task-runner-queue-depth-high",
    ],
)
def test_ordinary_text_survives(text):
    assert redactor.redact(text) == text
    assert not redactor.holds_secret(text)


def test_placeholders_correlate_under_one_key_only():
    one, two = (redactor.redact(f"{name}={SECRET}").split("=")[1] for name in ("token", "pwd"))
    assert one == two != Redactor(b"other").redact(f"token={SECRET}").split("=")[1]


def test_the_bots_own_credentials_go_whatever_surrounds_them():
    assert "own-token" not in redactor.redact("xthe-bots-own-tokenx")


@given(st.lists(st.sampled_from(["token", "=", ":", '"', " ", "abcd", "://", "@", "密码", "\n"])))
def test_redacting_twice_changes_nothing(parts):
    once = redactor.redact("".join(parts))
    assert redactor.redact(once) == once


def test_the_installation_key_is_made_once_and_is_private(tmp_path):
    assert installation_key(tmp_path / "a") == installation_key(tmp_path / "a")
    assert installation_key(tmp_path / "a") != installation_key(tmp_path / "b")
    assert (tmp_path / "a" / "installation.key").stat().st_mode & 0o077 == 0
