"""The chart, installed by the real Helm on the real API server. No container runs."""

import asyncio
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from config.loader import load_settings
from tests.emulators.slack import SlackEmulator
from tests.servers.cluster import MANIFESTS, manifest
from tests.servers.pods import passes_its_probes, variables_of
from tests.servers.programs import program
from tests.support.process import serving, watchmate

CHART = MANIFESTS.parent / "deploy" / "helm"
HOME = "watchmate"
IMAGE = "--set=image.repository=registry.example.com/watchmate"
READING = {"list pods", "get pods/log", "list deployments.apps", "list nodes"}
OTHER_RIGHTS = {
    *("get secrets", "list secrets", "delete pods", "patch nodes", "list kafkas.kafka.strimzi.io"),
    *("patch deployments.apps", "create pods/eviction", "create pods/exec", "create jobs.batch"),
}


def helm(*arguments, values=None, check=True):
    """Values go in by a file, as most people's do."""
    if values is not None:
        Path("values.yaml").write_text(yaml.safe_dump(values))
        arguments = (*arguments, "--values=values.yaml")
    argv = [program("helm"), *arguments]
    env = {"HOME": str(Path.cwd())}
    done = subprocess.run(argv, env=env, capture_output=True, text=True, timeout=120)
    assert not check or (done.returncode == 0 and not done.stderr), done.stderr
    return done


def rendered(*arguments, **values):
    return by_kind(helm("template", "watchmate", CHART, IMAGE, *arguments, values=values).stdout)


def by_kind(text):
    return {each["kind"]: each for each in yaml.safe_load_all(text) if each}


@pytest.fixture(scope="module")
def admin(c):
    c.deploy("orders", "orders:1", namespace="shop")
    c.namespace("billing")
    # The cluster came with the account of rbac-read.yaml, and the chart makes its own.
    c.delete("ServiceAccount", "watchmate", HOME)
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    c.patch("Namespace", HOME, {"metadata": {"labels": labels}})
    return f"--kubeconfig={c.kubeconfig('admin')}"


@pytest.fixture
def install(admin):
    """Installs, or upgrades."""
    namespaces = set()

    def run(*arguments, namespace=HOME, **values):
        where = ("--namespace", namespace, "--create-namespace", admin)
        helm("upgrade", "--install", "watchmate", CHART, IMAGE, *where, *arguments, values=values)
        namespaces.add(namespace)

    yield run
    for namespace in namespaces:
        helm("uninstall", "watchmate", "--namespace", namespace, admin)


def deployment(c):
    return c.get("Deployment", "watchmate", HOME)["spec"]


def admitted(c, count):
    """The pods of the Deployment as it is now."""
    template = deployment(c)["template"]

    def pods():
        return [
            pod
            for pod in c.list("Pod", HOME)
            if pod["metadata"]["annotations"] == template["metadata"]["annotations"]
            and pod["spec"]["volumes"][:3] == template["spec"]["volumes"]
        ]

    c.wait(lambda: len(pods()) >= count, f"{count} pods")
    return pods()


def rights(c, namespace, home=HOME):
    def is_allowed(right):
        verb, target = right.split()
        target, _, subresource = target.partition("/")
        resource, _, group = target.partition(".")
        asked = {"verb": verb, "group": group, "resource": resource, "subresource": subresource}
        spec = {
            "user": f"system:serviceaccount:{home}:watchmate",
            "resourceAttributes": asked | ({} if resource == "nodes" else {"namespace": namespace}),
        }
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return c.http.post(path, json={"spec": spec}).json()["status"]["allowed"]

    return set(filter(is_allowed, READING | OTHER_RIGHTS))


def holds(c, expected, *where):
    """The API server learns of a role a moment after it is stored."""
    c.wait(lambda: rights(c, *where) == expected, f"the rights {expected} in {where}", 30)


