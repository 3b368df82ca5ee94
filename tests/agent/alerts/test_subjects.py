import pytest

from agent.alerts.subjects import labels_in, services_in, subject_of
from agent.analysis.alert import Alert
from agent.analysis.things import Thing
from agent.catalog import Catalog, Service
from agent.sources.protocols import Subject
from memory.keys import ServiceKey

HOMES = {
    "shop": "web orders orders-db packer redis report-exporter",
    "kube-system": "coredns",
    "monitoring": "mon-kube-state-metrics mon-node-exporter pushgateway blackbox-exporter"
    " orders-db-exporter redis-exporter cluster-eye",
    "edge": "ingress-nginx-controller cert-manager",
}
CATALOG = Catalog(
    "production",
    [
        Service(
            ServiceKey(environment="production", name=name),
            subject=Subject(name, namespace=home, host_names=("www",) * (name == "web")),
            depends_on=("report-exporter",) * (name == "web"),
        )
        for home, names in HOMES.items()
        for name in names.split()
    ],
)


def scraped(job, service=None, namespace="monitoring"):
    """The labels that the Prometheus operator gives a target."""
    service = service or job
    return (
        f"job={job} service={service} pod={service}-6b7f9c5d8-w4k2p container={job} "
        f"namespace={namespace} instance=10.1.0.7:8080 endpoint=http"
    )


STATE = scraped("kube-state-metrics", "mon-kube-state-metrics")
NODE = scraped("node-exporter", "mon-node-exporter")
KUBELET = "job=kubelet service=mon-kubelet node=n1 instance=10.0.0.1:10250 metrics_path=/metrics"
NGINX = scraped("ingress-nginx-controller-metrics", "ingress-nginx-controller", "edge")
CERTS = scraped("cert-manager", namespace="edge")
PUSHED, PROBE, EYE = scraped("pushgateway"), scraped("blackbox-exporter"), scraped("cluster-eye")


def alert(written):
    """A later label replaces an earlier one, as a series' own does with `honor_labels`."""
    name, *pairs = written.split()
    labels = {"severity": "warning", "team": "ops", "prometheus": "monitoring/mon"}
    return Alert(name=name, since=0, labels=labels | dict(pair.split("=", 1) for pair in pairs))


def read(written):
    subject = subject_of(alert(written), CATALOG)
    return subject.service, subject.thing and str(subject.thing)


