"""What came in: a message, a change to a task, a button press or the record of a run."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AliasChoices, Field

APP = "app:"
"""Begins the id of a speaker that is a program."""


def digest(*parts: str) -> str:
    """A stable id, so that what arrives twice is stored once."""
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=12).hexdigest()


def scope(kind: str, *names: str) -> str:
    """A `group_id`. Graphiti's keyword search takes only ASCII letters, digits and `_` in one."""
    return re.sub(r"\W", "_", "_".join((kind, *names)), flags=re.ASCII)


@dataclass(frozen=True)
class Person:
    id: str
    name: str = field(compare=False)
    zone: str = field(default="UTC", compare=False)

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.zone))

    @property
    def is_app(self) -> bool:
        return self.id.startswith(APP)


class Role(StrEnum):
    STATEMENT = "statement"
    """A person's words. Claims are learned from them, and they are evidence themselves."""
    NOTE = "note"
    """From a file or an agent. Only the excerpts of its accepted claims are evidence."""
    REQUEST = "request"
    """A question or command put to the bot: stored, but never evidence."""
    ACTION = "action"
    """A button press or a form, with the claims that it makes."""
    OBSERVATION = "observation"
    """A change to a task, as its tracker recorded it."""
    RUN = "run"
    """What a skill was asked, and the ids of the evidence that it showed."""
    REMINDER = "reminder"
    """Words for later, with their schedule in `shown`."""
    PROPOSAL = "proposal"
    """An act that waits for its Confirm."""
    DRAFT = "draft"
    """A person's own words in a text that they are putting together. Never evidence."""


class Via(StrEnum):
    """How it came, if its speaker did not type it there. None of these is ever put to the bot."""

    FORWARD = "forward"
    FILE = "file"
    """One passage of it. The speaker is whoever shared it."""
    APP = "app"
    REACTION = "reaction"
    """Its text is the emoji, and empty once that has been taken off."""


@dataclass(frozen=True)
class LeftOut:
    reason: str
    name: str = ""
    """A file's."""
    line: int = 0


@dataclass(frozen=True, kw_only=True)
class Episode:
    id: str
    role: Role
    place: str
    scope: str
    speaker: Person
    said_at: datetime
    text: str = ""
    source: str = ""
    """A link to the original."""
    origin: str = ""
    """How the application finds the original."""
    thread: str = ""
    """Shared by a thread's first message and its replies."""
    in_reply: bool = False
    addressed: bool = False
    """Said to the bot, as opposed to overheard."""
    asks: bool = False
    """Its reader found that it wants something from the bot."""
    english: bool = False
    """Its reader found it to be in English, whatever names it holds."""
    standup: bool = False
    revision: float = 0
    mentions: tuple[Person, ...] = ()
    repository: str | None = None
    """What a bare `#42` refers to here."""
    masked: bool = False
    """A secret was taken out of the text."""
    secrets: tuple[tuple[int, str], ...] = ()
    """For each that the reader found: its length and 12 bits of its hash, by which an edit is masked again."""
    transient: Annotated[bool, Field(validation_alias=AliasChoices("transient", "passing"))] = False
    """Held only until it has been answered. Release 0.1 stored it as "passing"."""
    uses: tuple[str, ...] = ()
    """The episodes whose words this one repeats. Forgetting one of them reaches here too."""
    skill: str = ""
    shown: tuple[str, ...] = ()
    via: Via | None = None
    part_of: str = ""
    """The message that it came with, or is a reaction to. It is erased with that."""
    copy_of: str = ""
    """The original of a forward, or the file of a passage. It is erased with that too."""
    copied_from: str = ""
    """The thread of a forward's original, which need not be stored."""
    version: str = ""
    """Of what it is a copy of."""
    title: str = ""
    """A file's name."""
    answers: tuple[str, ...] = ()
    """For a reaction from before an edit: the hashes of the sentences that still say what it answered."""
    written_at: datetime | None = None
    """For a part, whose `said_at` only puts it just before its message."""
    encloses: bool = False
    """It came with forwards or files."""
    left_out: tuple[LeftOut, ...] = ()
    """Those that were not kept, or only in part."""

    def as_written(self) -> "Episode":
        return replace(self, said_at=self.written_at) if self.written_at else self
