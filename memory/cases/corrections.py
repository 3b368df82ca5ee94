"""What people say of a case. Their word outranks the bot's, and the latest word stands,
with what it replaced kept beside it."""

import json

from sqlalchemy import func, select

from memory.audit import Entry
from memory.cases.record import UNPLACED, VERDICTS, Case, Caution
from memory.cases.repository import Cases, CaseUpdate
from memory.db.store import Store
from memory.db.tables.audit import audit_log
from memory.keys import Person, Thread

# In the audit entry of a correction that gives a cause or a fix, as against a bare "right".
_RESTATED = "restated"


class Corrections:
    """Each correction gives the case as it now stands, or None if it is gone.

    `thread` and `run_id` say, for the audit log, where in chat the correction was made.
    """

    def __init__(
        self, store: Store, thread: Thread | None = None, run_id: str | None = None
    ) -> None:
        self._store = store
        self._cases = Cases(store)
        self._thread = thread
        self._run_id = run_id

    async def confirm(
        self,
        case_id: str,
        by: Person,
        *,
        cause: str | None = None,
        service: str | None = None,
        fix: str | None = None,
    ) -> Case | None:
        """With no `cause` or `service`, the one that the case already names is right."""

        def change(case: Case) -> CaseUpdate:
            told: CaseUpdate = {
                "standing": "confirmed",
                "reviewed": True,
                "confirmed_by": by.handle,
            }
            if cause or (service and service != case.culprit):
                # Naming the service takes back only a cause that was the bot's guess.
                is_told = case.run_id is None or (case.reviewed and case.standing == "confirmed")
                kept = case.root_cause if is_told else ""
                told |= _true_cause(case, cause or kept or service or "", service)
            if fix:
                told |= {"resolution": fix, "fix_from": "person", "fix_verified": False}
            return told | {"cautions": _with_replaced(case, case.model_copy(update=told))}

        entry = self._entry("case_confirmed", by, cause, restates=bool(cause or service or fix))
        return await self._cases.revise(case_id, change, entry)

    async def add_fix(self, case_id: str, by: Person, fix: str) -> Case | None:
        """It says nothing of the cause, and stands beside a fix that was verified."""

        def change(case: Case) -> CaseUpdate:
            told: CaseUpdate = {"resolution": fix, "fix_from": "person"}
            if case.fix_verified:
                both = case.resolution if fix in case.resolution else f"{fix}; {case.resolution}"
                return told | {"resolution": both}
            return told | {"cautions": _with_replaced(case, case.model_copy(update=told))}

        entry = self._entry("case_fix_recorded", by, fix, restates=True)
        return await self._cases.revise(case_id, change, entry)

    async def refute(self, case_id: str, by: Person) -> Case | None:
        wrong: CaseUpdate = {"standing": "refuted", "reviewed": True, "confirmed_by": None}
        return await self._cases.revise(case_id, lambda _: wrong, self._entry("case_refuted", by))

    async def share(self, case_id: str, by: Person) -> Case | None:
        """Lets other channels recall what was learned in a private one."""
        return await self._cases.revise(
            case_id,
            lambda case: {"origin": case.origin.model_copy(update={"visibility": "public"})},
            self._entry("case_shared", by),
        )

    async def is_restated_since_offer(self, case_id: str, offered_in: Thread) -> bool:
        """Whether a person has given its cause or fix since the bot offered one, in any place."""
        row = audit_log.c
        named = f'"case": {json.dumps(case_id, ensure_ascii=False)}'
        of_case = row.data.contains(named, autoescape=True)
        offer = select(func.max(row.seq)).filter_by(kind="case_offered", thread=str(offered_in))
        later = select(row.seq).where(
            row.seq > offer.where(of_case).correlate(None).scalar_subquery(),
            of_case,
            row.data.contains(f'"{_RESTATED}": true'),
            # A save that was cut short and is run again is not overtaken by itself.
            row.run_id.is_distinct_from(self._run_id),
        )
        async with self._store.database.read() as connection:
            return await connection.scalar(later.limit(1)) is not None

    def _entry(
        self, kind: str, by: Person, text: str | None = None, *, restates: bool = False
    ) -> Entry:
        data = {_RESTATED: True} if restates else {}
        return Entry(kind, by, self._thread, self._run_id, data=data, text=text)


def _with_replaced(old: Case, new: Case) -> list[Caution]:
    kept = list(new.cautions)
    is_disproved = any(c.kind == "wrong_guess" and c.text == old.root_cause for c in kept)
    if old.root_cause not in ("", new.root_cause) and not is_disproved:
        kept.append(Caution(kind="replaced_cause", text=old.root_cause, service=old.service))
    if old.resolution not in ("", new.resolution):
        kept.append(Caution(kind="replaced_fix", text=old.resolution, service=old.service))
    return list(dict.fromkeys(kept))


def _true_cause(case: Case, cause: str, service: str | None) -> CaseUpdate:
    """What the bot had guessed must not ride along as confirmed."""
    if case.run_id is None:
        return {"root_cause": cause, "service": service or case.service}
    # A person who puts the cause better has not taken back an earlier "right".
    if service is None and case.standing == "confirmed" and case.reviewed:
        return {"root_cause": cause}
    was_right = service is not None and service == case.culprit and case.standing != "refuted"
    if was_right:
        return {"root_cause": cause}
    seen = [signature for signature in case.signatures if not signature.startswith(VERDICTS)]
    change: CaseUpdate = {
        "root_cause": cause,
        "service": service or case.service,
        "signatures": seen if service else [*seen, UNPLACED],
        "error_type": "",
    }
    was_wrong = case.standing == "refuted" or (service and case.culprit)
    if case.root_cause and was_wrong:
        guess = Caution(kind="wrong_guess", text=case.root_cause, service=case.culprit)
        change["cautions"] = case.cautions_with(guess)
    return change
