import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.privacy import RedactionSettings
from memory.redaction import Redactor, installation_key, without_placeholders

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
        "密码是“{}”",
        "密码已改为 {}",
        "口令 {}",
        "token是{}",
        '{{"密码": "{}"}}',
        "İSTANBUL PASSWORD={}",
        "password=a&b,{} user=bob",
        '{{"password": "a\\"b {}", "user": "bob"}}',
        '{{\\\\\\"password\\\\\\":\\\\\\"{}\\\\\\"}}',
        "password    = {}",
        "**Password:** {}",
        "password: |\n  {}",
        "env['API_KEY'] = b'{}'",
        "next=%2Flogin%3Fpassword%3D{}",
        "- name: DB_PASSWORD\n  value: {}",
        '{{"name":"DB_PASSWORD","value":"{}"}}',
        "the password is {}",
        "invalid token: {} from 10.0.0.1",
        "redis://:{}@cache:6379",
        "amqp://app:p@{}@mq.example.com/",
        "app:{}@tcp(db:3306)/shop",
        "jdbc:oracle:thin:scott/{}@db:1521:orcl",
        "mysql -h db -u root -p{}",
        "redis-cli -h cache -a {} ping",
        "CREATE USER app IDENTIFIED BY '{}'",
        "ALTER ROLE app PASSWORD '{}'",
        "map[Authorization:[Bearer {}]]",
        "Proxy-Authorization: Custom {}",
        "Authorization: AWS4-HMAC-SHA256 SignedHeaders=host, Signature={}",
        '{{"Set-Cookie": "sid={}; Path=/"}}',
        "X-Api-Key: {}",
        "aws_secret_access_key = {}",
        "AccountName=shop;AccountKey={}==;EndpointSuffix=core.windows.net",
        "https://shop.blob.core.windows.net/a?sv=2024&sig={}%3D&sp=r",
        '{{"auth": "{}=="}}',
        "https://hooks.slack.com/services/T01/B01/{}",
        "https://open.feishu.cn/open-apis/bot/v2/hook/{}",
        "https://oapi.dingtalk.com/robot/send?access_token={}",
        "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={0}{0}",
        "https://discord.com/api/webhooks/123/{}",
        "https://api.telegram.org/bot123456789:AA{0}{0}/getMe",
        "https://{0}{0}@sentry.example.com/1",
        "abc8Q~{0}{0}",
        "line one\\nghp_{}",
        "line one\\nsk-{}",
        "bot-ghp_{0}{0}",
        "task-ghp_{}",
    ],
)
def test_a_secret_is_replaced_once(form):
    cleared = redactor.redact(form.format(SECRET))
    assert SECRET not in cleared
    assert cleared.count("[secret:") == 1
    assert redactor.redact(cleared) == cleared
    assert redactor.holds_secret(cleared)


@pytest.mark.parametrize(
    "prefix",
    [
        *("xoxp-", "xapp-1-", "t-g104", "u-", "sk-proj-", "sk-ant-api03-", "github_pat_", "glpat-"),
        *("glrt-", "AIza", "ya29.", "GOCSPX-", "LTAI", "AKID", "sk_live_", "whsec_", "npm_"),
        *("pypi-AgE", "hf_", "glsa_", "hvs.", "dop_v1_", "LS0tLS1CRUdJTi"),
    ],
)
def test_a_providers_token_needs_no_name(prefix):
    cleared = redactor.redact(f"用 {prefix}{SECRET * 2} 试试")
    assert without_placeholders(cleared) == "用   试试"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("AKIA" + "IOSFODNN7EXAMPLE denied", "_ denied"),
        ("postgres://app:hunter2@db.example.com/shop", "postgres://app:_@db.example.com/shop"),
        ("?token=abcd1234&page=2", "?token=_&page=2"),
        ("Login(user=bob, password=abc)", "Login(user=bob, password=_)"),
        ('{"password":"","token":"abcd1234","n":1}', '{"password":"","token":"_","n":1}'),
        ("apikey=4821 token=4821", "apikey=_ token=4821"),
        ('{"password": 123456}', '{"password": _}'),
        ('token= "password": "hunter2"', 'token= "_": "_"'),
        ("password: letmein please", "password: _ please"),
        ("password=[secret:0123abcd]hunter2", "password=_"),
    ],
)
def test_only_the_secret_goes(text, left):
    assert without_placeholders(redactor.redact(text)) == left.replace("_", " ")


