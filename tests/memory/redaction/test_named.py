"""Secrets that only their surroundings give away, and the ordinary text that looks like them."""

import json

import pytest

from memory.redaction import Redactor
from memory.redaction.spans import PLACEHOLDER

redactor = Redactor(b"key")
WORD, MIXED, LONG = "opensesame", "Tr0ub4dor", "Hn5Kw9Pd3Fs7Jc2Bv6Tq"
HEX = "9f86d081884c7d659a2feaa0c55ad015"


def marked(text):
    return PLACEHOLDER.sub("§", text)


def assert_only_the_secret_goes(form, *secrets):
    for secret in secrets:
        cleared = redactor.redact(form.replace("§", secret))
        assert marked(cleared) == form
        assert redactor.redact(cleared) == cleared


@pytest.mark.parametrize(
    "name",
    [
        *("DB_PASSWORD_PROD", "API_TOKEN_V2", "STRIPE_KEY", "DB_PW", "pass", "-Ddb.pw", "rootpw"),
        *("PGPASSWORD", "dbPasswordOld", "db_password_orders", "SECRET_FOR_BILLING", "smtp.pass"),
        *("GITHUB_PAT", "MAILGUN_KEY_EU", "REDIS_PASS_2", "client-secret-v2", "APIKEY", "WIFI_PSK"),
        *("PASSWORD_HASH", "HASH_SALT", "API_KEYS", "DB_CREDS", "keystorePass", "TOKEN_GITHUB"),
        *("DBPASSPROD", "REDIS_AUTH", "_auth", "input_token", "erlangCookie", "ENROLL_TOK"),
    ],
)
@pytest.mark.parametrize("form", ["a=1 {}=§ b=2", '{{"{}": "§", "b": 2}}', "a:\n  {}: §\n  b: 2"])
def test_a_secret_word_counts_anywhere_in_a_name(name, form):
    assert_only_the_secret_goes(form.format(name), WORD, MIXED, LONG, HEX)


@pytest.mark.parametrize(
    "form",
    [
        "EnvVar{Name:DB_PASSWORD,Value:§,ValueFrom:nil,}",
        "{Name:DB_PW Value:§ ValueFrom:nil}",
        "V1EnvVar(name='API_TOKEN_V2', value='§')",
        "class V1EnvVar {\n    name: DB_PASSWORD\n    value: §\n}",
        "- value: §\n  name: DB_PASSWORD",
        '[{"value":"eu","name":"REGION"},{"value":"§","name":"STRIPE_KEY"}]',
        '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "§"}',
        '{\\"name\\":\\"DB_PW\\",\\"value\\":\\"§\\"}',
        '{"key":"db.password","value":{"stringValue":"§"}}',
        '"db_password": {"sensitive": true, "value": "§"}',
        "ParameterKey=DBPassword,ParameterValue=§",
        "setting changed key=smtp_password value=§ by=bob",
        '<add key="ApiKey" value="§"/>',
        '<entry key="db.password">§</entry>',
        "<name>fs.s3a.secret.key</name>\n<value>§</value>",
        "<dbPasswordProd>§</dbPasswordProd>",
        "[('accept', '*/*'), ('x-api-key', '§')]",
        "[(b'authorization', b'Basic §')]",
        '[["host","a"],["x-auth-token","§"]]',
        'props.put("password", "§")',
        '{"api_keys": ["§", "§"]}',
        "password=SecretStr('§')",
        "\x1b[36mpassword\x1b[0m=§ \x1b[36muser\x1b[0m=bob",
        "ENV DB_PASSWORD §",
        '{:name=>"DB_PASSWORD", :value=>"§"}',
        '[{<<"password">>,<<"§">>}]',
        '{"op":"replace","path":"/data/password","value":"§"}',
        '{"setting":"smtp_password","old":"§","new":"§"}',
        "on field 'password': rejected value [§]",
        'Content-Disposition: form-data; name="password"\r\n\r\n§\r\n',
        'a0="dumpdb" a1="--password" a2="§"',
    ],
)
def test_a_name_and_its_value_may_be_separate_fields(form):
    assert_only_the_secret_goes(form, WORD, MIXED, LONG)


