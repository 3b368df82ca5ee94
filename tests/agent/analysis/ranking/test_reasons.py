"""From where the trouble is to why: log lines, edits, instances, nodes and batches."""

import pytest

from agent.analysis.digests import NearLimit, Observation
from agent.analysis.fixes import Fix
from agent.analysis.ranking.ranker import rank
from agent.analysis.ranking.reasons.scene import Placement, WorkloadAddress
from agent.analysis.readings import Feature, ToolReading
from agent.analysis.runtime_state import Edit, Instance, Rollout, ServiceStatus
from agent.analysis.things import Thing
from memory.phrases import verbatim
from tests.support.digests import FAILING, NOW, ONSET, line, log, metrics, problem

FIX = Fix(advice=verbatim("mend it"))
TIMEOUT = "call to db timed out"
EXPIRED = "call to pay failed: x509: certificate has expired"


def failing(*texts, **more):
    return Observation(metrics=metrics(**FAILING), logs=log(*map(line, texts)), **more)


def well(**more):
    return Observation(metrics=metrics(), logs=log(), **more)


def first(calls="", focus=(), layout=None, report="", **seen):
    edges = [tuple(call.split(">")) for call in calls.split()]
    result = rank(seen, edges, now=NOW, focus=focus, layout=layout or Placement(), report=report)
    return result.suspects[0] if result.status == "diagnosed" else None


def edit(bears_on, at=ONSET - 40, **more):
    return Edit(
        thing=Thing(kind="Object", name="ns/one"), at=at, bears_on=bears_on, undo=FIX, **more
    )


def released(image="api:2", at=ONSET - 30):
    return [
        Rollout(revision=2, at=at, images=[image], changes=[verbatim("changed")]),
        Rollout(revision=1, at=0, images=["api:1"]),
    ]


def spread(name, ill, nodes="abc", **fields):
    """A service with one pod on each node, of which those on the `ill` nodes fail."""
    pods = [
        Instance(name=f"{name}-{node}", state="running", node=node, **fields.get(node, {}))
        for node in nodes
    ]
    digest = metrics(error_rate=(0, 0.3))
    by_instance = {pod.name: 0.9 * (pod.node in ill) for pod in pods}
    shifts = [digest.shifts[0].model_copy(update={"by_instance": by_instance})]
    return Observation(
        metrics=digest.model_copy(update={"shifts": shifts}), status=ServiceStatus(instances=pods)
    )


def node_with(condition):
    feature = Feature(name=condition, value=6, reason=verbatim(condition), fix=FIX, since=ONSET)
    return Observation(readings={"node_state": ToolReading(features=[feature], is_of_a_node=True)})


def test_an_expired_certificate_is_the_callees_though_it_looks_well():
    lead = first("web>api api>pay", web=failing(EXPIRED), api=failing(EXPIRED), pay=well())
    assert (lead.service, lead.why.kind, lead.why.witness) == ("pay", "certificate_expired", "api")


def test_a_wrong_password_is_the_clients_though_the_server_logs_it_too():
    refused = "Access denied for user 'app' (using password: YES)"
    lead = first("api>mysql", api=failing(refused), mysql=Observation(logs=log(line(refused))))
    assert (lead.service, lead.why.kind) == ("api", "credentials")


def test_a_stray_line_does_not_name_the_cause():
    logs = log(line("tariff is null", 300), line("No space left on device", 1))
    assert first(api=Observation(metrics=metrics(**FAILING), logs=logs)).why is None


def test_lookups_that_fail_for_several_are_the_resolvers_and_for_one_its_own():
    lookup = failing("getaddrinfo EAI_AGAIN db")
    assert first(a=lookup, b=lookup, coredns=well()).service == "coredns"
    assert first(a=lookup, b=well(), coredns=well()).service == "a"


def test_one_kind_of_error_in_many_gets_one_verdict():
    skewed = failing("token used before issued")
    lead = first(a=skewed, b=skewed, c=skewed)
    assert (lead.why.kind, len(lead.victims)) == ("clock_skew", 2)


def test_a_crash_loops_last_words_count_though_they_are_not_new():
    status = ServiceStatus(
        instances=[Instance(name="0", state="failed")],
        problems=[problem("crash_loop", "exit 1", instances=["0"])],
    )
    said = [
        line(text, 5, trend="steady") for text in ("Application run failed", "DB_URL is not set")
    ]
    layout = Placement(addresses={"api": WorkloadAddress("prod", "shop", "Deployment", "api")})
    lead = first(api=Observation(status=status, logs=log(*said)), layout=layout)
    assert lead.why.fix.command == "kubectl --context prod -n shop edit deployment/api"


