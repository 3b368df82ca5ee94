"""Applies the `retention` settings: every hour in the bot, or now with `watchmate prune`."""

import asyncio
import time
from collections.abc import Set
from datetime import datetime
from functools import partial
from pathlib import Path

from sqlalchemy import Text, column, inspect, select, table

from agent.actions.action import NEXT_STATES
from bot.alerts import retention as alerts
from bot.pipeline.work_loop import Job, WorkLoop
from config.settings import Settings
from memory import attachments
from memory.audit import BOT
from memory.db.retention import BATCH, DAY, Pruner, expired_rows, live_runs
from memory.db.store import Store
from memory.db.thread_locks import Checkpointer, ThreadLocks
from memory.keys import Person, Thread

# Not at once, since a bot that has just started has more pressing work.
FIRST_PASS_SECONDS = 300.0
INTERVAL_SECONDS = 3600.0
# The checkpointer can list its threads only by loading every checkpoint.
_CHECKPOINTS = table("checkpoints", column("thread_id", Text))
_OWN_THREAD = Thread(platform=BOT, tenant="", channel="retention", id="")


class Retention(WorkLoop):
    name = "Retention"

    def __init__(self, store: Store, settings: Settings, locks: ThreadLocks) -> None:
        super().__init__(asyncio.Event())
        self._store = store
        self._settings = settings
        self._locks = locks
        self._next_pass = time.monotonic() + FIRST_PASS_SECONDS

    async def due(self, busy: Set[str]) -> dict[str, Job]:
        return {"retention": self._hourly} if time.monotonic() >= self._next_pass else {}

    async def prune(self, actor: Person | str = BOT) -> dict[str, int]:
        """How many of each thing went."""
        keep, now = self._settings.retention, self._store.clock.now()
        pruner = Pruner(self._store, actor)
        counts = {"checkpoints": await self._checkpoints(pruner, now - DAY)}
        for expired in expired_rows(keep, now, NEXT_STATES):
            counts[expired.what] = await pruner.prune(expired)
        if keep.evidence_days:
            counts["attachments"] = await self._attachments(pruner, now - keep.evidence_days * DAY)
        if keep.message_days:
            before = now - keep.message_days * DAY
            batch = partial(alerts.prune, before=before, limit=BATCH)
            counts["alerts"] = await pruner.repeat("alerts", before, batch)
        # Also for a "forget" that found a reader in the way.
        await self._store.database.flush_erased()
        return counts

    async def _hourly(self) -> None:
        self._next_pass = time.monotonic() + INTERVAL_SECONDS
        await self.prune()

    async def _checkpoints(self, pruner: Pruner, before: float) -> int:
        """A run deletes its own as it ends. These were left by a crash, or by "stop"."""
        runs, total = await self._checkpointed_but_not_live(), 0
        for start in range(0, len(runs), BATCH):
            async with self._locks.hold(_OWN_THREAD) as checkpointer:
                # A running `watchmate ask` has no inbox row, so only its age protects it.
                batch = runs[start : start + BATCH]
                old = [run for run in batch if await _last_written(checkpointer, run) < before]
                async with self._store.database.write() as connection:
                    await pruner.note(connection, "checkpoints", len(old), before)
                for run in old:
                    await checkpointer.adelete_thread(run)
            total += len(old)
        return total

    async def _checkpointed_but_not_live(self) -> list[str]:
        run = _CHECKPOINTS.c.thread_id
        async with self._store.database.read() as connection:
            if not await connection.run_sync(lambda c: inspect(c).has_table(_CHECKPOINTS.name)):
                return []
            ended = select(run).where(run.not_in(live_runs(NEXT_STATES))).distinct()
            return list(await connection.scalars(ended))

    async def _attachments(self, pruner: Pruner, before: float) -> int:
        old = await asyncio.to_thread(
            _files_in, self._settings.data_dir / attachments.FOLDER, before
        )
        if old:
            async with self._store.database.write() as connection:
                await pruner.note(connection, "attachments", len(old), before)
        for path in old:
            await asyncio.to_thread(path.unlink, missing_ok=True)
        return len(old)


async def _last_written(checkpointer: Checkpointer, run_id: str) -> float:
    latest = await checkpointer.aget({"configurable": {"thread_id": run_id}})
    return datetime.fromisoformat(latest["ts"]).timestamp() if latest else float("inf")


def _files_in(folder: Path, before: float) -> list[Path]:
    return [path for path in folder.glob("*") if path.is_file() and path.stat().st_mtime < before]
