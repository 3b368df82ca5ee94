"""Works out the arguments that take a reading: "2 more", "that alert", "back to v1.4.2"."""

import math
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from agent.actions.action import describe_action
from agent.actions.kinds.scale import replica_range
from agent.actions.registry import action_traits
from agent.analysis.fixes import Need
from agent.catalog import Catalog
from agent.evidence import Finding
from agent.request import ToolCall
from agent.sources.alertmanager.tools import list_alerts
from agent.sources.kubernetes.tools.capacity import check_capacity
from agent.sources.kubernetes.tools.workloads import rollout_history
from agent.tools.registry import declared_tools
from agent.tools.status import check_service_status
from bot.understanding.context import ChatContext, Unclear
from bot.understanding.end_times import read_end
from bot.understanding.lexicon import lexicon
from bot.understanding.which_service import owner_of
from memory.phrases import Phrase, Refusal, say, shorten, verbatim

_MOST_OPTIONS = 5
_NEEDS: dict[str, Need] = {"memory_limit": "more_memory", "cpu_limit": "more_cpu"}


@dataclass(frozen=True)
class Completer:
    catalog: Catalog
    read: Callable[[ToolCall], Awaitable[Finding]]
    room: ChatContext
    # Nothing will be proposed, so the likeliest value will do, and nothing is asked.
    is_supposed: bool = False

    async def completed(self, call: ToolCall, vague: Mapping[str, str]) -> ToolCall:
        """Raises `Unclear` to ask, and `Refusal` to say what is missing."""
        if call.service:
            self.catalog.resolve(call.service)
        completers = {
            "replicas": self._replicas,
            "instance": self._instance,
            "alert": self._alert,
            "minutes": self._minutes,
            "revision": self._revision,
            "node": self._node,
        }
        for name, said in vague.items():
            if name in _NEEDS:
                call = await self._with_more(call, _NEEDS[name])
                continue
            value = self.room.chosen.get(name) or await completers[name](call, said)
            call = _having(
                call, name, value if name in ("alert", "instance", "node") else int(value)
            )
        tool = declared_tools()[call.tool]
        if set(tool.schema().get("required", [])) - call.args.keys():
            example = tool.asked.examples[0] if tool.asked else tool.signature()
            incomplete = action_traits(call.tool).incomplete
            raise Refusal(
                incomplete(service=call.service or "")
                if incomplete
                else say("refusal.incomplete", example=example)
            )
        return call

    async def _replicas(self, call: ToolCall, amount: str) -> str:
        if amount.isdecimal():
            return amount
        found = await self._reading(check_service_status.call(service=call.service))
        assert found.observation and found.observation.status and call.service
        status = found.observation.status
        now, (least, most) = (
            status.replicas,
            replica_range(self.catalog.services[call.service], status),
        )
        sizes = {
            "max": [most],
            "min": [least],
            "+": [now + 1, now + 2, 2 * now],
            "-": [now - 1, now // 2],
        }
        if amount.startswith("x"):
            sizes[amount] = [math.ceil(now * float(amount[1:]))]
        elif amount.startswith("?"):
            sizes[amount] = [
                size
                for size in (now + int(amount[1:]), int(amount[2:]))
                if (size - now) * int(amount[1:]) > 0
            ]
        options = sizes.get(amount) or [now + int(amount.lstrip("?"))]
        if len(options) > 1:
            # Where none is allowed, the action itself says why.
            options = [
                size for size in options if least <= size <= most and size != now
            ] or options[:1]
        labels = {str(n): describe_action(_having(call, "replicas", max(n, 0))) for n in options}
        if len(labels) == 1 and amount not in "+-":
            return str(max(options[0], 0))
        return self._ask("replicas", say("ask.count", service=call.service, count=now), labels)

    async def _instance(self, call: ToolCall, said: str) -> str:
        found = await self._reading(check_service_status.call(service=call.service))
        assert found.observation and found.observation.status
        # Broken ones first, as there are only so many buttons.
        instances = sorted(
            found.observation.status.wanted, key=lambda each: each.state == "running"
        )
        if not instances:
            raise Refusal(found.facts[0])
        return self._ask(
            "instance",
            say("ask.instance"),
            {each.name: verbatim(shorten(each.name, 70)) for each in instances},
        )

    async def _with_more(self, call: ToolCall, need: Need) -> ToolCall:
        """As the bot itself would propose. With no figure to go by, the action asks for one."""
        fix = (await self._reading(check_capacity.call(service=call.service))).fixes.get(need)
        return ToolCall(tool=call.tool, args=fix.args) if fix and fix.tool == call.tool else call

    async def _node(self, call: ToolCall, instance: str) -> str:
        if owner := owner_of(instance, self.catalog):
            found = await self._reading(check_service_status.call(service=owner))
            status = found.observation and found.observation.status
            for each in status.instances if status else ():
                if each.name == instance and each.node:
                    return each.node
        raise Refusal(say("refusal.which_node"))

    async def _minutes(self, call: ToolCall, said: str) -> str:
        most = declared_tools()[call.tool].schema()["properties"]["minutes"].get("maximum", 1440)
        end = read_end(said, self.room.now, self.room.zone)
        if end and (left := math.ceil((end - self.room.now) / 60)) <= most:
            return str(left)
        spans = [minutes for minutes in (60, 240, 480) if minutes < most] + [most]
        labels = {str(each): say("ask.hours", count=each / 60) for each in spans}
        return self._ask("minutes", say("ask.minutes", hours=most / 60), labels)

    async def _alert(self, call: ToolCall, described: str) -> str:
        found = await self._reading(
            list_alerts.call(**({"service": call.service} if call.service else {}))
        )
        by_service = {name: seen.alerts or [] for name, seen in found.concerns.items()}
        every = [*(alert for own in by_service.values() for alert in own), *found.stray_alerts]
        loud = [
            alert for alert in by_service.get(self.room.subject or "") or every if not alert.muted
        ]
        if not (names := list(dict.fromkeys(alert.name for alert in loud))):
            raise Refusal(
                say(
                    "refusal.nothing_to_silence.of"
                    if call.service
                    else "refusal.nothing_to_silence",
                    service=call.service or "",
                )
            )
        if kinds := _metrics_in(described):
            # "The disk alert" is not whichever one is firing.
            fitting = [
                name
                for name in names
                if kinds & _metrics_in(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name))
            ]
            if len(fitting) == 1:
                return fitting[0]
        elif len(names) == 1:
            return names[0]
        return self._ask("alert", say("ask.alert"), {name: verbatim(name) for name in names})

    async def _revision(self, call: ToolCall, version: str) -> str:
        found = await self._reading(rollout_history.call(service=call.service))
        earlier = ((found.observation and found.observation.rollouts) or [])[1:]
        if not earlier:
            raise Refusal(
                say("refusal.no_revision_named", service=call.service or "", version=version)
            )
        tags = {
            each.revision: [image.rpartition(":")[2] for image in each.images] for each in earlier
        }
        for revision, own in tags.items():
            if version.lstrip("v") in (tag.lstrip("v") for tag in own):
                return str(revision)
        labels = {
            str(n): say("ask.revision.one", revision=str(n), tags=shorten(", ".join(own), 50))
            for n, own in tags.items()
        }
        return self._ask("revision", say("ask.revision", version=version), labels)

    async def _reading(self, call: ToolCall) -> Finding:
        found = await self.read(call)
        if not found.facts:
            raise Refusal(found.gaps[0])
        return found

    def _ask(self, topic: str, question: Phrase, labels: dict[str, Phrase]) -> str:
        options = list(labels)[:_MOST_OPTIONS]
        if self.is_supposed:
            return options[0]
        raise Unclear(topic, question, options, [labels[each] for each in options])


def _having(call: ToolCall, name: str, value: str | int) -> ToolCall:
    return ToolCall(tool=call.tool, args={**call.args, name: value})


def _metrics_in(words: str) -> set[str]:
    lists = (*lexicon().metrics.items(), *lexicon().loose_metrics.items())
    return {name for name, said in lists if said.find(words)}