COMMANDS = [
    "dumpdb --password § shop",
    "app --db-pw § --port 80",
    "consul members -token §",
    "keytool -list -storepass § -v",
    "docker login -u ci -p § registry.example.com",
    "helm registry login r.example.com -p §",
    "az login --service-principal -u app -p § --tenant t",
    "mongosh -u app -p § shop",
    "mariadb-dump -uroot -p§ shop",
    "sqlcmd -S db -U sa -P §",
    "redis-cli -p 6379 -a § ping",
    "sshpass -p § ssh -p 2222 web-1",
    "ldapsearch -D cn=admin -w § -b dc=shop",
    "snmpwalk -v2c -c § switch-1",
    "curl -u bob:§ http://api",
    "smbclient //files/a -U bob%§",
    "rabbitmqctl add_user app §",
    "htpasswd -bc users bob §",
    "mc alias set store http://minio:9000 admin §",
    "openssl rsa -passin pass:§ -in a.pem",
    "redis-cli auth §",
    "kubectl create secret generic db --from-literal=a=§ --from-literal=b=§",
    "aws ssm put-parameter --name /prod/db/password --value § --overwrite",
    "dotnet nuget push a.nupkg -k §",
]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "written", [" ".join, repr, json.dumps, lambda argv: f"[{', '.join(argv)}]", "\n- ".join]
)
def test_a_command_loses_its_secret_however_it_is_written(command, written):
    form = written(command.split()).replace("\\u00a7", "§")
    assert_only_the_secret_goes(form, WORD, MIXED)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_list_of_arguments_loses_its_secret(command):
    argv = [word.replace("§", WORD) for word in command.split()]
    cleared = redactor.redact_json({"args": argv})
    assert list(map(marked, cleared["args"])) == command.split()
    assert redactor.redact_json(cleared) == cleared


@pytest.mark.parametrize(
    "form",
    [
        "https://§@github.com/shop/orders.git",
        "https://§:@api.example.com/v1",
        "nats://§@mq:4222",
        "https://x-access-token:§@github.com/shop/orders.git",
        "POST https://chat.example.com/hooks/§ 500",
        '"GET /reset-password/§ HTTP/1.1"',
        "https://api.example.com/v1/token/§/refresh",
        "https://rpc.example.com/v3/§",
        "https://hc-ping.com/§/fail",
        "https://fn.example.com/api/run?code=§&a=1",
    ],
)
def test_a_token_in_a_url(form):
    assert_only_the_secret_goes(form, LONG, HEX)


@pytest.mark.parametrize(
    "form",
    [
        "the password for prod db is §",
        "The new password for the orders database is §. Please retry",
        "fyi the root pw is §, change it later",
        "password (staging) is now `§`",
        "the admin password was changed to §",
        "I set the password to §",
        "the password to the prod db is §",
        "the password for prod, by the way, is §",
        "DB_PASSWORD_PROD 是 §",
        "生产库的密码是§，别外传",
        "数据库密码我已经改成了 § 你试试",
        "密码（生产）：§",
        "redis 的 pw 是 §",
    ],
)
def test_a_password_in_a_sentence(form):
    assert_only_the_secret_goes(form, WORD, MIXED, "s3cret!pw", "48151623")


@pytest.mark.parametrize(
    "form",
    [
        "the api key for stripe is § and it works",
        "password for bob: §",
        "log in to grafana.internal with admin / § for now",
        "sign in as ops@corp and §",
        "join_tkn=§",
        "use § as the password",
        "log in with password § please",
        "machine db login bob password §",
        "| db_password | § |",
        "x-api-key\\t§",
        "invalid token: §: denied",
        "aws configure set aws_secret_access_key §",
        "stripe_key=§",
        "auth=§",
        "backup -u app -p § shop",
        "echo § | docker login --password-stdin",
        "could not renew the token: §",
        "failed to load credentials: § is not valid",
        "账号 admin 密码 § 登录",
        "密码给你：§",
        "密码已经重置，新的是 §",
        "密码 prod 环境是 §",
        "I rotated the admin password, it's now §",
        "A password is generated for root@localhost: §",
        "DB_PASSWORD_SERVER=§",
        "(password,§)",
        'db.auth("admin", "§")',
        "CREATE USER app IDENTIFIED BY § QUOTA 1G",
        "ACL SETUSER app on >§ +@all",
        "snmp-server community § RO",
        "gh secret set DEPLOY --body §",
    ],
)
def test_a_hint_is_enough_for_a_value_that_is_no_word(form):
    assert_only_the_secret_goes(form, MIXED, LONG, HEX)


@pytest.mark.parametrize("secret", ["rs2024", "S12345", "ORACLE123", "admin:12345", "tok_4f9a8b7c"])
@pytest.mark.parametrize(
    "form",
    ["password: §", "ERROR login api_token: §", "failed to verify token: §", "user=a pass=§"],
)
def test_a_secret_that_resembles_a_cause_goes(form, secret):
    assert_only_the_secret_goes(form, secret)


def test_a_hidden_link_does_not_take_the_earlier_ones_with_it():
    assert_only_the_secret_goes("cannot renew token: vault: " + "token: " * 12 + "§", MIXED)


def test_a_setting_runs_to_the_end_of_its_line():
    text = "db:\n  password: open the gate\n  user: bob\nDB_PASSWORD=open the gate\n"
    assert marked(redactor.redact(text)) == text.replace("open the gate", "§")