async def test_by_default_its_bot_answers_and_cannot_act(c, install, tmp_path):
    async with SlackEmulator() as slack:
        c.apply(manifest("Secret", "watchmate", HOME, stringData=slack.env))
        await asyncio.to_thread(install, config={"approvals": {"approvers": ["slack:U1"]}})
        [pod] = admitted(c, 1)
        for namespace in ("shop", HOME):
            holds(c, READING, namespace)
        selector = c.get("Service", "watchmate", HOME)["spec"]["selector"]
        assert selector.items() <= pod["metadata"]["labels"].items()
        env = variables_of(c, pod, tmp_path)
        async with serving(env, slack):
            await passes_its_probes(pod, env)
            await slack.wait_for(await slack.mention("orders status"), "1 of 1", 90)
            await slack.wait_for(await slack.mention("restart orders"), "no right to change", 90)


def test_an_upgrade_grants_rights_by_namespace_and_takes_them_back(c, install):
    kafkas = {"apiGroups": ["kafka.strimzi.io"], "resources": ["kafkas"]}
    granted = {"act": ["shop"], "remedy": ["billing"], "exec": ["billing"], "cordon": True}
    install()
    install(rbac=granted | {"alsoRead": [kafkas]})
    everywhere = READING | {"patch nodes", "list kafkas.kafka.strimzi.io"}
    holds(c, everywhere | {"patch deployments.apps", "create pods/eviction"}, "shop")
    remedies = {"patch deployments.apps", "create jobs.batch"}
    holds(c, everywhere | remedies | {"create pods/exec"}, "billing")
    holds(c, everywhere, HOME)
    install(namespace="staging")
    holds(c, READING, "shop", "staging")
    install()
    for namespace in ("shop", "billing"):
        holds(c, READING, namespace)


def test_new_settings_replace_the_pod_and_postgresql_leaves_the_volume(c, install):
    install()
    before = deployment(c)["template"]
    install(ingress={"enabled": True, "host": "bot.example.com", "tlsSecret": "certificate"})
    assert deployment(c)["template"] == before
    path = f"/apis/networking.k8s.io/v1/namespaces/{HOME}/ingresses/watchmate"
    [rule] = c.http.get(path).json()["spec"]["rules"]
    exposed = [each["path"] for each in rule["http"]["paths"]]
    assert exposed == ["/webhooks", "/slack/events", "/feishu/events"]
    install(config={"language": "zh"})
    assert deployment(c)["template"] != before
    install(database="postgres", replicas=3)
    assert len(admitted(c, 3)) == 3
    assert c.get("PodDisruptionBudget", "watchmate", HOME)
    assert "deletionTimestamp" not in c.get("PersistentVolumeClaim", "watchmate", HOME)["metadata"]
    install(replicas=0)
    assert (deployment(c)["replicas"], deployment(c)["strategy"]) == (0, {"type": "Recreate"})


def is_idle(spec):
    [container] = spec["containers"]
    return "sleep" in container.get("command", []) and not any("Probe" in key for key in container)


async def test_in_maintenance_an_idle_pod_has_all_that_a_restore_needs(c, install, tmp_path):
    c.apply(manifest("Secret", "watchmate", HOME, stringData={"WATCHMATE_AUDIT_KEY": "k" * 32}))
    await asyncio.to_thread(install)
    serving_pod = deployment(c)["template"]["spec"]
    await asyncio.to_thread(install, "--set=maintenance=true")

    def idle():
        return [pod for pod in c.list("Pod", HOME) if is_idle(pod["spec"])]

    c.wait(idle, "an idle pod")
    [pod] = idle()
    assert deployment(c)["template"]["spec"]["volumes"] == serving_pod["volumes"]
    env = variables_of(c, pod, tmp_path)
    backup = tmp_path / "tmp/backup.tar.gz"
    for command in (["prune"], ["backup", backup], ["restore", backup, "--replace"]):
        done = await watchmate(*command, env=env)
        assert done.status == 0, done.err
    assert list(tmp_path.glob("var/lib/watchmate/data/replaced-*"))
    await asyncio.to_thread(install)
    assert deployment(c)["template"]["spec"] == serving_pod


