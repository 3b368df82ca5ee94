"""What is wrong with a failing probe, if it is the probe that is wrong."""

import json
import re
from typing import NamedTuple

from agent.analysis.fixes import Fix
from agent.sources.kubernetes.containers import Container
from agent.sources.kubernetes.mending import edit_workload, patch_container
from agent.sources.kubernetes.objects import (
    Json,
    containers_of,
    describe_probe,
    dig,
)
from agent.sources.kubernetes.routing import main_ports
from agent.sources.kubernetes.snapshot import STARTING_SECONDS
from memory.phrases import Phrase, names, say

_KINDS = ("readiness", "liveness", "startup")
_HANDLERS = ("httpGet", "grpc", "tcpSocket", "exec")
_CLOSED = re.compile(r"connection refused|failed to connect")
_SLOW = re.compile(
    r"deadline exceeded|timed out|i/o timeout|Client\.Timeout|did not complete within"
)
# In runc's words, and in crun's.
NO_EXECUTABLE = r"executable file (?:`[^`]*` )?not found"
_NOT_SPOKEN = re.compile(r"malformed HTTP|does not implement the grpc health")
# How a TLS alert begins.
_TLS = re.compile(r'malformed HTTP response "\\x15\\x03')


class ProbeFlaw(NamedTuple):
    what: Phrase
    fix: Fix
    # More time will not make it pass.
    is_lasting: bool = False


def flaw_of(container: Container, kind: str) -> ProbeFlaw | None:
    probe = container.spec.get(f"{kind}Probe")
    said = container.complaint(kind).get("message", "")
    written = [
        c for c in containers_of(container.seen.workload.template) if c["name"] == container.name
    ]
    # A mesh rewrites probes, and an old pod's is no longer the one to mend.
    if not (probe and said and written) or written[0].get(f"{kind}Probe") != probe:
        return None
    if _CLOSED.search(said):
        return _wrong_port(container, kind, probe) or _too_early(container, kind, probe)
    if _SLOW.search(said):
        return _too_short(container, kind, probe)
    return _wrong_protocol(container, kind, probe, said) or _wrong_target(container, kind, said)


def _wrong_port(container: Container, kind: str, probe: Json) -> ProbeFlaw | None:
    port, own = _port(container, probe), main_ports({"spec": {"containers": [container.spec]}})
    every = containers_of(container.pod)
    said = json.dumps([each.get(f) for each in every for f in ("ports", "command", "args", "env")])
    passing = [_port(container, each) for each in _passing(container, kind)]
    if not port or not own or port in passing or re.search(rf"(?<![\w.]){port}(?![\w.])", said):
        return None
    if _has_passed(container, kind):
        return None
    right = next(filter(None, passing), own[0]["containerPort"])
    declared = names(str(each["containerPort"]) for each in own)
    advice = say("kubernetes.fix.probe.port", kind=say(f"kubernetes.probe.{kind}"), port=str(right))
    fix = _patch(container, kind, advice, {_handler(probe): {"port": right}})
    # Another probe shows it to be up, so it is not merely slow to open that port.
    return ProbeFlaw(
        say("kubernetes.fault.probe.port", port=str(port), ports=declared), fix, any(passing)
    )


def _too_early(container: Container, kind: str, probe: Json) -> ProbeFlaw | None:
    period, allowed = probe.get("periodSeconds", 10), _allowed_seconds(probe)
    grace = container.pod["spec"].get("terminationGracePeriodSeconds", 30)
    is_at_start = container.lasted <= allowed + period + grace
    is_guarded = kind == "liveness" and "startupProbe" in container.spec
    if kind == "readiness" or is_guarded or not is_at_start or allowed >= STARTING_SECONDS:
        return None
    handler = _handler(probe)
    patient = {"periodSeconds": 10, "failureThreshold": 30}
    advice = say("kubernetes.fix.probe.startup", container=container.name)
    fields = patient if kind == "startup" else {handler: probe[handler], **patient}
    what = say("kubernetes.fault.probe.early", seconds=allowed)
    return ProbeFlaw(what, _patch(container, "startup", advice, fields))