@pytest.mark.parametrize(
    ("written", "service", "thing"),
    [
        (f"KubeJobFailed {STATE} namespace=shop job_name=bill-291", None, "Job shop/bill-291"),
        (f"BackupLate {STATE} namespace=shop cronjob=backup", None, "CronJob shop/backup"),
        (f"KubeNodeNotReady {STATE} node=n2 condition=Ready", None, "node n2"),
        (f"MemoryPressure {STATE} node=n2 condition=MemoryPressure", None, "node n2"),
        (f"Maxed {STATE} namespace=shop horizontalpodautoscaler=web", "web", "autoscaler shop/web"),
        (f"Maxed {STATE} namespace=lab horizontalpodautoscaler=web", None, "autoscaler lab/web"),
        (
            f"KubePodCrashLooping {STATE} namespace=kube-system pod=coredns-5d78c-x2x9k",
            "coredns",
            None,
        ),
        (f"Restarts {STATE} namespace=lab pod=toy-7d9f8b6c5-x2x9k", "toy", "namespace lab"),
        (f"Restarts {STATE} namespace=lab pod=bill-29500000-x2x9k", None, "Job lab/bill-29500000"),
        (f"Mismatch {STATE} namespace=shop deployment=orders", "orders", None),
        (f"Mismatch {STATE} namespace=lab deployment=orders", None, "workload lab/orders"),
        (f"Restarts {STATE} exported_namespace=shop exported_pod=orders-db-0", "orders-db", None),
        (f"KubeJobFailed {STATE} exported_namespace=shop job_name=bill", None, "Job shop/bill"),
        (f"KubeQuotaExceeded {STATE} namespace=shop resourcequota=cpu", None, "quota shop/cpu"),
        (f"NodeFilesystemFull {NODE} device=/dev/sda1 mountpoint=/", None, "host 10.1.0.7"),
        ("HostOutOfMemory job=node instance=files-2:9100", None, "host files-2"),
        (f"Full {KUBELET} namespace=lab persistentvolumeclaim=scratch", None, "volume lab/scratch"),
        (
            f"Full {KUBELET} namespace=shop persistentvolumeclaim=data-orders-db-0",
            "orders-db",
            "volume shop/data-orders-db-0",
        ),
        (f"HighMemory {KUBELET} namespace=shop pod=web-7d9f8b6c5-x2x9k", "web", None),
        (f"KubeletTooManyPods {KUBELET}", None, "node n1"),
        ("HighMemory job=cadvisor instance=box:8080 name=orders", "orders", "orders"),
        (f"ProbeFailed {PROBE} instance=https://shop.example/a", None, "https://shop.example/a"),
        (f"InstanceDown {PROBE} instance=http://www.shop.svc:80", "web", "http://www.shop.svc:80"),
        ("ProbeFailed job=http_2xx instance=https://web.example", None, "https://web.example"),
        ("ProbeFailed job=blackbox-tcp instance=mail.example:25", None, "host mail.example"),
        (f"Stale {PUSHED} job=nightly-sync", None, "job nightly-sync"),
        (f"Stale {PUSHED} exported_job=nightly-sync", None, "job nightly-sync"),
        (f"Stale {PUSHED} exported_job=packer", "packer", None),
        (f"PostgresqlDown {scraped('orders-db-exporter')}", "orders-db", None),
        (f"Deadlocks {scraped('orders-db-exporter')} datname=sales", "orders-db", "database sales"),
        (f"PostgresqlDown {scraped('crm-pg-exporter')}", None, "monitoring/crm-pg"),
        ("MysqlDown job=mysqld_exporter instance=db-3:9104", None, "host db-3"),
        (
            f"Slow {scraped('orders-db-metrics', namespace='shop')} pod=orders-db-0",
            "orders-db",
            None,
        ),
        (
            f"PostgresqlDown {scraped('pg-exporter')} server=orders-db.shop.svc:5432",
            "orders-db",
            "address orders-db.shop.svc:5432",
        ),
        (
            f"Lag {scraped('kafka-exporter')} consumergroup=packer topic=orders",
            "packer",
            "consumer group packer",
        ),
        (f"Backlog {scraped('rabbitmq-exporter')} queue=refunds vhost=/", None, "queue refunds"),
        (f"CertExpiring {CERTS} exported_namespace=shop name=web-tls", None, "shop/web-tls"),
        (f"CertExpiring {CERTS} namespace=shop name=web-tls", None, "shop/web-tls"),
        (
            f"5xx {NGINX} exported_namespace=shop exported_service=www ingress=a",
            "web",
            "ingress shop/a",
        ),
        (f"5xx {NGINX} namespace=shop ingress=orders", "orders", "ingress shop/orders"),
        (f"5xx {scraped('traefik')} exported_service=shop-orders-80@kubernetes", "orders", None),
        (f"Errors {scraped('otel-collector')} exported_job=shop/orders", "orders", None),
        (f"Errors {scraped('otel-collector')} service_name=orders", "orders", None),
        (f"Errors {scraped('otel-collector', namespace='ops')} service_name=web", "web", None),
        (f"Errors {scraped('otel-collector')} service_name=orders-api", "orders-api", None),
        (f"Errors {scraped('statsd-exporter')} app=web", "web", None),
        (f"Errors {PUSHED} namespace=lab app=web", None, "workload lab/web"),
        (f"QuotaFull {STATE} namespace=lab", None, "namespace lab"),
        (f"InstanceDown {NODE}", None, "host 10.1.0.7"),
        (f"UnitFailed {NODE} name=packer.service", "packer", "packer.service"),
        (f"ProbeFailed {PROBE} instance=redis.shop:6379", "redis", None),
        (f"ProbeFailed {PROBE} instance=redis.io:443", None, "host redis.io"),
        (f"PostgresqlDown {scraped('orders-db-prometheus-postgres-exporter')}", "orders-db", None),
        (f"RedisDown {scraped('prometheus-redis-exporter')}", "redis", None),
        # The table has none of these.
        (f"OnBattery {scraped('nut-exporter')} ups=rack-4", None, "ups rack-4"),
        (f"UpsOnBattery {scraped('powerpal')} ups=rack-4", None, "ups rack-4"),
        (f"QueueBacklog {scraped('bunnywatch')} queue=refunds", None, "queue refunds"),
        (f"Overspend {scraped('cost-exporter')} app_id=orders", "orders", None),
        (f"Errors {EYE} exported_service=orders", "orders", None),
        (f"KubeNodeNotReady {EYE} node=n2", None, "node n2"),
        (f"Full {EYE} persistentvolumeclaim=x", None, "volume monitoring/x"),
    ],
)
def test_an_exporters_alert_belongs_to_what_it_measured(written, service, thing):
    assert read(written) == (service, thing)