def test_maintenance_stops_every_replica_on_postgresql(c, install):
    install(database="postgres", replicas=3)
    install(database="postgres", replicas=3, maintenance=True)
    assert (deployment(c)["replicas"], deployment(c)["strategy"]) == (1, {"type": "Recreate"})
    assert is_idle(deployment(c)["template"]["spec"])
    install(database="postgres", replicas=3)
    assert (deployment(c)["replicas"], deployment(c)["strategy"]["type"]) == (3, "RollingUpdate")


def test_the_patch_for_kustomize_idles_the_pod_until_it_is_undone(c, admin, install):
    def kubectl(*arguments):
        argv = [program("kubectl"), admin, "--cache-dir=cache", "-n", HOME, *arguments]
        subprocess.run(argv, check=True, timeout=120)

    def has_revision(number):
        revisions = (each["metadata"]["annotations"] for each in c.list("ReplicaSet", HOME))
        return any(each["deployment.kubernetes.io/revision"] == number for each in revisions)

    c.wait(lambda: not c.list("ReplicaSet", HOME), "no earlier revision")
    install()
    before = deployment(c)["template"]
    c.wait(lambda: has_revision("1"), "the first revision")
    kubectl("patch", "deploy/watchmate", f"--patch-file={CHART.parent}/kubernetes/maintenance.yaml")
    assert is_idle(deployment(c)["template"]["spec"])
    c.wait(lambda: has_revision("2"), "the second revision")
    kubectl("rollout", "undo", "deploy/watchmate")
    assert deployment(c)["template"] == before


def test_what_is_added_to_the_pod_reaches_it(c, install):
    in_pod = {
        "imagePullSecrets": [{"name": "registry"}],
        "nodeSelector": {"pool": "tools"},
        "tolerations": [{"key": "tools", "operator": "Exists"}],
        "volumes": [{"name": "ca", "emptyDir": {}}],
    }
    in_container = {
        "env": [{"name": "HTTPS_PROXY", "value": "http://proxy:3128"}],
        "volumeMounts": [{"name": "ca", "mountPath": "/etc/ca"}],
    }
    install(
        **in_pod,
        **in_container,
        podLabels={"team": "sre"},
        podAnnotations={"prometheus.io/scrape": "false"},
        persistence={"existingClaim": "old"},
        serviceAccount={"create": False, "name": "mine"},
        rbac={"create": False},
    )
    meta, pod = (deployment(c)["template"][part] for part in ("metadata", "spec"))
    for holder, given in ((pod, in_pod), (pod["containers"][0], in_container)):
        assert [key for key in given if list(given[key])[-1] not in holder[key]] == []
    assert (meta["labels"]["team"], meta["annotations"]["prometheus.io/scrape"]) == ("sre", "false")
    assert {"name": "home", "persistentVolumeClaim": {"claimName": "old"}} in pod["volumes"]
    assert pod["serviceAccountName"] == "mine" and not c.get("ServiceAccount", "mine", HOME)
    holds(c, set(), "shop")


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_it_makes_what_kustomize_makes(database):
    def comparable(value):
        if isinstance(value, list):
            return sorted(map(comparable, value), key=str)
        if not isinstance(value, dict):
            return value
        own = ("metadata", "app.kubernetes.io/instance", "imagePullPolicy", "configMap")
        return {key: comparable(value[key]) for key in sorted(value) if key not in own}

    argv = [program("kubectl"), "kustomize", CHART.parent / "kubernetes" / database]
    theirs = by_kind(subprocess.check_output(argv, text=True, timeout=120))
    ours = rendered(database=database)
    assert set(ours) == {*theirs, "ServiceAccount", "ClusterRole", "ClusterRoleBinding"}
    for kind in theirs.keys() - {"ConfigMap"}:
        assert comparable(ours[kind]) == comparable(theirs[kind])


