"""Starts the watches that a person asks for, or extends them."""

from dataclasses import dataclass

from sqlalchemy.ext.asyncio import AsyncConnection

from agent.tools.context import describe_duration
from bot.inbox.received import Envelope
from bot.understanding.end_times import read_end
from bot.watches.judging import Checkup, judge, judge_level
from bot.watches.reading import HealthReader, can_be_read
from bot.watches.telling import limit_of, reading_of, verdict_on
from bot.watches.thread_trouble import seen_before
from bot.watches.thresholds import Threshold, read_level
from bot.watches.track import Track
from bot.watches.watch import ServiceWatch, live_watches, save_watch
from memory.db.store import Store
from memory.phrases import Moment, Phrase, Refusal, names, say

# A first reading, the threshold that it is of, and what was known before it.
_First = tuple[Checkup, Threshold | None, Track]


@dataclass(frozen=True)
class WatchStarter:
    store: Store
    reader: HealthReader
    place: Envelope

    async def start(self, services: list[str]) -> list[Phrase]:
        """How things stand, and what will happen. Raises `Refusal`."""
        reader, store, settings = self.reader, self.store, self.reader.settings
        for name in services:
            if not can_be_read(reader.catalog.resolve(name)):
                raise Refusal(say("watches.refusal.no_sources", service=name))
        ends_at, remarks = self._end()
        by_level, unmet = await self._thresholds(services)
        first = [*by_level, *await self._health(unmet if by_level else services)]
        if unmet:
            remarks.append(say("watches.threshold.unmet", services=names(unmet)))
        lines, saved, are_extended = [], [], True
        async with store.database.write(urgent=True) as connection:
            for checkup, threshold, track in first:
                new = self._new(checkup, threshold, track, ends_at)
                watch, is_extended = await self._save(connection, new)
                lines += reading_of(watch, checkup, settings, verdict_on(checkup, track))
                saved.append(watch)
                are_extended &= is_extended
        last = saved[-1]
        promise = say(
            "watches.promise.extended" if are_extended else "watches.promise",
            until=Moment(at=max(watch.ends_at for watch in saved)),
            when=say("watches.when.crossed", limit=limit_of(last.threshold))
            if last.threshold and not unmet
            else say("watches.when.changed"),
        )
        return [
            *lines,
            say("watches.sentences", parts=[*remarks, promise, say("watches.how_to_stop")]),
        ]

    def _end(self) -> tuple[float, list[Phrase]]:
        settings, now = self.reader.settings, self.store.clock.now()
        limits, longest = settings.watches, settings.watches.max_hours * 3600
        level = read_level(text := self.reader.request.text, [])
        end = read_end(text, now, settings.zone, level.end if level else 0)
        if end and end > now + longest:
            return now + longest, [say("watches.longest", span=describe_duration(longest))]
        return end or now + limits.default_minutes * 60, []

    async def _thresholds(self, services: list[str]) -> tuple[list[_First], list[str]]:
        """With the services that have no metric for the level that the text gives."""
        known = self.reader.catalog.services.values()
        asked = read_level(self.reader.request.text, [n for s in known for n in s.every_name])
        if asked is None:
            return [], []
        met: list[_First] = []
        unmet = []
        for service in services:
            finding = await self.reader.levels(service, asked.name)
            digest = finding.observation and finding.observation.metrics
            if digest and (threshold := asked.threshold_in(digest)):
                met.append((judge_level(service, threshold, finding), threshold, Track()))
            else:
                unmet.append(service)
        return met, unmet

    async def _health(self, services: list[str]) -> list[_First]:
        if not services:
            return []
        tracks = await seen_before(self.store, self.reader.request, services)
        sightings = await self.reader.sight({name: tracks[name].trouble for name in services})
        now = self.store.clock.now()
        return [(judge(each, now), None, tracks[each.service]) for each in sightings]

    def _new(
        self, checkup: Checkup, threshold: Threshold | None, track: Track, ends_at: float
    ) -> ServiceWatch:
        request, now = self.reader.request, self.store.clock.now()
        track = track.model_copy(update={"trouble": checkup.trouble})
        return ServiceWatch(
            kind="asked",
            key=f"asked:{checkup.service}:{request.run_id}",
            run_id=request.run_id,
            place=self.place,
            environment=request.environment,
            services=[checkup.service],
            created_at=now,
            ends_at=ends_at,
            due_at=now,
            askers=[request.asker],
            threshold=threshold,
            track=track.telling(checkup.condition, now),
        )

    async def _save(
        self, connection: AsyncConnection, new: ServiceWatch
    ) -> tuple[ServiceWatch, bool]:
        """With whether it extends one."""
        limits, asker = self.reader.settings.watches, new.askers[0]
        asked = [watch for watch in await live_watches(connection) if watch.kind == "asked"]
        here = [w for w in asked if w.place.thread.channel_key == new.place.thread.channel_key]
        if old := next((watch for watch in here if _is_repeated(watch, new)), None):
            # Others who wait on it go on hearing of it where they asked.
            is_own = old.askers == [asker]
            new = new.but(
                number=old.number,
                place=new.place if is_own else old.place,
                ends_at=max(old.ends_at, new.ends_at),
                askers=list(dict.fromkeys([*old.askers, asker])),
                # A change that the others have not been told of is still to be told.
                track=new.track if is_own or old.place.thread == new.place.thread else old.track,
            )
        elif len(here) >= limits.max_per_channel:
            raise Refusal(say("watches.refusal.channel_full", most=limits.max_per_channel))
        elif len(asked) >= limits.max_total:
            raise Refusal(say("watches.refusal.full", most=limits.max_total))
        watch = await save_watch(connection, self.store, new.rescheduled(new.created_at, limits))
        await self.store.audit.append(connection, watch.entry("watch_started", asker))
        return watch, old is not None


def _is_repeated(old: ServiceWatch, new: ServiceWatch) -> bool:
    def subject(watch: ServiceWatch) -> tuple[str, str, str | None]:
        return watch.environment, watch.service, watch.threshold.metric if watch.threshold else None

    is_near = old.place.thread == new.place.thread or new.askers[0] in old.askers
    return is_near and subject(old) == subject(new)
