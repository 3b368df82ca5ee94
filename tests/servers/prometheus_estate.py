"""An hour of series in every convention. Faults begin ten minutes before its end."""

import time

from agent.analysis.digests import Window
from agent.sources.protocols import Subject
from config.services import MetricSettings
from tests.servers.prometheus import History

NOW = float(int(time.time()) - 7200)
HOUR = Window(start=NOW - 3600, end=NOW + 0.7)
MINUTE = Window(start=NOW - 60, end=NOW + 0.7)
CACHE = Subject("cache", namespace="shop", kind="StatefulSet")
MB = 2**20
ODD_NAME = "a\"} or up{b='c`.+\\ 订单"


def workload(name, namespace="shop", kind="Deployment", **more):
    return Subject(name, namespace=namespace, kind=kind, **more)


def reader(source, subject, **settings):
    subject = Subject(subject) if isinstance(subject, str) else subject
    return source.metrics(subject, MetricSettings(source="prom", **settings)).reader


def pod(name, end="x2k4z", revision="7d9f8c6b5d"):
    return f"{name}-{revision}-{end}"


def own(name, namespace="shop"):
    return {"namespace": namespace, "pod": pod(name), "job": "kubernetes-pods"}


def mesh(name):
    return {
        "reporter": "destination",
        "source_workload": "web",
        "source_workload_namespace": "shop",
        "destination_workload": name,
        "destination_workload_namespace": "shop",
    }


def served(label, name):
    return {label: name, "span_kind": "SPAN_KIND_SERVER"}


HTTP = ("200", "503")
SPAN = ("status_code", "STATUS_CODE_UNSET", "STATUS_CODE_ERROR")
# By service: labels, counter, histogram, and the outcome's label with a good and a bad value.
CONVENTIONS = {
    "otel": ({"job": "shop/otel"}, None, "http_server_request_duration_seconds",
             ("http_response_status_code", *HTTP)),
    "otel-old": ({"exported_job": "otel-old", "job": "collector", "namespace": "tracing"}, None,
                 "http_server_duration_milliseconds", ("http_status_code", *HTTP)),
    "spring": ({"application": "spring", "uri": "/pay"}, None, "http_server_requests_seconds",
               ("status", *HTTP)),
    "plain-code": (own("plain-code"), "http_requests_total", "http_request_duration_seconds",
                   ("code", *HTTP)),
    "plain-class": ({"app": "plain-class"}, "http_requests_total", "http_request_duration_seconds",
                    ("status", "2xx", "5xx")),
    "timed": ({"service": "timed"}, None, "http_request_duration_seconds", ("status_code", *HTTP)),
    "meshed": (mesh("meshed"), "istio_requests_total", "istio_request_duration_milliseconds",
               ("response_code", *HTTP)),
    "meshed-grpc": ({**mesh("meshed-grpc"), "response_code": "200"}, "istio_requests_total",
                    "istio_request_duration_milliseconds", ("grpc_response_status", "5", "14")),
    "spans": (served("service_name", "spans"), "traces_span_metrics_calls_total",
              "traces_span_metrics_duration_milliseconds", SPAN),
    "spans-s": (served("service_name", "spans-s"), "traces_span_metrics_calls_total",
                "traces_span_metrics_duration_seconds", SPAN),
    "spans-t": (served("service", "spans-t"), "traces_spanmetrics_calls_total",
                "traces_spanmetrics_latency", SPAN),
    "spans-b": (served("service_name", "spans-b"), "calls_total", "duration_milliseconds", SPAN),
    "rpc_new": ({"service_name": "rpc_new", "k8s_namespace_name": "shop"}, None,
                "rpc_server_call_duration_seconds", ("rpc_response_status_code", "OK", "INTERNAL")),
    "rpc_old": ({"job": "rpc_old"}, None, "rpc_server_duration_milliseconds",
                ("rpc_grpc_status_code", "0", "14")),
    "rpc_go": ({"job": "rpc_go"}, "grpc_server_handled_total", "grpc_server_handling_seconds",
               ("grpc_code", "NotFound", "DeadlineExceeded")),
    "ingress_a": ({"exported_service": "ingress_a", "exported_namespace": "shop",
                   "service": "controller", "namespace": "edge"},
                  "nginx_ingress_controller_requests",
                  "nginx_ingress_controller_request_duration_seconds", ("status", *HTTP)),
    "ingress_b": ({"service": "ingress_b", "namespace": "shop"},
                  "nginx_ingress_controller_requests",
                  "nginx_ingress_controller_request_duration_seconds", ("status", *HTTP)),
    "mesh_gone": ({**mesh("unknown"), "reporter": "source", "destination_service_name": "mesh_gone",
                   "destination_service_namespace": "shop"}, "istio_requests_total",
                  "istio_request_duration_milliseconds", ("response_code", *HTTP)),
}  # fmt: skip


