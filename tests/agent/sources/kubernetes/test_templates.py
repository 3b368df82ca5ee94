"""What is read from pod templates: differences, host names and amounts."""

import pytest

from agent.sources.kubernetes.differences import differences
from agent.sources.kubernetes.hosts import hosts_in
from agent.sources.kubernetes.objects import pod_needs, quantity, selects, settings_text
from tests.support.sources import around, worded


def template(notes=None, pod=None, **container):
    containers = [{"name": "web", "image": "web:1", **container}]
    return {"metadata": {"annotations": notes}, "spec": {"containers": containers, **(pod or {})}}


def env(**values):
    return template(env=[{"name": name, "value": value} for name, value in values.items()])


def said(before, after):
    found = [each.said for each in differences(before, after, around().redactor.redact)]
    assert bool(worded(*found, language="zh")) == bool(found)
    return worded(*found)


def probed(seconds):
    return template(livenessProbe={"httpGet": {"path": "/", "port": 80}, "timeoutSeconds": seconds})


def mounting(name):
    return template(pod={"volumes": [{"name": "conf", "configMap": {"name": name}}]})


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (template(), template({"kubectl.kubernetes.io/restartedAt": "x"}), ""),
        (template(), template({"checksum/config": "abc"}), "other annotations (checksum/config)"),
        (env(), env(AUTH_ENABLED="true"), "variable AUTH_ENABLED unset → true"),
        (env(TOKEN_TTL="3600"), env(TOKEN_TTL="5"), "variable TOKEN_TTL 3600 → 5"),
        (env(), env(MAX_TOKENS="128000"), "variable MAX_TOKENS unset → 128000"),
        (env(), env(CACHE_KEY="v2"), "variable CACHE_KEY unset → v2"),
        (env(), env(BYPASS_HOSTS="db"), "variable BYPASS_HOSTS unset → db"),
        (env(), env(TLS_CERT="/x9/k"), "variable TLS_CERT unset → hidden"),
        (env(), env(AUTH_URL="http://sso:80"), "variable AUTH_URL unset → http://sso:80"),
        (template(args=["-p", "80"]), template(args=["-p", "81"]), "command -p 80 → -p 81"),
        (template(resources={"limits": {"memory": "1Gi"}}), template(), "memory limit 1Gi → unset"),
        (
            probed(5),
            probed(1),
            "livenessProbe GET :80/ timeoutSeconds=5 → GET :80/ timeoutSeconds=1",
        ),
        (
            template(args=["run", "-w", "4"]),
            template(args=["run", "-w", "1"]),
            "command … -w 4 → … -w 1",
        ),
        (mounting("a"), mounting("b"), "adds ConfigMap b; drops ConfigMap a; other volumes (conf)"),
        (
            template(),
            template(pod={"serviceAccountName": "x"}),
            "other pod settings (serviceAccountName)",
        ),
        (template(), template(pod={"initContainers": [{"name": "m"}]}), "adds container m"),
    ],
)
def test_a_difference_is_put_in_words(before, after, expected):
    assert said(before, after) == expected


@pytest.mark.parametrize(
    "after",
    [
        env(DB_PASS="opensesame"),
        *(env(**{name: "opensesame"}) for name in ("DB_PW", "DB_PASSWORD_PROD", "STRIPE_KEY")),
        *(env(**{name: "opensesame"}) for name in ("GH_PAT", "KEY", "smtp.creds", "TOKEN_SOURCE")),
        env(JAVA_OPTS="-Xmx1g -Ddb.pw=opensesame"),
        env(REPO="https://opensesame42x@git.example.com/shop.git"),
        template(args=["--db-pw", "say open sesame"]),
        template(args=["--db-password-prod=say open sesame"]),
        template(command=["redis-cli"], args=["-a", "opensesame"]),
        template(command=["sh", "-c", "docker login -u ci -p 'opensesame' && make push"]),
        template(livenessProbe={"exec": {"command": ["mysqladmin", "-psay open", "ping"]}}),
        env(DATABASE="postgres://app:opensesame@db/x"),
        env(LICENCE="9f8opensesame7c6b5a4"),
        env(OPTS="x " * 32 + "-Dpassword=opensesame"),
        template(args=["--password", "opensesame"]),
        template(livenessProbe={"exec": {"command": ["check", "--token", "opensesame"]}}),
    ],
)
def test_a_value_that_may_be_secret_is_not_shown(after):
    assert (words := said(template(), after)) and "open" not in words


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("URL=jdbc:mysql://Orders-DB.example.com:3306/x?a=b", {"orders-db.example.com"}),
        ("DSN=postgres://app:12345@db/x", {"db"}),
        ("DSN=app:12345@tcp(db:3306)/x", {"db"}),
        ("URL=redis://:p@ss/word@cache:6379", {"cache"}),
        ("KAFKA=k1:9092,k2:9092", {"k1", "k2"}),
        ("CART_ADDR=dns:///cart:7070", {"cart"}),
        ("REDIS_HOST=10.1.2.3", {"10.1.2.3"}),
        ('{"host": "search"}\r\n', {"search"}),
        ("LOGIN_PASSWORD=admin:12345", set()),
        ("HOST=0.0.0.0\nURL=http://localhost:80\nAT=12:30\nIMAGE=redis:700", set()),
        ("URL=http://$(PEER):80\nMODE=orders\n# see https://example.com", set()),
        ("CORS_ORIGINS=https://shop.example.com", set()),
    ],
)
def test_host_names_are_found_and_nothing_else(text, hosts):
    assert hosts_in(text) == hosts


def test_host_names_are_found_in_arguments():
    assert hosts_in(settings_text(template(args=["--db-host", "pg", "--peer=api:80"]))) == {
        "pg",
        "api",
    }


def test_amounts():
    written = ("250m", "1.5Gi", "1e3", "2k", "1M", None)
    assert list(map(quantity, written)) == [0.25, 1.5 * 2**30, 1000, 2000, 10**6, 0]
    half = {"resources": {"limits": {"cpu": "500m"}}}
    first = [{"restartPolicy": "Always", **half}, half]
    assert pod_needs(template(pod={"initContainers": first}, **half), "requests", "cpu") == 1


@pytest.mark.parametrize(
    ("operator", "holds"),
    [("In", True), ("NotIn", False), ("Exists", True), ("DoesNotExist", False)],
)
def test_selector_expressions(operator, holds):
    selector = {"matchExpressions": [{"key": "app", "operator": operator, "values": ["web"]}]}
    assert (selects(selector, {"app": "web"}), selects(selector, {})) == (holds, not holds)
