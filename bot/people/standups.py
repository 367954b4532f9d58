"""The drafts and answers of stand-up rounds. Each line is an episode, so it goes with its own sources and no others."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Literal, cast

from pydantic import BaseModel

from bot.core.places import thread_place
from bot.reply.catalogue import Language
from memory.domain.episodes import Episode, Person, Role, digest, scope
from memory.memory import Memory

type Section = Literal["done", "today", "blockers", "notes"]
SECTIONS: tuple[Section, ...] = ("done", "today", "blockers", "notes")
KEPT = timedelta(days=7)
_THREAD, _LINES = "round", "round-lines"
"""They share these, so that an index finds them."""


@dataclass(frozen=True)
class Line:
    section: Section
    text: str
    """Empty once a source has been edited or erased."""
    evidence: tuple[str, ...] = ()
    """What it is about comes first. Empty for the person's own words."""
    url: str = ""
    sources: tuple[str, ...] = ()
    """The episodes behind `evidence`, or the reply that their own words are from."""
    clears: str = ""
    """The members whom a blocker names."""
    id: str = field(default="", compare=False)
    was: str = field(default="", compare=False)

    @property
    def mark(self) -> str:
        """Tells its words again, also once they are gone."""
        return digest(self.text) if self.text else self.was


class About(BaseModel, frozen=True):
    """A stored format, with no words."""

    round: str
    day: date
    """On its author's calendar."""
    state: Literal["draft", "posted", "skipped"] = "draft"
    language: Language
    asked_at: datetime
    """When the day's first draft was written."""
    number: int = 0
    """Orders the versions of one instant."""
    lines: tuple[str, ...] = ()


@dataclass(frozen=True)
class Standup:
    episode: Episode
    """With the words of all its lines."""
    about: About
    lines: list[Line]


class Standups:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def add(self, key: str, person: Person, place: str, about: About, lines: Sequence[Line]) -> Standup:
        """Once for each key. The lines go first, so that nobody reads half of it."""
        lines = [replace(line, id=digest(key, str(n), *line.evidence, *line.sources)) for n, line in enumerate(lines)]
        number = max((one.about.number + 1 for one in await self.of(person.id)), default=0)
        about = about.model_copy(update={"lines": tuple(line.id for line in lines), "number": number})
        episode = Episode(
            id=key,
            role=Role.RUN,
            place=place,
            scope=scope("user", person.id),
            speaker=person,
            said_at=self._memory.clock(),
            thread=_THREAD,
            skill="round",
            shown=(about.model_dump_json(exclude_defaults=True), *(key for one in lines for key in one.evidence)),
        )
        for line in lines:
            await self._memory.record(_episode_of(line, episode))
        await self._memory.record(episode)
        return await self.get(person.id, key) or Standup(episode, about, lines)

    async def restore(self, standup: Standup, line: Line) -> None:
        for old in await (await self._memory.everywhere()).episodes(ids=[line.id]):
            await self._memory.record(replace(_episode_of(line, standup.episode), revision=old.revision + 1))

    async def get(self, person: str, key: str) -> Standup | None:
        return next(iter(await self._find(speakers=[person], ids=[key])), None)

    async def of(self, person: str) -> list[Standup]:
        """Oldest first."""
        return await self._find(speakers=[person])

    async def posted_in(self, place: str) -> list[Standup]:
        return await self._find(places=[place])

    async def expire(self) -> None:
        view = await self._memory.everywhere()
        old = await view.episodes(threads=[_THREAD, _LINES], until=self._memory.clock() - KEPT)
        await self._memory.forget([episode.id for episode in old])

    async def _find(
        self, *, speakers: list[str] | None = None, places: list[str] | None = None, ids: list[str] | None = None
    ) -> list[Standup]:
        view, found = await self._memory.everywhere(), []
        wholes = await view.episodes(threads=[_THREAD], speakers=speakers, places=places, ids=ids)
        parts = {part.id: part for part in await view.episodes(parts_of=[one.id for one in wholes])} if wholes else {}
        for whole in wholes:
            about = About.model_validate_json(whole.shown[0])
            lines = [_line_of(parts[key]) for key in about.lines if key in parts]
            found.append(Standup(replace(whole, text="\n".join(one.text for one in lines if one.text)), about, lines))
        return sorted(found, key=lambda one: (one.episode.said_at, one.about.number))


def _episode_of(line: Line, whole: Episode) -> Episode:
    """In a place of its own, since it is no turn in any conversation."""
    return replace(
        whole,
        id=line.id,
        role=Role.RUN if line.evidence else Role.DRAFT,
        place=thread_place(whole.place, _LINES),
        text=line.text,
        thread=_LINES,
        shown=(line.section, line.mark, line.url, line.clears, *line.evidence),
        uses=line.sources,
        part_of=whole.id,
    )


def _line_of(part: Episode) -> Line:
    section, mark, url, clears, *evidence = part.shown
    return Line(cast(Section, section), part.text, tuple(evidence), url, part.uses, clears, part.id, mark)
