"""What each skill asks of the search."""

from dataclasses import dataclass
from datetime import datetime

from memory.domain.claims import Kind


@dataclass(frozen=True)
class Recipe:
    name: str
    limit: int
    tokens: int
    """How much of a prompt its evidence may take."""
    kinds: frozenset[str] | None = None


@dataclass(frozen=True, kw_only=True)
class Query:
    text: str
    people: tuple[str, ...] = ()
    """What lies near these people in the graph ranks higher."""
    tasks: tuple[str, ...] = ()
    """Whatever mentions these tasks is a candidate, and what lies near them ranks higher."""
    repositories: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    true_at: datetime | None = None
    known_at: datetime | None = None


_TALK = frozenset({"said", *Kind} - {Kind.EVENT, Kind.PROFILE, Kind.FINDING})

ANSWER = Recipe("answer", limit=16, tokens=4000)
CONTEXT = Recipe("context", limit=50, tokens=2000)
PLAN = Recipe("plan", limit=8, tokens=4000, kinds=_TALK)
LOG = Recipe("log", limit=8, tokens=6000, kinds=_TALK)
REVIEW = Recipe("review", limit=16, tokens=3000, kinds=_TALK)
LEARN = Recipe("learn", limit=6, tokens=600, kinds=_TALK - {"said"} | {Kind.PROFILE})
