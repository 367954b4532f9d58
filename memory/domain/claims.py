"""A claim: one thing that an episode says."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import date, datetime, time
from enum import StrEnum
from typing import Literal, Self
from zoneinfo import ZoneInfo

from memory.domain.episodes import Episode, Person, digest, scope
from memory.domain.findings import Remark, Reviewed
from memory.domain.graph.entities import Entity
from memory.domain.tasks import find_tasks, split_ref
from memory.domain.words import coverage, keywords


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
    REPEAT = "repeat"
    MOVE = "move"
    # Links between two facts.
    MERGE = "merge"
    SUPERSEDE = "supersede"
    # Commitments only.
    REQUEST = "request"
    AMEND = "amend"
    """The work itself has changed, from now on. A correction holds from the start."""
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


class Trait(StrEnum):
    """What code has to know of a claim, so that it never looks for it in the words."""

    TENTATIVE = "tentative"
    # What a promise has to do with the tasks that it names. With neither, it only mentions them.
    MERGE_FINISHES = "merge_finishes"
    REVIEW = "review"
    """Also of a preference: it is about code review."""
    UNPLANNED = "unplanned"
    FOR_ANYONE = "for_anyone"
    """Of a goal: it asks for a volunteer."""
    # What the labels that it names mean on the tracker.
    URGENT = "urgent"
    CAN_WAIT = "can_wait"
    # States.
    AWAY = "away"
    HALF_DAY = "half_day"
    BLOCKED = "blocked"
    BACK = "back"
    UNBLOCKED = "unblocked"
    # How someone likes Daybook's replies.
    KOREAN = "korean"
    ENGLISH = "english"
    SHORT = "short"
    DETAILED = "detailed"
    BULLETS = "bullets"
    PROSE = "prose"


OUTCOMES = frozenset({Act.MERGED, Act.CLOSED, Act.ABANDONED, Act.REOPENED})
PROMISES = frozenset({Act.ASSERT, Act.REQUEST, Act.ACCEPT})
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
    earliest: date | None = None
    """Set for a range, which ends on `day`."""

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
    unowned: bool = False
    """It is nobody's in particular. `owner` is then only who said it."""
    traits: tuple[Trait, ...] = ()
    subject: str = ""
    linked: bool = False
    """The reader has said what it continues, if anything. Any other claim is matched by its words."""
    verb: str = ""
    """Set where only a promise of this very verb is meant: "reviewed" does not keep "publish"."""
    stands_alone: bool = True
    """Whether a report that fits no promise is still work that was done."""
    about: str | None = None
    """The id of a claim of the fact that this one continues."""
    choices: tuple[str, ...] = ()
    """The promises that fit it equally well."""
    other: str | None = None
    """For a link, the newer of the two facts, and `about` the older. For a drop, the claim that brought it about."""
    facet: str = ""
    """Tells apart values on one subject that hold side by side, and so do not replace each other."""
    relation: tuple[str, str] | None = None
    """For a typed relation from the subject: its type and its object, such as `("serves", "trusted notes")`."""
    entities: tuple[Entity, ...] = ()
    """What it names. For a relation, its two ends; for an observation, the issues that its pull request closes."""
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
    alternatives: str = ""
    counterpart: Person | None = None
    """The other side of a handover, or the owner of the colleague's fact that this one continues."""
    waits_on: Person | None = None
    lapses: date | None = None
    """The last day of a request or an offer that nobody answers."""
    confidence: Literal["high", "medium", "low"] = "high"
    review: Remark | Reviewed | None = None
    repository: str = ""
    """For a review's convention, the only one for which it holds."""

    @property
    def words(self) -> str:
        parts = self.text, self.subject, self.condition, self.criterion, self.reason, self.alternatives
        return " ".join((*parts, self.when.words if self.when else "", *(entity.name for entity in self.entities)))

    def reworded(self, change: Callable[[str], str]) -> Self:
        """With `change` applied to each field that holds people's words."""
        return replace(
            self,
            text=change(self.text),
            excerpt=change(self.excerpt),
            subject=change(self.subject),
            condition=change(self.condition),
            criterion=change(self.criterion),
            reason=change(self.reason),
            alternatives=change(self.alternatives),
            when=self.when and replace(self.when, words=change(self.when.words)),
            relation=self.relation and (self.relation[0], change(self.relation[1])),
            entities=tuple(replace(entity, name=change(entity.name)) for entity in self.entities),
        )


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
    reviewers: tuple[str, ...] = ()
    """Those who chose to review everything, and have yet to accept it."""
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
        others_review = bool(self.reviewers) and self.speaker.id not in self.reviewers
        return (self.waits and not others_review) or self.withdrawal in ("undone", "rejected")

    @property
    def is_hearsay(self) -> bool:
        return self.linked and self.speaker != self.owner

    @property
    def convention_for(self) -> str:
        """One that was stored without its repository has a pull request there as its source."""
        if self.repository or self.kind is not Kind.DECISION or self.reader != "person":
            return self.repository
        return next((split_ref(ref)[0] for ref in find_tasks(self.source)), "")

    @property
    def rewords(self) -> bool:
        return self.linked and self.act in (Act.CORRECT, Act.AMEND) and bool(self.text)

    @property
    def cause(self) -> str | None:
        """For a drop that only follows from another claim, that claim. A verdict on it is one on both."""
        return self.other if self.act is Act.DROP else None

    @property
    def effective_at(self) -> datetime:
        """When it became true. A report supports the day that it names; a check, only its own moment."""
        if self.starts:
            return day_start(self.starts, self.owner.zone)
        named = self.when and self.when.passes(self.owner.zone)
        if named and (self.act is Act.REPORT or self.kind is Kind.EVENT):
            return min(named, self.said_at)
        return self.said_at

    def in_its_own_words(self, message: str) -> "Claim":
        """Without any words that its own message does not hold."""
        own = self.reworded(lambda words: words if coverage(keywords(words), message) == 1 or words in message else "")
        named = tuple(entity for entity in own.entities if entity.name)
        return replace(
            own,
            text=own.text or (self.text and self.excerpt),
            condition=own.condition or (self.condition and self.excerpt),
            entities=named,
            relation=own.relation if named == own.entities else None,
            borrowed=(),
        )

    def known(self, at: datetime) -> bool:
        kept = self.kept_at is not None and self.kept_at <= at
        return kept and (self.withdrawn_at is None or at < self.withdrawn_at)