def _too_short(container: Container, kind: str, probe: Json) -> ProbeFlaw | None:
    if (timeout := probe.get("timeoutSeconds", 1)) >= 5:
        return None
    advice = say(
        "kubernetes.fix.probe.timeout",
        kind=say(f"kubernetes.probe.{kind}"),
        container=container.name,
    )
    fix = _patch(container, kind, advice, {"timeoutSeconds": 5})
    return ProbeFlaw(say("kubernetes.fault.probe.timeout", seconds=timeout), fix)


def _wrong_protocol(container: Container, kind: str, probe: Json, said: str) -> ProbeFlaw | None:
    port, handler = _port(container, probe), _handler(probe)
    if "HTTP response to HTTPS client" in said or _TLS.search(said):
        used, right = ("HTTPS", "HTTP") if "HTTPS client" in said else ("HTTP", "HTTPS")
        fields: Json = {"httpGet": {"scheme": right}}
    elif _NOT_SPOKEN.search(said):
        alike = (each for each in _passing(container, kind) if _port(container, each) == port)
        model = next((e for e in alike if _handler(e) != handler), {"tcpSocket": {"port": port}})
        used, right = "gRPC" if handler == "grpc" else "HTTP/1", describe_probe(model)
        fields = {handler: None, _handler(model): model[_handler(model)]}
    else:
        return None
    advice = say(
        "kubernetes.fix.probe.use",
        kind=say(f"kubernetes.probe.{kind}"),
        probe=container.seen.clip(right),
    )
    what = say("kubernetes.fault.probe.protocol", protocol=used)
    return ProbeFlaw(what, _patch(container, kind, advice, fields), is_lasting=True)


def _wrong_target(container: Container, kind: str, said: str) -> ProbeFlaw | None:
    word, probe = say(f"kubernetes.probe.{kind}"), container.spec[f"{kind}Probe"]
    fix = Fix(
        advice=say("kubernetes.fix.probe.edit", kind=word), command=edit_workload(container.seen)
    )
    if re.search(NO_EXECUTABLE, said):
        return ProbeFlaw(say("kubernetes.fault.probe.command"), fix, is_lasting=True)
    status = re.search(r"statuscode: (40[1345])", said)
    if not status or _has_passed(container, kind):
        return None
    for other in _passing(container, kind):
        if (path := dig(other, "httpGet", "path")) and _port(container, other) == _port(
            container, probe
        ):
            advice = say("kubernetes.fix.probe.use", kind=word, probe=container.seen.clip(path))
            fix = _patch(container, kind, advice, {"httpGet": {"path": path}})
    # Some servers answer 404 until their application is deployed.
    return ProbeFlaw(say("kubernetes.fault.probe.path", status=status[1]), fix)


def _passing(container: Container, kind: str) -> list[Json]:
    """Its other probes that have been tried, and are not failing."""
    ran = max(container.lasted, container.up_since and container.seen.now - container.up_since)
    return [
        probe
        for other in _KINDS
        if other != kind and (probe := container.spec.get(f"{other}Probe"))
        if ran > _allowed_seconds(probe) - probe.get("periodSeconds", 10)
        if container.complaint(other).get("count", 0) < probe.get("failureThreshold", 3)
    ]


def _has_passed(container: Container, kind: str) -> bool:
    """Whether the probe is known to work as it is written, here or in a sibling."""
    if kind == "readiness" and container.was_ready:
        return True
    enough = 2 * STARTING_SECONDS + _allowed_seconds(container.spec[f"{kind}Probe"])
    return container.lasted > enough or container.spec in container.seen.proven_containers


def _allowed_seconds(probe: Json) -> int:
    tries = probe.get("periodSeconds", 10) * probe.get("failureThreshold", 3)
    return int(probe.get("initialDelaySeconds", 0) + tries)


def _handler(probe: Json) -> str:
    return next((each for each in _HANDLERS if each in probe), "exec")


def _port(container: Container, probe: Json) -> int | str | None:
    port = dig(probe, _handler(probe), "port")
    named = {
        each.get("name", ""): each["containerPort"] for each in container.spec.get("ports", [])
    }
    return named.get(port, port)  # type: ignore[no-any-return]


def _patch(container: Container, kind: str, advice: Phrase, fields: Json) -> Fix:
    command = patch_container(container.seen, container.name, {f"{kind}Probe": fields})
    return Fix(advice=advice, command=command)
