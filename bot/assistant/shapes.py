"""What the published tools take and return. Programs depend on these names: add to them, and rename nothing."""

import re
import unicodedata
from datetime import UTC, date, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, StrictBool

from memory.domain.claims import Kind
from memory.domain.commitments import Status

# Nearer the calendar's ends, a change of zone overflows.
EARLIEST, LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)


def _written_out(value: object) -> object:
    """Pydantic would take a number too, and guess whether it counts seconds or milliseconds."""
    if not (isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d[Tt]", value)):
        raise ValueError("write a time with its offset, as 2026-03-02T10:00:00+09:00")
    return value


def _number(value: object) -> object:
    """As JSON Schema has it: 10.0 is an integer, and "10" and true are not."""
    if isinstance(value, str | bool):
        raise ValueError("it must be a number")
    return value


_WHOLE = BeforeValidator(_number)
UtcDateTime = Annotated[
    AwareDatetime, BeforeValidator(_written_out), AfterValidator(lambda at: min(max(at, EARLIEST), LATEST))
]
_TIDY = AfterValidator(lambda text: unicodedata.normalize("NFC", text).replace("\0", "\ufffd"))
Words = Annotated[str, Field(max_length=2000, pattern=r"[^ \t\r\n]"), _TIDY]
Day = Annotated[date, AfterValidator(lambda day: min(max(day, date(1970, 1, 2)), LATEST.date()))]
Phrase = Annotated[str, Field(max_length=200), _TIDY]
# A finding is what Daybook's own review of a pull request found, so nobody adds one.
OwnKind = Literal[
    "commitment", "state", "event", "decision", "goal", "idea", "question", "preference", "profile", "concept"
]


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Result(BaseModel):
    """Open to further fields, so that a client's generated checks outlive an upgrade."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class NewEpisode(Shape):
    text: Words
    """One statement, in the person's own language."""
    kind: OwnKind = "event"
    said_at: UtcDateTime | None = None
    """When it was said. By default now, and never later than now."""
    when: Phrase = ""
    """Its target, end or day, in words that are read from `said_at`: "next Friday", "금요일까지", "2026-03-06"."""
    key: Phrase = ""
    """A second call with the same key adds nothing."""


class AsOf(Shape):
    true_at: UtcDateTime | None = None
    """What was true at this time. By default now."""
    known_at: UtcDateTime | None = None
    """What Daybook knew at this time. By default now."""


class Paged(AsOf):
    limit: Annotated[int, Field(ge=1, le=200), _WHOLE] = 50
    offset: Annotated[int, Field(ge=0, le=1_000_000_000), _WHOLE] = 0


class SearchQuery(AsOf):
    query: Words
    limit: Annotated[int, Field(ge=1, le=50), _WHOLE] = 10


class FactsQuery(Paged):
    kind: Kind | None = None
    history: StrictBool = False
    """Add the facts that no longer hold."""


class CommitmentsQuery(Paged):
    status: Status | None = None
    owner: Phrase = ""
    """A user id, or "me". By default everyone."""
    open: StrictBool = False
    """Only those that are still to be done."""


class ContextQuery(AsOf):
    topic: Phrase = ""
    max_tokens: Annotated[int, Field(ge=100, le=50_000), _WHOLE] = 2000


class Unwanted(Shape):
    id: Phrase
    """The id of a fact, a hit or an added episode."""


class Added(Result):
    id: str | None
    status: Literal["waiting", "duplicate", "declined"]
    """`waiting` for review; a `duplicate` of an earlier key; or `declined`, as the person opted out or paused."""
    masked: bool
    """A secret was taken out of the text."""


class FactRow(Result):
    id: str
    kind: Kind
    text: str
    excerpt: str
    owner: str | None
    """Null for what is nobody's in particular, such as an outage or a launch date."""
    said_by: str
    scope: str
    sources: list[str]
    # Already ISO 8601, in the owner's zone.
    valid_from: str
    valid_to: str | None
    recorded_at: str | None
    retired_at: str | None
    status: Status | None
    target_date: date | None
    earliest_date: date | None
    """Set where the target is a range, which ends on `target_date`."""
    first_target_date: date | None
    tentative: bool
    reason: str | None
    condition: str | None
    expected_end: date | None


class Facts(Result):
    facts: list[FactRow]
    """Newest first."""
    total: int
    """On all pages."""


class Line(Result):
    by: str
    at: str
    text: str
    source: str
    outdated: bool
    """Something that it says has changed since."""


class Hit(Result):
    id: str
    text: str
    sources: list[str]
    fact: FactRow | None
    """Null for a message or a GitHub item. A fact with a `valid_to` no longer holds."""
    conversation: list[Line] = Field(default=[])
    """For the best messages: the talk round each, in order."""


class Hits(Result):
    hits: list[Hit]
    """Best first."""
    complete: bool
    """False if the graph was down or far behind: then no hits does not mean that nothing is known."""


class Context(Result):
    text: str


class Text(Result):
    text: str
    """Markdown, in the person's language."""


class Forgotten(Result):
    forgotten: bool
    """False if nothing of the person's own has this id."""
    complete: bool
    """False if the graph was down. It erases its copies when it is back."""


class Problem(Result):
    detail: str