def loaded(*arguments, **values):
    path = Path("rendered.yaml")
    path.write_text(rendered(*arguments, **values)["ConfigMap"]["data"]["watchmate.yaml"], "utf-8")
    return load_settings(path)


def test_settings_load_as_they_were_written(monkeypatch):
    monkeypatch.setenv("TOKEN", token := "t" * 32)
    config = {
        "sources": {"prod": {"type": "kubernetes"}},
        "services": {"orders": None, "支付": {"aliases": ["on", "12:30", "1.10"]}},
        "retention": {"evidence_days": None},
        "alerts": {"token": "${TOKEN}", "default_channel": "slack:C1"},
    }
    Path("mine.yaml").write_text(yaml.safe_dump(config | {"logging": {"format": "json"}}))
    written = load_settings(Path("mine.yaml"))
    assert written.alerts.token.get_secret_value() == token
    assert loaded(config=config) == loaded("--set-file=config=mine.yaml") == written
    assert loaded() == load_settings(CHART.parent / "kubernetes" / "base" / "watchmate.yaml")
    assert loaded(f"--set-file=config={MANIFESTS.parent}/watchmate.example.yaml").services


@pytest.mark.parametrize("page", ["start-on-kubernetes.md", "feishu.md", "feishu.zh.md"])
def test_the_values_in_a_guide_only_read_until_its_last_step(page):
    text = (MANIFESTS.parents[1] / "docs" / "guides" / page).read_text("utf-8")
    first, last = map(yaml.safe_load, re.findall(r"(?s)```yaml\n(image:.*?)```", text))
    assert loaded(**first).sources == loaded(**last).sources
    assert "Role" not in rendered(**first) and not loaded(**first).approvals.approvers
    assert "Role" in rendered(**last) and loaded(**last).approvals.approvers


def also_read(resource):
    return {"rbac": {"alsoRead": [{"apiGroups": [""], "resources": [resource]}]}}


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"image": {"repository": ""}}, "Set image.repository"),
        ({"existingSecret": ""}, "Set existingSecret"),
        ({"replicas": 2}, "SQLite takes one replica"),
        ({"replica": 2}, "'replica' not allowed"),
        ({"database": "mysql"}, "one of 'sqlite', 'postgres'"),
        ({"database": "postgres", "persistence": {"existingClaim": "a"}}, "have no volume"),
        ({"persistence": {"existingClaim": "a", "storageClass": "b"}}, "its storage class"),
        ({"ingress": {"enabled": True}}, "needs ingress.host"),
        ({"serviceAccount": {"create": False}}, "set serviceAccount.name"),
        ({"rbac": {"create": False, "act": ["shop"]}}, "nothing is granted"),
        *(({"rbac": {"act": bad}}, "/rbac/act") for bad in (True, [""], ["*"])),
        *((also_read(bad), f"may not hold {bad}") for bad in ("secrets", "*", "pods/exec")),
        ({"env": [{"name": "WATCHMATE_HTTP_PORT", "value": "1"}]}, "sets WATCHMATE_HTTP_PORT"),
        ({"config": "watchmate.yaml"}, "use --set-file"),
        ({"config": "slack: {bot_token: hunter2}"}, "config.slack.bot_token would be readable"),
        ({"config": {"database": {"url": "postgresql://a:hunter2@b"}}}, "config.database.url"),
        ({"config": {"sources": {"es": {"password": "hunter2"}}}}, "config.sources.es.password"),
    ],
)
def test_bad_values_are_refused_by_name(values, said):
    done = helm("template", CHART, values={"image": {"repository": "a"}} | values, check=False)
    assert done.returncode == 1 and said in done.stderr and "hunter2" not in done.stderr