@pytest.mark.parametrize(
    ("written", "service"),
    [
        (f"KubePodCrashLooping {STATE}", "mon-kube-state-metrics"),
        (f"KubeStateMetricsListErrors {STATE}", "mon-kube-state-metrics"),
        (f"Mismatch {STATE} deployment=mon-kube-state-metrics", "mon-kube-state-metrics"),
        (f"Restarts {STATE} pod=redis-exporter-7d9f8b6c5-x2x9k", "redis-exporter"),
        (f"HighMemory {KUBELET} pod=mon-kube-state-metrics-5d78c-x2x9k", "mon-kube-state-metrics"),
        ("TargetDown job=node-exporter service=mon-node-exporter", "mon-node-exporter"),
        (f"RedisExporterDown {scraped('redis-exporter')}", "redis-exporter"),
        (f"InstanceDown {PUSHED}", "pushgateway"),
        (f"NginxConfigReloadFailed {NGINX}", "ingress-nginx-controller"),
        (f"CertManagerHittingRateLimits {CERTS}", "cert-manager"),
    ],
)
def test_an_alert_on_the_exporter_itself_stays_its_own(written, service):
    assert read(written) == (service, None)


@pytest.mark.parametrize(
    "detail",
    [
        "",
        "node=n1",
        "queue=refunds",
        "job_name=import",
        "target=orders-db",
        "deployment=blue",
        "consumergroup=packer",
        "exported_endpoint=/pay",
        "exported_service=shop.v1.Orders",
        "service=orders-metrics",
    ],
)
def test_a_services_own_alert_is_not_taken_from_it(detail):
    assert read(f"QueueErrors {scraped('orders', namespace='shop')} {detail}")[0] == "orders"


def test_a_service_that_is_called_is_no_exporter_whatever_its_name():
    assert read(f"Slow {scraped('report-exporter', namespace='shop')}") == ("report-exporter", None)


def test_a_service_may_go_by_its_exporters_name_or_be_a_cron_job():
    crm, bill = (ServiceKey(environment="production", name=name) for name in ("crm", "bill"))
    catalog = Catalog("production", [Service(crm, aliases=("pg-exporter",)), Service(bill)])
    assert subject_of(alert(f"PostgresqlDown {scraped('pg-exporter')}"), catalog).service == "crm"
    job = alert(f"KubeJobFailed {STATE} job_name=bill-29500000")
    assert subject_of(job, catalog).service == "bill"


def test_a_label_of_any_length_names_nothing():
    written = f"Full {KUBELET} persistentvolumeclaim={'a-' * 500_000}0"
    assert read(written) == (None, "node n1")


def test_a_subject_need_not_be_known():
    assert subject_of(alert("Slow service=stranger"), CATALOG).service == "stranger"


def test_the_runs_of_a_cron_job_are_one_thing():
    things = [("Job", "a/bill-29500000"), ("Job", "a/bill-29500060"), ("CronJob", "a/bill")]
    assert {Thing(kind=kind, name=name).identity for kind, name in things} == {"Job a/bill"}


def test_a_message_does_not_blame_the_exporter_that_it_lists():
    assert services_in("[FIRING:1] RedisFull (redis-exporter web)", CATALOG) == ["web"]
    assert services_in("[FIRING:1] TargetDown (redis-exporter)", CATALOG) == ["redis-exporter"]


def test_labels_are_read_as_messages_write_them():
    text = '• *pod:* `web-0`\n - job = kubelet, node="n1"\nhttps://am.example/?team=x'
    assert labels_in(text) == {"pod": "web-0", "job": "kubelet", "node": "n1"}