@pytest.mark.parametrize(
    "cause",
    [
        "ECONNREFUSED 10.1.2.3:443",
        "EOF",
        "x509: certificate signed by unknown authority",
        "tls: handshake failure",
        "oauth2: cannot fetch token: 400 Bad Request",
        "AccessDeniedException: not allowed",
        "java.net.SocketTimeoutException",
        "NoCredentialProviders: no valid providers in chain",
        "PERMISSION_DENIED",
        "invalid_grant",
        "timeout",
        "AADSTS7000215: Invalid client",
        "ORA-01017",
        "[Errno 111] Connection refused",
        'Post "https://sso/token": dial tcp: i/o timeout',
        "open /run/secrets/db: no such file or directory",
        "Vault is sealed",
        '"connection reset by peer"',
        "连接超时",
        "crypto/rsa: verification error",
        "IDX10223: Lifetime validation failed",
        "OOMKilled",
        "status=503",
        "*url.Error",
        "{:error, :nxdomain}",
        "RemoteDisconnected('Remote end closed')",
        "GuzzleHttp\\Exception\\ConnectException",
    ],
)
@pytest.mark.parametrize(
    "name", ["the access token", "credentials", "secret", "API key", "DB_PASSWORD", "password"]
)
def test_the_cause_after_a_secret_word_stays(name, cause):
    text = f"could not read {name}: {cause}"
    assert redactor.redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        f"cache_key=user:42:cart idempotency_key={HEX} partitionKey={LONG} SORT_KEY=created",
        "duplicate primary key: 12345678; key=orders/2026/a.csv routing_key=order.created",
        "tokens=512 MAX_TOKENS=128000 prompt_tokens: 123456 token_type=Bearer tokenizer=cl100k",
        "--- PASS: TestLogin2FA (0.01s)\npass=120 fail=0 pass: 12 pass_rate=0.98 dkim=pass",
        "first pass: scanning; second_pass=skipped bypass=cache compass=north proxy_pass http://a1",
        "PASSWORD_FILE=/run/secrets/db TOKEN_URL=https://sso/token token_ttl=3600s",
        "GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/sa.json secretName: orders-tls-2",
        "existingSecret: redis-auth-prod\nSECRET_BACKEND=aws-secrets-manager tok=IDENT",
        "cannot log in with Chrome and Safari; sign in with SSO / OAuth2 fails; login is 500 / 503",
        "c.s.JwtTokenProvider : Signature mismatch; TokenExpiredError: jwt expired",
        "BadCredentialsException: Bad credentials at token.go:123",
        "credentials: ECONNRESET; token: AccessDenied; authorization: ETIMEDOUT",
        "获取令牌：ECONNREFUSED 密码校验失败：user123x 密码的算法是 bcrypt",
        "docker run -u app -p 8080:80 login; ssh -p 2222 web-1; mkdir -p build2024; date -u +%H:%M",
        "psql -U app -p 5432; mysql -u app -p orders; docker compose -p shop2 up",
        "ps -u app -p 123456; kubectl create configmap a --from-literal=mode=fast",
        "invalid password for user: bob1234; auth-token: upstream connect error",
        'stop_token=eos_id smtp_auth=plain tenant_key=acme42 secret="shop-tls-2026"',
        'sum(rate(token_errors_total{pod="token-7d9f8c6b5-x2x4k",key="a1"}[5m])) by (secret, pod)',
        '{app=~"auth|token"} |= "password" != "healthz" | json | token_type="refresh"',
        "密钥版本是 v20260301，分区 key 为 tenant42",
        "docker login -u ci --password-stdin registry1.example.com; --token-file /run/token",
        "the --password flag is required; missing fields: ['username', 'password', 'email']",
        "- name: PW\n  valueFrom:\n    secretKeyRef:\n      key: password\n- name: A\n  value: b",
        "the password for prod db is wrong; the password is stored in Vault; the token is expired.",
        "Failed password for invalid user test123 from 10.0.0.1 port 22 ssh2",
        "the secret is db-creds-v2; Secret orders2tls not found; the key for signing is RS256",
        f"https://shop.example.com/orders/{LONG} https://jaeger/trace/{HEX}",
        f"https://docs.google.com/document/d/{LONG}/edit https://a.feishu.cn/wiki/{LONG}",
        "https://deploy@git.example.com/a.git /api/v1/namespaces/a/secrets/sh.helm.release.v1",
    ],
)
def test_ordinary_text_stays(text):
    assert redactor.redact(text) == text


@pytest.mark.parametrize(
    "shape",
    [
        {"DB_PASSWORD_PROD": "§", "cache_key": "a1b2c3d4", "tokens": 512},
        {"Name": "DB_PW", "Value": "§"},
        {"key": "db.password", "value": {"stringValue": "§"}},
        {"db_password": {"sensitive": True, "value": "§"}},
        {"headers": [["accept", "*/*"], ["X-Api-Key", "§"]]},
        {"calls": [["auth-token", "orders-v2"]], "token-service": "failing"},
        {"setting": "smtp_password", "old": "§", "new": "§"},
        {"changed": ["DB_PASSWORD", "REGION"], "lines": ["token=§ status=500", "ok"]},
    ],
)
def test_structured_data_loses_only_its_secrets(shape):
    form = json.dumps(shape, ensure_ascii=False)
    cleared = redactor.redact_json(json.loads(form.replace("§", MIXED)))
    assert marked(json.dumps(cleared)) == form
