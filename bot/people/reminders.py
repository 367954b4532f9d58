"""Reminders and schedules. Each is an episode in its owner's own place, so backup, retention and erasure cover it."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil import rrule
from pydantic import BaseModel

from bot.core.places import user_place
from bot.phrases.reminders import MORNING, Every
from bot.reply.catalogue import Language
from memory.domain.audience import Viewer
from memory.domain.episodes import Episode, Person, Role, scope
from memory.domain.facts import Fact
from memory.memory import Memory
from memory.recall.view import View

MOST, MOST_CHARACTERS = 100, 1000
USUAL_HOUR = time(MORNING)
LINGERS = timedelta(days=7)
"""After it has ended, for Snooze and Undo."""
_FREQUENCIES = {"day": rrule.DAILY, "workday": rrule.DAILY, "week": rrule.WEEKLY, "month": rrule.MONTHLY}


class Repeat(BaseModel, frozen=True):
    every: Every
    interval: int = 1
    weekdays: tuple[int, ...] = ()
    day: int = 0
    """Of the month. A shorter month takes its last."""
    start: datetime
    """On the wall clock, as are its occurrences."""

    def after(self, moment: datetime, holidays: Container[date]) -> datetime:
        monthly = self.every == "month"
        occurrences = rrule.rrule(
            _FREQUENCIES[self.every],  # type: ignore[arg-type]
            self.start,
            1 if self.every == "workday" else self.interval,
            wkst=rrule.MO,
            byweekday=range(5) if self.every == "workday" else self.weekdays if self.every == "week" else None,
            bymonthday=(self.day or self.start.day, -1) if monthly else None,
            bysetpos=1 if monthly else None,
        )
        return next(at for at in occurrences if at > moment and not (self.every == "workday" and at.date() in holidays))


class Watch(BaseModel, frozen=True):
    """What it waits for: a task or a promise that ends, or an answer."""

    task: str = ""
    fact: str = ""
    answer: bool = False
    """The fact is a request, and any answer to it counts."""
    replier: str = ""
    thread: str = ""

    async def promise(self, view: View) -> Fact | None:
        return await view.fact(self.fact) if self.fact else None


class Schedule(BaseModel, frozen=True):
    """A stored format. With a `watch` alone it fires when that happens, and with `due` too, unless that has."""

    due: datetime | None = None
    """On the wall clock of `zone`, or else of wherever its owner then is."""
    zone: str = ""
    repeat: Repeat | None = None
    moved_from: datetime | None = None
    """The occurrence that `due` stands in for."""
    snoozes: str = ""
    """The occurrence of a recurring one that this one brings once more."""
    watch: Watch | None = None
    notice: bool = False
    """Its words are Daybook's own."""
    runs: bool = False
    """Its words are a request to the assistant."""
    channel: str = ""
    language: Language
    ended_at: datetime | None = None
    came: bool = False
    """It ended by coming, and was not cancelled."""

    def clock(self, owner: Person) -> ZoneInfo:
        return ZoneInfo(self.zone or owner.zone)

    def moment(self, owner: Person) -> datetime | None:
        """An hour that a clock change repeats counts the first time, and one that it skips comes an hour later."""
        return self.due and self.due.replace(tzinfo=self.clock(owner)).astimezone(UTC)

    def changed(self, **values: object) -> "Schedule":
        return self.model_copy(update=values)

    def following(self, now: datetime, owner: Person, holidays: Container[date]) -> "Schedule":
        """Once it has fired. Occurrences that were missed meanwhile are not made up."""
        if not (self.repeat and self.due):
            return self.changed(ended_at=now, came=True)
        wall = now.astimezone(self.clock(owner)).replace(tzinfo=None)
        due = self.repeat.after(max(wall, self.due, self.moved_from or wall), holidays)
        return self.changed(due=due, moved_from=None)

    def at(self, moment: datetime) -> "Schedule":
        return self.changed(due=moment.astimezone(UTC).replace(tzinfo=None), zone="UTC", ended_at=None, came=False)


@dataclass(frozen=True)
class Reminder:
    episode: Episode

    @property
    def schedule(self) -> Schedule:
        return Schedule.model_validate_json(self.episode.shown[0])


class Reminders:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def add(self, key: str, asked: Episode, text: str, schedule: Schedule, uses: Sequence[str]) -> Reminder:
        """Once for each key. It is erased with the messages in `uses`."""
        owner = asked.speaker
        episode = Episode(
            id=key,
            role=Role.REMINDER,
            place=user_place(owner.id),
            scope=scope("user", owner.id),
            speaker=owner,
            said_at=self._memory.clock(),
            text=text,
            source=asked.source,
            shown=(schedule.model_dump_json(exclude_defaults=True),),
            uses=tuple(uses),
        )
        await self._memory.record(episode)
        return await self.get(owner.id, key) or Reminder(episode)

    async def get(self, owner: str, key: str) -> Reminder | None:
        return next(iter(await self._read([owner], [key])), None)

    async def of(self, owner: Person) -> list[Reminder]:
        """Soonest first, with those that have ended lately."""
        never = datetime.max.replace(tzinfo=UTC)
        found = await self._read([owner.id])
        return sorted(found, key=lambda one: (one.schedule.moment(owner) or never, one.episode.text))

    async def everyones(self) -> list[Reminder]:
        return await self._read(await self._memory.journal.speakers())

    async def change(self, reminder: Reminder, schedule: Schedule) -> Reminder | None:
        """None if someone else has changed it since it was read."""
        changed = replace(reminder.episode, shown=(schedule.model_dump_json(exclude_defaults=True),))
        return Reminder(changed) if await self._memory.journal.rewrite(reminder.episode, changed) else None

    async def _read(self, owners: Sequence[str], ids: Sequence[str] | None = None) -> list[Reminder]:
        view = self._memory.view(Viewer.of(*map(user_place, owners)))
        return list(map(Reminder, await view.episodes(ids=ids, speakers=owners, roles=[Role.REMINDER])))