class Estate(History):
    def __init__(self, end):
        super().__init__(end - 3600, end)
        self.onset = end - 600
        for labels, counter, histogram, outcome in CONVENTIONS.values():
            self._failing(labels, counter, histogram, *outcome)
        self._web_and_its_namesakes()
        self._strained()
        self._oddities()
        self._exporters()
        self._calls()

    def turning(self, before, after):
        return lambda at: after if at > self.onset else before

    def _failing(self, labels, counter, histogram, label, good, bad):
        """Of ten requests a second, three begin to fail, and all slow from 0.08 to 0.8 s."""
        unit = 1000 if histogram.endswith("milliseconds") else 1
        duration = self.turning(0.08 * unit, 0.8 * unit)
        bounds = [round(bound * unit, 2) for bound in (0.05, 0.1, 0.5, 1)]
        for value, rate, since in ((good, self.turning(10, 7), None), (bad, 3, self.onset)):
            series = {**labels, label: value}
            self.histogram(histogram, series, rate, duration, bounds, since)
            if counter:
                self.counter(counter, series, rate, since)

    def _container(self, labels, cores, memory, throttled=0, **span):
        self.counter("container_cpu_usage_seconds_total", labels, cores, **span)
        self.counter("container_cpu_cfs_periods_total", labels, 10, **span)
        self.counter("container_cpu_cfs_throttled_periods_total", labels, throttled, **span)
        self.gauge("container_memory_working_set_bytes", labels, memory, **span)

    def _web_and_its_namesakes(self):
        """web is well, and is rolled out twice. Those that could be taken for it are failing."""
        last = self.end - 45
        for revision, span in (
            ("5c6d7f8b9", {"until": self.onset}),
            ("6b7c8d9f4", {"since": self.onset - 15, "until": last}),
            ("7d9f8c6b5d", {"since": last - 15}),
        ):
            for end in ("x2k4z", "m8p6q"):
                place = {"namespace": "shop", "pod": pod("web", end, revision)}
                self.counter("http_requests_total", {**place, "app": "web", "code": 200}, 5, **span)
                container = {**place, "container": "app"}
                self._container(container, 0.1, 100 * MB, **span)
                self._container(place, 0.1, 100 * MB, **span)  # the pod as a whole
                self.gauge("kube_pod_container_status_restarts_total", container, 0, **span)
                self.gauge("container_spec_memory_limit_bytes", container, 400 * MB, **span)
                self.gauge("container_spec_cpu_quota", container, 50_000, **span)
                self.gauge("container_spec_cpu_period", container, 100_000, **span)
        for place in (own("web-api"), own("web", "staging")):
            labels = {**place, "app": "web"}
            self.counter("http_requests_total", {**labels, "code": 500}, self.turning(1, 50))
            self._container({**place, "container": "app"}, self.turning(0.1, 3), 900 * MB)
        # It has its app label in common with web, and no metrics of its own.
        self._container({**own("web-ui"), "container": "app"}, 0.1, MB)

    def _strained(self):
        turning, labels = self.turning, own("busy")
        container = {"namespace": "shop", "pod": pod("busy"), "container": "app"}
        self._container(container, turning(0.2, 0.98), turning(200 * MB, 490 * MB), turning(0, 7))
        for resource, limit in (("cpu", 1), ("memory", 500 * MB)):
            limits = {**container, "resource": resource}
            self.gauge("kube_pod_container_resource_limits", limits, limit)
        self.gauge(
            "kube_pod_container_status_restarts_total",
            container,
            lambda at: max(0, (at - self.onset) // 100),
        )
        for kind, wanted, ready in (
            ("deployment", "spec_replicas", "status_replicas_available"),
            ("statefulset", "replicas", "status_replicas_ready"),
            ("daemonset", "status_desired_number_scheduled", "status_number_ready"),
        ):
            self.gauge(f"kube_{kind}_{wanted}", {"namespace": "shop", kind: "busy"}, 4)
            self.gauge(f"kube_{kind}_{ready}", {"namespace": "shop", kind: "busy"}, turning(4, 1))
        for claim, free in (("data-store-0", 40), ("data-store-1", 3), ("data-other-store-0", 0)):
            volume = {"namespace": "shop", "persistentvolumeclaim": claim}
            self.gauge("kubelet_volume_stats_capacity_bytes", volume, 100)
            self.gauge("kubelet_volume_stats_available_bytes", volume, free)
            self.gauge("kubelet_volume_stats_inodes", volume, 100)
            self.gauge("kubelet_volume_stats_inodes_used", volume, 20)
        self.gauge("hikaricp_connections_max", labels, 10)
        self.gauge("hikaricp_connections_active", labels, turning(2, 10))
        self.gauge("hikaricp_connections_pending", labels, turning(0, 40))
        self.counter("hikaricp_connections_timeout_total", labels, turning(0, 2))
        for area, used, most in (("Eden", self._sawtooth, -1), ("Old", 200, 1000)):
            heap = {**labels, "area": "heap", "id": area}
            self.gauge("jvm_memory_used_bytes", heap, used)
            self.gauge("jvm_memory_max_bytes", heap, most)

        labels = {"job": "billing", "instance": "10.0.0.5:8080"}
        self.gauge("up", labels, 1)
        self.gauge("up", {**labels, "instance": "10.0.0.6:8080"}, turning(1, 0))
        self.counter("process_cpu_seconds_total", labels, turning(0.1, 0.9))
        self.gauge("process_resident_memory_bytes", labels, 64 * MB)
        self.gauge("process_open_fds", labels, turning(100, 1000))
        self.gauge("process_max_fds", labels, 1000)
        self.gauge("process_start_time_seconds", labels, 1)
        heap = {**labels, "jvm_memory_type": "heap", "jvm_memory_pool_name": "Old"}
        self.gauge("jvm_memory_used_bytes", heap, turning(300, 950))
        self.gauge("jvm_memory_limit_bytes", heap, 1000)
        for host, free in (("10.0.0.5", turning(60, 2)), ("10.0.0.50", 0)):
            node = {"job": "node", "instance": f"{host}:9100"}
            self.gauge("node_memory_MemTotal_bytes", node, 100)
            self.gauge("node_memory_MemAvailable_bytes", node, 70)
            self.counter("node_cpu_seconds_total", {**node, "mode": "idle", "cpu": 0}, 0.75)
            self.gauge("node_filesystem_size_bytes", {**node, "fstype": "ext4"}, 100)
            self.gauge("node_filesystem_avail_bytes", {**node, "fstype": "ext4"}, free)

    def _sawtooth(self, at):
        return (at - self.start) % 240 * 3

    def _oddities(self):
        def requests(labels, rate, **span):
            self.counter("http_requests_total", labels, rate, **span)

        requests({"job": "idle", "code": 200}, self.turning(5, 0))
        requests({"job": "stopped", "code": 200}, 5, until=self.end - 180)
        requests({"job": "no-status"}, 5)
        requests({"job": ODD_NAME, "code": 200}, 4)
        requests({"job": "shared", "code": 200, "cluster": "eu"}, 2)
        requests({"job": "shared", "code": 500, "cluster": "us"}, 8)
        requests({"job": "kube-prometheus-stack-grafana", "code": 200}, 1)
        actuator = {"application": "spring", "uri": "/actuator/health", "status": 503}
        self.summary("http_server_requests_seconds", actuator, 50, 0.001)
        # It moved from one convention to another, whose series reach back further.
        newer = {"job": "moved", "http_response_status_code": 200}
        self.summary("http_server_request_duration_seconds", newer, 1, 0.1, until=self.onset)
        requests({"job": "moved", "code": 200}, 6)
        for queue in ("mail", "sms"):
            self.gauge("jobs_queued", {"worker": "sender", "queue": queue}, self.turning(1, 90))
        for number in range(30):
            self.gauge("shard_size", {"shard": number}, number, since=self.end - 60)
        self.step = 60
        requests({"job": "slowly-scraped", "code": 200}, 3)
        self.step = 15

    def _exporters(self):
        turning = self.turning
        labels = {"job": "ledger-db-exporter", "instance": "db1:9187"}
        self.gauge("pg_up", labels, 1)
        self.counter("pg_stat_database_xact_commit", labels, 50)
        self.counter("pg_stat_database_deadlocks", labels, 0)
        self.gauge("pg_stat_activity_count", {**labels, "state": "active"}, turning(10, 88))
        self.gauge("pg_stat_activity_count", {**labels, "state": "idle"}, 10)
        self.gauge(
            "pg_stat_activity_max_tx_duration", {**labels, "state": "active"}, turning(1, 70)
        )
        self.gauge("pg_stat_activity_max_tx_duration", {**labels, "state": "idle"}, 900)
        self.gauge("pg_settings_max_connections", labels, 100)
        self.gauge("pg_replication_lag_seconds", labels, 0)
        labels = {"job": "mysql", "instance": "db2:9104"}
        self.gauge("mysql_up", labels, turning(1, 0))
        self.counter("mysql_global_status_queries", labels, 30)
        self.counter("mysql_global_status_connection_errors_total", labels, 0)
        self.gauge("mysql_global_status_threads_connected", labels, 15)
        self.gauge("mysql_global_status_threads_running", labels, 3)
        self.gauge("mysql_global_status_innodb_row_lock_current_waits", labels, turning(0, 12))
        self.gauge("mysql_global_variables_max_connections", labels, 150)
        self.counter("process_cpu_seconds_total", labels, turning(0.01, 2))
        labels = {"namespace": "shop", "pod": "cache-0", "service": "sessions-metrics"}
        self.gauge("redis_up", labels, 1)
        self.counter("redis_commands_processed_total", labels, 100)
        self.counter("redis_commands_total", labels, 100)
        self.counter("redis_commands_duration_seconds_total", labels, 0.1)
        self.counter("redis_rejected_connections_total", labels, 0)
        self.gauge("redis_memory_used_bytes", labels, turning(30, 99))
        self.gauge("redis_memory_max_bytes", labels, 100)
        self.gauge("redis_connected_clients", labels, 10)
        self.gauge("redis_config_maxclients", labels, 1000)
        for address in ("https://shop.example/health", "http://web-ui.shop.svc:8080/"):
            labels = {"job": "blackbox", "instance": address}
            self.gauge("probe_success", labels, turning(1, 0))
            self.gauge("probe_duration_seconds", labels, 0.2)

    def _calls(self):
        elsewhere = {**mesh("busy"), "destination_workload_namespace": "staging"}
        self.counter("istio_requests_total", {**elsewhere, "response_code": 200}, 1)
        from_elsewhere = {**mesh("till"), "source_workload_namespace": "staging"}
        self.counter("istio_requests_total", {**from_elsewhere, "response_code": 200}, 1)
        self.counter("istio_tcp_connections_opened_total", mesh("cache"), 1)
        for client, server in (("user", "otel"), ("otel", "ledger-db"), ("otel", "stripe")):
            edge = {"client": client, "server": server}
            self.counter("traces_service_graph_request_total", edge, 1)