@pytest.mark.parametrize(
    ("text", "cause"), [("tariff is null", "rollout"), ("write: No space left on device", "named")]
)
def test_a_release_counts_only_where_it_can_explain_the_error(text, cause):
    assert first(api=failing(text, rollouts=released())).cause == cause


@pytest.mark.parametrize(
    ("edited", "text", "is_blamed"),
    [
        (edit("settings"), "tariff is null", True),
        (edit("settings", at=ONSET + 80), "tariff is null", False),
        (edit("settings", at=ONSET - 3000), "tariff is null", False),
        (edit("settings", at=ONSET - 3000, settings=["tariff.zone"]), "tariff.zone is null", True),
        (edit("settings"), "write: No space left on device", False),
        (edit("traffic"), "tariff is null", False),
        (edit("traffic", limits_egress=True), "dial tcp 10.0.0.1:443: i/o timeout", True),
        (edit("traffic"), "call to https://pay.vendor.example timed out", False),
        (edit("settings"), "503 from https://pay.vendor.example", False),
        (edit("scaling"), "tariff is null", False),
    ],
)
def test_an_edit_counts_only_where_it_can_explain_the_symptom(edited, text, is_blamed):
    assert (first(api=failing(text, edits=[edited])).cause == "edit") == is_blamed


@pytest.mark.parametrize(("image", "cause"), [("api:1", "edit"), ("api:2", "rollout")])
def test_a_rollout_that_only_carried_an_edit_is_not_the_cause(image, cause):
    seen = failing("tariff is null", edits=[edit("settings")], rollouts=released(image))
    assert first(api=seen).cause == cause


@pytest.mark.parametrize(
    ("marks", "started_at", "is_blamed"),
    [
        ({"is_routine": True}, ONSET - 20, False),
        ({"needs_restart": True}, ONSET - 9000, False),
        ({"needs_restart": True}, ONSET - 20, True),
    ],
)
def test_an_edit_that_no_instance_has_felt_is_not_the_cause(marks, started_at, is_blamed):
    status = ServiceStatus(instances=[Instance(name="a", state="running", started_at=started_at)])
    seen = failing("tariff is null", edits=[edit("settings", **marks)], status=status)
    assert (first(api=seen).cause == "edit") == is_blamed


def test_a_victims_edit_is_not_the_cause():
    lead = first(
        "api>db", api=failing(TIMEOUT, edits=[edit("settings")]), db=failing("disk on fire")
    )
    assert (lead.service, lead.edit) == ("db", None)


def test_an_old_policy_counts_if_it_cuts_the_call_that_fails():
    policy = edit("traffic", at=0, cuts=[("api", "db")])
    lead = first("api>db", api=failing(TIMEOUT), db=well(edits=[policy]))
    assert (lead.service, lead.edit, lead.victims) == ("db", policy, ["api"])


def test_one_pod_that_differs_is_named_and_replaced():
    where = first(api=spread("api", "b")).where
    assert where.fix.args == {"service": "api", "instance": "api-b"}


def test_one_member_of_a_numbered_set_may_be_its_leader_and_gets_no_card():
    where = first(db=spread("db", "0", nodes="012")).where
    assert (where.kind, where.fix.tool) == ("one_instance", None)


def test_a_canary_is_blamed_however_long_it_has_run():
    revisions = {"a": {"revision": 1}, "b": {"revision": 1}, "c": {"revision": 2}}
    seen = spread("api", "c", **revisions).model_copy(update={"rollouts": released(at=100)})
    lead = first(api=seen)
    assert (lead.cause, lead.where.kind) == ("rollout", "one_revision")


def test_pods_that_are_older_than_the_well_ones_hold_something_stale():
    starts = {"a": {"started_at": 10}, "b": {"started_at": 20}, "c": {"started_at": 9000}}
    assert first(api=spread("api", "ab", **starts)).where.kind == "older_instances"


def test_services_that_fail_on_one_node_have_it_as_their_cause():
    lead = first(api=spread("api", "b"), web=spread("web", "b"))
    assert (lead.thing, sorted(lead.victims)) == (Thing(kind="node", name="b"), ["api", "web"])
    assert (lead.where.fix.command, lead.where.fix.tool) == ("", None)


def test_on_different_nodes_of_one_zone_it_is_the_zone():
    layout = Placement(zones={"a": "east", "b": "east", "c": "west"})
    lead = first(api=spread("api", "ab"), web=spread("web", "ab"), layout=layout)
    assert lead.thing == Thing(kind="zone", name="east")


