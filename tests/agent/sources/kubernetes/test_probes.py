"""What is wrong with a failing probe, and the fix."""

import cProfile

import pytest

from tests.support.snapshots import (
    LOOPING,
    PORTS,
    assert_told,
    ended,
    event,
    http,
    pod,
    problems,
    up,
)


def failed(kind, why, count=9, seconds=10):
    return event("Unhealthy", f"{kind} probe failed: {why}", seconds) | {"count": count}


def young(**probes):
    return pod(up(60), age=62, ports=PORTS, **probes)


def killed(lasted=30, code=137, **probes):
    return pod(LOOPING, ended(5, lasted, code=code), 4, age=400, ports=PORTS, **probes)


REFUSED = "dial tcp 10.1.0.4:8080: connect: connection refused"
HASTY = http(periodSeconds=2, failureThreshold=1)
PROBES = {
    "an undeclared port, while another probe passes": (
        young(readinessProbe=http(8081), livenessProbe=http()),
        failed("Readiness", REFUSED),
        ["nothing answers on port 8081", '"readinessProbe":{"httpGet":{"port":8080}}'],
    ),
    "HTTP to a gRPC port": (
        young(readinessProbe=http(), livenessProbe={"grpc": {"port": 8080}}),
        failed("Readiness", 'malformed HTTP response "\\x00\\x00"'),
        ["does not speak HTTP/1", '{"httpGet":null,"grpc":{"port":8080}}'],
    ),
    "HTTP to a TLS port": (
        young(readinessProbe=http()),
        failed("Readiness", 'malformed HTTP response "\\x15\\x03\\x01"'),
        ['"scheme":"HTTPS"'],
    ),
    "HTTPS to a plain port": (
        killed(livenessProbe=http()),
        failed("Liveness", "http: server gave HTTP response to HTTPS client"),
        ["does not speak HTTPS", '"scheme":"HTTP"}'],
    ),
    "a path that is not there": (
        killed(livenessProbe=http(path="/live"), readinessProbe=http()),
        failed("Liveness", "HTTP probe failed with statuscode: 404"),
        ["that path answers 404", '"path":"/up"'],
    ),
    "a command that is not there": (
        young(readinessProbe={"exec": {"command": ["curl"]}}),
        failed("Readiness", 'exec: "curl": executable file not found in $PATH'),
        ["no such command", "edit deployment/web"],
    ),
    "a command that is not there, in crun's words": (
        young(readinessProbe={"exec": {"command": ["curl"]}}),
        failed("Readiness", "executable file `curl` not found in $PATH: No such file or directory"),
        ["no such command"],
    ),
    "a TCP probe's timeout": (
        killed(200, livenessProbe={"tcpSocket": {"port": 8080}}),
        failed("Liveness", "dial tcp 10.1.0.4:8080: i/o timeout"),
        ["timeout of 1 s"],
    ),
    "too early, with the later events dropped": (
        killed(3, 143, livenessProbe=HASTY),
        failed("Liveness", REFUSED, seconds=300),
        ["too early, 2 s after", '"startupProbe":{"httpGet"'],
    ),
    "a startup probe that is too short": (
        killed(startupProbe=http()),
        failed("Startup", REFUSED),
        ["too early, 30 s", '"startupProbe":{"periodSeconds":10,"failureThreshold":30}'],
    ),
    "a port that closed long after the start": (
        killed(400, livenessProbe=http()),
        failed("Liveness", REFUSED),
        ["connection refused", "logs web-1 -c web --previous"],
    ),
    "a short timeout": (
        killed(200, livenessProbe=http()),
        failed("Liveness", "context deadline exceeded"),
        ["timeout of 1 s", '"timeoutSeconds":5'],
    ),
    "kills far apart": (
        pod(up(200), ended(201, 2000, code=137), 3, True, livenessProbe=http()),
        failed("Liveness", "HTTP probe failed with statuscode: 500", seconds=205),
        ["liveness_kills limit"],
    ),
}


@pytest.mark.parametrize("case", PROBES)
def test_what_is_wrong_with_a_probe(case):
    broken, complaint, parts = PROBES[case]
    assert_told(problems(broken, events=[complaint]), *parts)


@pytest.mark.parametrize(
    "probes",
    [
        {"readinessProbe": http(8081)},
        {"readinessProbe": http(8081), "livenessProbe": http(8081)},
        {"readinessProbe": http(8081), "livenessProbe": http(initialDelaySeconds=90)},
        {"readinessProbe": http(8081), "livenessProbe": http(), "args": ["--health=:8081"]},
    ],
)
def test_a_port_that_may_yet_open_is_given_time(probes):
    assert problems(young(**probes), events=[failed("Readiness", REFUSED)]) == []


def test_a_port_that_works_in_a_sibling_is_not_blamed():
    spec = {"ports": PORTS, "readinessProbe": http(8081)}
    pods = pod(up(500), age=502, **spec), pod(up(900), ready=True, name="web-2", **spec)
    assert_told(problems(*pods, events=[failed("Readiness", REFUSED)]), "logs web-1")


def test_the_work_grows_with_the_pods_and_not_with_their_square():
    def calls(count):
        probed = {"ports": PORTS, "readinessProbe": http(8081)}
        pods = [pod(up(300), age=302, name=f"web-{n}", **probed) for n in range(count)]
        said = f"Readiness probe failed: {REFUSED}"
        events = [event("Unhealthy", said, uid=f"uid-web-{n}") for n in range(count)]
        with cProfile.Profile() as profile:
            assert len(problems(*pods, events=events, replicas=count)[0].instances) == count
        return sum(each.callcount for each in profile.getstats())

    calls(1)  # the checks are imported
    assert calls(120) < 4.4 * calls(30)
