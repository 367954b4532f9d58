"""The drafts and answers of stand-up rounds. Each is a run in the journal, so it loses its words with its sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from bot.reply.catalogue import Language
from memory.domain.episodes import Episode, Person, Role, scope
from memory.memory import Memory

type Section = Literal["done", "today", "blockers", "notes"]
SECTIONS: tuple[Section, ...] = ("done", "today", "blockers", "notes")
KEPT = timedelta(days=7)
_THREAD = "round"
"""They share it, so that an index finds them."""


@dataclass(frozen=True)
class Line:
    section: Section
    text: str
    evidence: str = ""
    """Empty for the person's own words."""
    url: str = ""


class About(BaseModel, frozen=True):
    """A stored format, with no words: those are the episode's text, a line each."""

    round: str
    day: date
    """On its author's calendar."""
    state: Literal["draft", "posted", "skipped"] = "draft"
    language: Language
    lines: tuple[tuple[Section, str, str], ...] = ()
    evidence: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    """The episodes behind `evidence`. The channel has to see both, also once a line has been reworded."""
    replies: tuple[str, ...] = ()
    """Its author's messages that it takes words from."""


@dataclass(frozen=True)
class Standup:
    episode: Episode

    @cached_property
    def about(self) -> About:
        return About.model_validate_json(self.episode.shown[0])

    @property
    def erased(self) -> bool:
        return bool(self.about.lines) and not self.episode.text

    @property
    def lines(self) -> list[Line]:
        pairs = zip(self.about.lines, self.episode.text.splitlines(), strict=False)
        return [Line(section, text, evidence, url) for (section, evidence, url), text in pairs]


class Standups:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def add(self, key: str, person: Person, place: str, about: About, lines: Sequence[Line]) -> Standup:
        """Once for each key."""
        about = about.model_copy(update={"lines": tuple((line.section, line.evidence, line.url) for line in lines)})
        episode = Episode(
            id=key,
            role=Role.RUN,
            place=place,
            scope=scope("user", person.id),
            speaker=person,
            said_at=self._memory.clock(),
            text="\n".join(line.text for line in lines),
            thread=_THREAD,
            skill="round",
            shown=(about.model_dump_json(exclude_defaults=True), *about.evidence),
            uses=(*about.sources, *about.replies),
        )
        await self._memory.record(episode)
        return await self.get(person.id, key) or Standup(episode)

    async def get(self, person: str, key: str) -> Standup | None:
        return next((one for one in await self.of(person) if one.episode.id == key), None)

    async def of(self, person: str) -> list[Standup]:
        """Oldest first."""
        found = await (await self._memory.everywhere()).episodes(threads=[_THREAD], speakers=[person], roles=[Role.RUN])
        return list(map(Standup, found))

    async def posted_in(self, place: str) -> list[Standup]:
        return list(map(Standup, await (await self._memory.everywhere()).episodes(threads=[_THREAD], places=[place])))

    async def expire(self) -> None:
        old = await (await self._memory.everywhere()).episodes(threads=[_THREAD], until=self._memory.clock() - KEPT)
        await self._memory.forget([episode.id for episode in old])