def test_an_ailing_node_is_blamed_only_for_what_is_on_it():
    assert first(api=spread("api", "b"), b=node_with("KernelDeadlock")).service == "b"
    assert first(api=spread("api", "c"), b=node_with("KernelDeadlock")).service == "api"
    assert first(focus=["api"], api=well(), b=node_with("KernelDeadlock")) is None
    assert first(api=well(), web=well(), b=node_with("KernelDeadlock")).why.kind == "KernelDeadlock"


def test_one_quota_that_holds_back_several_is_the_suspect():
    quota = Thing(kind="ResourceQuota", name="shop/compute")
    full = problem("quota", "cpu", culprit=quota, since=ONSET)
    held = Observation(status=ServiceStatus(instances=[], desired=2, problems=[full]))
    assert first(api=held, web=held).thing == quota


@pytest.mark.parametrize(("started", "culprit"), [(ONSET - 20, "backfill"), (ONSET - 5000, "db")])
def test_a_batch_is_blamed_if_its_server_was_overwhelmed_as_it_began(started, culprit):
    job = ServiceStatus(instances=[Instance(name="a", state="running", started_at=started)])
    lead = first(
        "api>db backfill>db",
        layout=Placement(addresses={"backfill": WorkloadAddress(None, "ns", "Job", "backfill")}),
        api=failing(TIMEOUT),
        db=Observation(metrics=metrics(cpu_percent=(10, 99), latency_ms=(2, 2000))),
        backfill=Observation(status=job),
    )
    assert lead.service == culprit


@pytest.mark.parametrize(
    ("moved", "culprit"),
    [({"lock_waits": (0, 40)}, "backfill"), ({"clock_offset_seconds": (0, 90)}, "db")],
)
def test_a_batch_is_blamed_for_a_lock_and_not_for_a_clock(moved, culprit):
    job = ServiceStatus(instances=[Instance(name="a", state="running", started_at=ONSET - 30)])
    lead = first(
        "api>db backfill>db",
        layout=Placement(addresses={"backfill": WorkloadAddress(None, "ns", "Job", "backfill")}),
        api=failing(TIMEOUT),
        db=Observation(metrics=metrics(latency_ms=(2, 2000), **moved)),
        backfill=Observation(status=job),
    )
    assert (lead.service, bool(lead.why)) == (culprit, True)


def test_a_vendor_is_known_by_its_sdks_error():
    lead = first(api=failing("twilio.base.exceptions.TwilioRestException: HTTP 503 error"))
    assert (lead.service, lead.is_outside) == ("Twilio", True)


def test_a_rotated_secret_is_loaded_and_not_taken_back():
    secret = Thing(kind="ExternalSecret", name="ns/db")
    rotation = edit("settings", is_routine=True).model_copy(update={"thing": secret})
    status = ServiceStatus(instances=[Instance(name="a", state="running", started_at=5)])
    refused = failing("password authentication failed", edits=[rotation], status=status)
    assert first(api=refused).edit.undo.tool == "restart_service"
    assert first(api=failing("tariff is null", edits=[rotation], status=status)).edit is None


def test_a_pod_that_hogs_a_node_is_the_cause_of_its_neighbours_trouble():
    full = metrics({}, node_cpu_usage_ratio=(0.3, 0.99))
    full = full.model_copy(update={"worst_parts": {"node_cpu_usage_ratio": "hog-x"}})
    status = ServiceStatus(instances=[Instance(name="hog-x", state="running", node="b")])
    seen = {
        "api": spread("api", "b"),
        "b": Observation(metrics=full, readings={"node": ToolReading(is_of_a_node=True)}),
    }
    leapt = Observation(metrics=metrics({}, cpu_usage_cores=(0.1, 13)), status=status)
    assert first(**seen, hog=leapt).service == "hog"
    assert first(**seen, hog=Observation(metrics=metrics(), status=status)).service == "b"


def test_a_queue_that_nobody_reads_is_its_likeliest_consumers_fault():
    broker = Observation(metrics=metrics({}, unconsumed_backlog=(0, 9000)))
    seen = {"rabbitmq": broker, "api": well(), "mailer": well()}
    assert first("api>rabbitmq mailer>rabbitmq", focus=["mailer"], **seen).service == "mailer"
    assert first("api>rabbitmq mailer>rabbitmq", **seen).service == "rabbitmq"


def test_a_release_does_not_make_a_provider_answer_503():
    lead = first(api=failing("503 from https://api.vendor.example/v1", rollouts=released()))
    assert lead.service == "api.vendor.example"