@pytest.mark.parametrize(
    "text",
    [
        "trace 4ba9607ae56830b65049f2e0463ae608 on pod orders-7d9f8c6b5-x2x4k",
        "2026-03-01T10:00:00Z GET http://orders:8080/api?page=2 504",
        "GET http://orders:8080/users?as=bob@web-1",
        "the password was wrong; max_tokens=4096; task-runner-queue-depth-high",
        'MountVolume.SetUp failed for volume "creds" : secret "db-creds" not found',
        "couldn't find key password in Secret default/db-creds",
        'failed to get secret: secrets "db-creds" is forbidden',
        'failed to fetch token: context deadline exceeded; secret="shop/db-creds"',
        "DB_PASSWORD:  <set to the key 'password' in secret 'db-creds'>  Optional: false",
        "automountServiceAccountToken: false\nsecret:\n  secretName: db-creds",
        "Access denied for user 'app'@'10.0.0.1' (using password: YES)",
        "sudo: bob : PWD=/home/bob ; cat: /etc/passwd: Read-only",
        '{"msg":"invalid token:","password":null} password=*** token=${TOKEN}',
        "authorization: request denied; Authorization: required; bearer token-authentication-off",
        "dial auth-token:8080; image vault-secret:1.4.2; time_to_first_token=0.53",
        "pods sk-learn-worker-7d9f8c6b5-x2x4k, disk-0123456789abcdef0123, job-13812345678-x2x4k",
        "registry.example.com:5000/shop/orders@sha256:" + "4ba9607a" * 8,
        "docker-pullable://orders:1.4@sha256:" + "4ba9607a" * 8,
        "docker run -u 1000:1000 orders; mysql -h db -P3306",
        "getty@tty1.service orders@2.service backup@daily.timer user@1000.slice",
        "root@web-1 bob@web-1.prod.internal app@10.0.0.1 rabbit@mq-0.mq.default.svc.cluster.local",
        "git@github.com:shop/orders.git, ssh -p 22 bob@web1.example.com, sftp://bob@example.com",
        "react@18.2.0 java.base@17.0.2/java.lang.Thread logo@2x.png Pool@1a2b3c4d",
        "at 1772359200 1772359200123 1772359200123456 1772359200123456789 20260301100000",
        "01/Mar/2026:18:00:00 +0800 2026-03-01 10:00:00.123456789+08:00 1.0.0+20130313144700",
        "v1.29.3 10.0.0.1:8080 took 1m30.5s, 13812345678ns, 0.13812345678, 1.38e+10",
        'rss=13812345678 17179869184 rx_bytes{dev="eth0"} 13812345678 grew +13812345678 bytes',
        '[1772359200.5,"13812345678"] trace_id=4111111111111111 actions/runs/13812345678',
        "00000000-0000-4000-8000-013812345678 4111111111111112 110105194912310021",
        "密码错误，令牌已过期，密钥为空",
    ],
)
def test_ordinary_text_survives(text):
    assert redactor.redact(text) == text
    assert not redactor.holds_secret(text)


def test_placeholders_correlate_under_one_key_only():
    one, two = (redactor.redact(f"{name}={SECRET}").split("=")[1] for name in ("token", "pwd"))
    assert one == two != Redactor(b"other").redact(f"token={SECRET}").split("=")[1]


@pytest.mark.parametrize(
    "form", ["password={}", "DB_PW: {}", "docker login -p {}", "the password for db is {}"]
)
def test_a_secret_gets_the_placeholder_that_is_stored_for_it(form):
    stored = form.format("[secret:05d210d8]")
    assert redactor.redact(form.format("hunter2")) == stored == redactor.redact(stored)


def test_the_bots_own_credentials_go_whatever_surrounds_them():
    assert "own-token" not in redactor.redact("xthe-bots-own-tokenx")


PIECES = [
    *("token", "password", "Cookie:", "Authorization:", "Bearer", "secret", "密码", "是", "-u"),
    *("--password", "abcd", "x1", "://", "</", "example.com", "10.0.0.1", "::1", "13812345678"),
    *("DB_PW", "key", "name", "value", "login", "-p", " is ", "(", "/", "Tr0ub4dor"),
    *"=:\"'\\@,&.-+[]>",
    *(" ", "\n", "\0", "\ud83d", "4111111111111111", "the-bots-own-token", "[secret:0123abcd]"),
    *(f"ghp_{SECRET}", "eyJhbGciOiJI.eyJzdWIi", "-----BEGIN PRIVATE KEY-----"),
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=16).map("".join)
THOROUGH = Redactor(
    b"key", ["the-bots-own-token"], RedactionSettings(ip_addresses=True, patterns=["[a-f]{4}"])
)


@settings(max_examples=400)
@given(TEXT)
def test_redacting_twice_changes_nothing(text):
    for each in (redactor, THOROUGH):
        once = each.redact(text)
        assert each.redact(once) == once
        assert "[withheld:" not in once


@settings(max_examples=400)
@given(TEXT, st.sampled_from(["password={}", '"token": "{}"', "密码：{}", "xoxb-{}"]), TEXT)
def test_nothing_around_a_secret_shields_it(before, form, after):
    planted = "Hn5Kw9Pd3Fs7Jc2Bv6Tq"
    assert planted not in redactor.redact(f"{before} {form.format(planted)} {after}")


def test_the_installation_key_is_made_once_and_is_private(tmp_path):
    assert installation_key(tmp_path / "a") == installation_key(tmp_path / "a")
    assert installation_key(tmp_path / "a") != installation_key(tmp_path / "b")
    assert (tmp_path / "a" / "installation.key").stat().st_mode & 0o077 == 0
