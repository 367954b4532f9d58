"""A claim: one thing that an episode says."""

from dataclasses import dataclass, fields, replace
from datetime import date, datetime, time
from enum import StrEnum
from typing import Literal
from zoneinfo import ZoneInfo

from memory.domain.episodes import Episode, Person, digest, scope
from memory.domain.findings import Remark, Reviewed


class Kind(StrEnum):
    COMMITMENT = "commitment"
    STATE = "state"
    EVENT = "event"
    DECISION = "decision"
    GOAL = "goal"
    IDEA = "idea"
    QUESTION = "question"
    PREFERENCE = "preference"
    PROFILE = "profile"
    FINDING = "finding"
    CONCEPT = "concept"


class Act(StrEnum):
    """What a claim does to its fact."""

    ASSERT = "assert"
    CORRECT = "correct"
    DROP = "drop"
    # Links between two facts.
    MERGE = "merge"
    SUPERSEDE = "supersede"
    # Commitments only.
    MOVE = "move"
    REPORT = "report"
    CHECK = "check"
    RESUME = "resume"
    BLOCK = "block"
    UNBLOCK = "unblock"
    SET_CRITERION = "set_criterion"
    OFFER = "offer"
    ACCEPT = "accept"
    # Observations of a task.
    OPENED = "opened"
    ASSIGNED = "assigned"
    REVIEW_REQUESTED = "review_requested"
    REVIEWED = "reviewed"
    RENAMED = "renamed"
    MERGED = "merged"
    CLOSED = "closed"
    ABANDONED = "abandoned"
    REOPENED = "reopened"


OUTCOMES = frozenset({Act.MERGED, Act.CLOSED, Act.ABANDONED, Act.REOPENED})
LINKS = frozenset({Act.MERGE, Act.SUPERSEDE})
Reader = Literal["rules", "model", "person", "tracker"]
Withdrawal = Literal["undone", "rejected", "replaced"]


def day_start(day: date, zone: str) -> datetime:
    return datetime.combine(day, time.min, ZoneInfo(zone))


def day_end(day: date, zone: str) -> datetime:
    return datetime.combine(day, time.max, ZoneInfo(zone))


@dataclass(frozen=True)
class Dated:
    """A date as it was said. Words that name no day, such as "next sprint", have no `day`."""

    words: str
    day: date | None = None
    at: time | None = None

    def passes(self, zone: str) -> datetime | None:
        return datetime.combine(self.day, self.at or time.max, ZoneInfo(zone)) if self.day else None


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a reader makes of some words."""

    kind: Kind
    act: Act = Act.ASSERT
    text: str
    excerpt: str
    owner: Person
    subject: str = ""
    verb: str = ""
    """Set where only a promise of this very verb is meant: "reviewed" does not keep "publish"."""
    stands_alone: bool = True
    """Whether a report that fits no promise is still work that was done."""
    about: str | None = None
    """The id of a claim of the fact that this one continues."""
    other: str | None = None
    """For a link, the newer of the two facts. `about` is the older."""
    facet: str = ""
    """Tells apart values on one subject that hold side by side, and so do not replace each other."""
    relation: tuple[str, str] | None = None
    """For a typed relation from the subject: its type and its object, such as `("serves", "trusted notes")`."""
    borrowed: tuple[str, ...] = ()
    """The episodes that its text takes words from, as "넵, 할게요" takes its task from the thread."""
    tasks: tuple[str, ...] = ()
    starts: date | None = None
    when: Dated | None = None
    """A commitment's target, a state's expected end, or the day that a report names."""
    condition: str = ""
    blockers: tuple[str, ...] = ()
    criterion: str = ""
    reason: str = ""
    counterpart: Person | None = None
    """The other side of a handover."""
    confidence: Literal["high", "medium", "low"] = "high"
    review: Remark | Reviewed | None = None


@dataclass(frozen=True, kw_only=True)
class Claim(Reading):
    """A reading with its provenance. Its content never changes; only its standing does."""

    id: str
    episode: str
    position: int
    reader: Reader
    speaker: Person
    place: str
    scope: str
    thread: str
    in_reply: bool
    source: str
    said_at: datetime
    recorded_at: datetime
    kept_at: datetime | None
    """None while it waits for review."""
    replaces: tuple[str, ...] = ()
    """The claims that it is an edit of. What was said about them now counts for this one."""
    withdrawn_at: datetime | None = None
    withdrawal: Withdrawal | None = None

    @classmethod
    def of(
        cls,
        reading: Reading,
        episode: Episode,
        position: int,
        reader: Reader,
        now: datetime,
        *,
        waits: bool = False,
    ) -> "Claim":
        # The id leaves out the revision, so that buttons and later claims survive an edit of the date.
        return cls(
            **{field.name: getattr(reading, field.name) for field in fields(Reading)},
            id=digest(episode.id, reader, reading.kind, reading.act, reading.subject, str(position)),
            episode=episode.id,
            position=position,
            reader=reader,
            speaker=episode.speaker,
            place=episode.place,
            scope=scope("task", reading.tasks[0]) if reading.tasks else episode.scope,
            thread=episode.thread,
            in_reply=episode.in_reply,
            source=episode.source,
            said_at=episode.said_at,
            recorded_at=now,
            kept_at=None if waits else now,
        )

    @property
    def order(self) -> tuple[datetime, str, int, str]:
        """The order in which things were said, with ties broken the same way everywhere."""
        return self.said_at, self.episode, self.position, self.id

    @property
    def waits(self) -> bool:
        return self.kept_at is None and self.withdrawal is None

    @property
    def withheld(self) -> bool:
        """Whether the words behind it have to stay out of evidence too."""
        return self.waits or self.withdrawal in ("undone", "rejected")

    @property
    def effective_at(self) -> datetime:
        """When it became true. A report supports the day that it names; a check, only its own moment."""
        if self.starts:
            return day_start(self.starts, self.owner.zone)
        named = self.when and self.when.passes(self.owner.zone)
        if named and (self.act is Act.REPORT or self.kind is Kind.EVENT):
            return min(named, self.said_at)
        return self.said_at

    def in_its_own_words(self) -> "Claim":
        when = self.when and replace(self.when, words=self.when.words if self.when.words in self.excerpt else "")
        return replace(self, text=self.excerpt, subject=self.excerpt, when=when, borrowed=())

    def known(self, at: datetime) -> bool:
        kept = self.kept_at is not None and self.kept_at <= at
        return kept and (self.withdrawn_at is None or at < self.withdrawn_at)