def test_a_public_host_that_begins_with_api_is_not_the_service_of_that_name():
    lead = first(api=well(), billing=failing("503 from https://api.vendor.example/v1"))
    assert lead.service == "api.vendor.example"


def test_a_clients_release_may_exhaust_its_servers_connections():
    refused = failing("FATAL: sorry, too many clients already (psycopg)", rollouts=released())
    lead = first("api>postgres", api=refused, postgres=well())
    assert (lead.service, lead.cause, lead.why.kind) == ("api", "rollout", "connection_limit")


def test_a_policy_that_cuts_no_known_call_is_not_blamed_for_a_callers_timeouts():
    policy = edit("traffic").model_copy(update={"thing": Thing(kind="NetworkPolicy", name="a/b")})
    lead = first("api>kafka", api=failing("read timed out"), kafka=well(edits=[policy]))
    assert lead.edit is None


def with_problem(kind, seen=None, **more):
    seen = seen or spread("x", "")
    found = problem(kind, kind, since=ONSET, **more)
    return seen.model_copy(update={"status": seen.status.model_copy(update={"problems": [found]})})


def test_replaced_evictions_do_not_outrank_a_bad_release():
    node, status = Thing(kind="node", name="b"), spread("x", "").status
    api = with_problem(
        "evicted", failing("tariff is null", rollouts=released(), status=status), culprit=node
    )
    lead = first(api=api, web=with_problem("evicted", well(status=status), culprit=node))
    assert (lead.service, lead.cause) == ("api", "rollout")


def test_pods_with_reasons_of_their_own_share_a_node_by_chance():
    seen = {
        name: with_problem(kind, spread(name, "b"))
        for name, kind in (("api", "oom_killed"), ("web", "image_pull"))
    }
    assert all(not each.thing for each in rank(seen, [], now=NOW).suspects)


@pytest.mark.parametrize(
    ("text", "is_blamed"), [("tariff is null", False), ("connection refused", True)]
)
def test_a_wrong_address_explains_only_calls_that_fail(text, is_blamed):
    seen = with_problem(
        "wrong_address", failing(text, status=spread("x", "").status), effect="limit"
    )
    assert bool(first(api=seen).why) == is_blamed


def test_different_missing_variables_are_different_faults():
    seen = {"a": failing("DB_URL is not set"), "b": failing("SMTP_HOST is not set")}
    assert not any(each.victim_of for each in rank(seen, [], now=NOW).suspects)


def test_a_path_at_a_public_host_names_no_service():
    lead = first(api=failing("POST https://pay.vendor.com/v1/ledger: 503"), ledger=well())
    assert lead.service == "pay.vendor.com"


def test_a_backlog_follows_from_its_consumers_known_fault():
    broker = Observation(metrics=metrics({}, queue_backlog=(2, 9000)))
    limited = failing("POST https://sms.vendor.com -> 429 Too Many Requests")
    lead = first("api>rabbitmq mailer>rabbitmq", rabbitmq=broker, api=well(), mailer=limited)
    assert lead.service == "sms.vendor.com"


def test_an_autoscaler_is_blind_because_what_serves_its_metrics_is_down():
    status = ServiceStatus(instances=[Instance(name="a", state="failed")], desired=1)
    seen = {"metrics-server": with_problem("oom_killed", Observation(status=status))}
    api = with_problem("autoscaler_failing", failing(status=spread("x", "").status), effect="limit")
    assert first(api=api, **seen).service == "metrics-server"


def test_a_servers_one_word_of_its_disk_outweighs_its_clients_many():
    full = Observation(logs=log(line("Disk is full writing binlog", 2)))
    lead = first("api>mysql", api=failing("MySQL: Too many connections"), mysql=full)
    assert (lead.service, lead.why.kind) == ("mysql", "disk_full")


def test_a_queues_consumer_is_the_user_that_was_released_as_it_began_to_grow():
    broker = Observation(metrics=metrics({}, unconsumed_backlog=(0, 9000)))
    seen = {"rabbitmq": broker, "api": well(), "mailer": well(rollouts=released())}
    lead = first("api>rabbitmq mailer>rabbitmq", focus=["api"], **seen)
    assert (lead.service, lead.cause) == ("mailer", "rollout")


def test_a_level_that_has_always_stood_at_its_limit_is_the_answer_only_if_asked_about():
    near = [NearLimit(metric="mysql_connection_usage_ratio", share=0.99)]
    full = Observation(metrics=metrics().model_copy(update={"near_limit": near}))
    assert first(mysql=full, api=well()) is None
    assert first(focus=["mysql"], mysql=full, api=well()).why.kind == "connection_limit"
