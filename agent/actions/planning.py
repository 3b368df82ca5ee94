"""What the plans of the actions on a service have in common. It changes nothing."""

from agent.analysis.runtime_state import Instance, ServiceStatus
from agent.catalog import Service
from agent.change import Change, Operation
from agent.sources.protocols import Runtime
from memory.phrases import Phrase, Refusal, names, say

# With no configured bounds, a slip of the finger must not ask for hundreds of pods.
_MOST_UNBOUNDED_REPLICAS = 10


def most_replicas(service: Service, now: int) -> int:
    return service.replicas.max if service.replicas else max(_MOST_UNBOUNDED_REPLICAS, 2 * now)


def against(status: ServiceStatus, change: Change) -> Change:
    """A fault that the runtime names is a symptom, which verification must see go."""
    was_down = change.was_down or (bool(status.faults) and change.running_after > 0)
    return change.model_copy(update={"was_down": was_down})


async def status_of(service: Service) -> ServiceStatus:
    if (runtime := service.get(Runtime)) is None:
        raise Refusal(say("refusal.no_runtime", service=service.name))
    return await runtime.status()


def resize(status: ServiceStatus, replicas: int) -> Change:
    now = len(status.wanted)
    verb = "start" if replicas > now else "stop"
    if verb == "start":
        spare = [instance for instance in status.instances if instance.state == "stopped"]
        instances = spare[: replicas - now]
        running_after = replicas - sum(instance.state == "failed" for instance in status.wanted)
    else:
        healthy_first = sorted(status.wanted, key=lambda instance: instance.state != "running")
        instances = healthy_first[replicas:][::-1]
        running_after = sum(instance.state != "failed" for instance in healthy_first[:replicas])
    return Change(
        operations=operations(verb, instances),
        fingerprint=[instance.name for instance in status.wanted],
        effect=[say("change.replicas", before=now, after=replicas), listing(verb, instances)],
        warnings=[] if replicas else [say("change.to_zero")],
        replicas_before=now,
        running_after=running_after,
        was_down=not status.running and running_after > 0,
    )


def operations(verb: str, instances: list[Instance]) -> list[Operation]:
    return [Operation(verb=verb, instance=instance.name) for instance in instances]


def listing(verb: str, instances: list[Instance]) -> Phrase:
    listed = names(instance.name for instance in instances)
    return say(f"change.{verb}", instances=listed, count=len(instances))
