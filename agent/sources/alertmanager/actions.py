"""Silences a firing alert."""

import difflib
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field, ValidationError

from agent.actions.registry import ActionKind, action
from agent.actions.traits import ActionTraits
from agent.alerts.firing import Firing, is_wanted, read_firing
from agent.analysis.alert import Alert
from agent.catalog import Catalog, Service
from agent.change import Change, Operation
from agent.sources.protocols import SourceError
from agent.tools.phrasing import Phrasing
from agent.tools.tool import ShortText
from agent.tools.traits import ToolTraits
from memory.phrases import Phrase, Refusal, say
from memory.wording import message

if TYPE_CHECKING:
    from agent.sources.alertmanager.source import Silences


class _Terms(BaseModel):
    """The details of a silence's operation."""

    matchers: dict[str, str] = {}
    minutes: float = Field(gt=0, le=366 * 24 * 60)
    comment: str = ""


@action(
    title={"en": "Silence {alert}", "zh": "静默 {alert}"},
    reads={"en": "Alerts", "zh": "告警"},
    asked=Phrasing(
        ["silence {alert} for {minutes}", "mute {alert} on {service}", "静默 {alert} {minutes}"],
        verbs=("silence, mute, snooze, 静默, 屏蔽, 静音, 消音"),
        idioms=(
            "shut … up, shush, hush, quiet, suppress, squelch, pause, "
            "disable, turn off, stop, kill, no more, 关, 停, 压, 抑制, 闭嘴, 别让, "
            "别再, 别响, 别报, 别发, 免打扰, 禁, 掐, 屏"
        ),
        objects=(
            "alert, alarm, page, pager, notification, noise, noisy, next, "
            "about, until, till, 告警, 报警, 警报, 通知, 条, 暂时"
        ),
    ),
    # It cures nothing, so only a person asks for it, and nobody has to decline it.
    offered=ToolTraits(useful=lambda catalog: False),
    traits=ActionTraits(
        incomplete=message(
            "refusal.which_alert",
            en='Say which alert, as in "silence HighLatency for 2h". "What is firing?" lists them.',
            zh="请说明是哪条告警，例如“静默 HighLatency 2小时”。问“有哪些告警”可以列出它们。",
        ),
        undo_by_hand=message(
            "context.undo.silence",
            en="to undo: expire the silence in Alertmanager",
            zh="撤销方法：在 Alertmanager 中使该静默过期",
        ),
    ),
)
class SilenceAlert(ActionKind):
    controls: "Silences"

    @staticmethod
    async def plan(
        catalog: Catalog,
        alert: ShortText,
        service: Service | None = None,
        minutes: Annotated[int, Field(ge=1, le=1440)] = 60,
    ) -> Change:
        """Mutes a firing alert for a while. It repairs nothing."""
        everything, failures = await read_firing(catalog)
        visible = [each for each in everything if is_wanted(each, catalog, service)]
        named = [each for each in visible if each.alert.name.casefold() == alert.casefold()]
        chosen = [each for each in named if not each.alert.muted]
        if not chosen:
            raise Refusal(failures[0] if failures else _why_none(alert, named, visible))
        source, first = chosen[0].source, chosen[0].alert
        chosen = [each for each in chosen if each.source == source]
        # The narrowest silence that covers them all.
        matchers = {
            label: value
            for label, value in sorted({**first.labels, "alertname": first.name}.items())
            if label == "alertname" or all(each.alert.labels.get(label) == value for each in chosen)
        }
        others = [e for e in everything if e not in visible and _matches(e.alert, matchers)]
        if others:
            raise Refusal(say("refusal.silence_too_wide", alert=first.name))
        shown = ", ".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in matchers.items())
        details = {"matchers": matchers, "minutes": minutes, "comment": "Approved in Watchmate"}
        return Change(
            operations=[Operation(verb="silence", instance=first.name, details=details)],
            # The policy for these services applies too, though the matchers may not name them.
            fingerprint=[shown, *sorted({each.service for each in chosen if each.service})],
            effect=[say("change.silence", count=len(chosen), matchers=shown, minutes=minutes)],
            warnings=[say("change.silence.warning")],
            source=source,
        )

    async def perform(self, operation: Operation, began: float) -> str:
        terms = self._terms(operation)
        ends = began + terms.minutes * 60
        return f"silence {await self.controls.add(terms.matchers, terms.comment, began, ends)}"

    async def took_effect(self, operation: Operation, began: float) -> bool | None:
        terms = self._terms(operation)
        ends = began + terms.minutes * 60
        try:
            return await self.controls.has(terms.matchers, terms.comment, began, ends)
        except SourceError:
            return None

    def _terms(self, operation: Operation) -> _Terms:
        if operation.verb != "silence" or not operation.instance:
            raise SourceError("Alertmanager can only silence an alert by its name")
        try:
            terms = _Terms.model_validate(operation.details)
        except ValidationError as error:
            problem = error.errors()[0]
            raise SourceError(f"a silence's {problem['loc'][0]}: {problem['msg']}") from None
        matchers = dict(terms.matchers)
        for label, value in [("alertname", operation.instance), *self.controls.labels.items()]:
            if matchers.setdefault(label, value) != value:
                raise SourceError(f"this silence must have {label}={value}, not {matchers[label]}")
        comment = terms.comment.strip() or "Approved in chat"
        return _Terms(matchers=matchers, minutes=terms.minutes, comment=comment)


def _matches(alert: Alert, matchers: Mapping[str, str]) -> bool:
    return matchers.items() <= {**alert.labels, "alertname": alert.name}.items()


def _why_none(alert: str, named: list[Firing], visible: list[Firing]) -> Phrase:
    if named:
        return say("refusal.already_muted", alert=named[0].alert.name)
    known = {each.alert.name for each in visible}
    if nearest := difflib.get_close_matches(alert, known, n=1, cutoff=0.5):
        return say("refusal.not_firing.nearest", alert=alert, nearest=nearest[0])
    return say("refusal.not_firing", alert=alert)
