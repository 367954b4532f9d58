"""What each skill asks of the search."""

from dataclasses import dataclass
from datetime import datetime

from memory.domain.claims import Kind


@dataclass(frozen=True)
class Weights:
    """How much each stage of the ranking counts."""

    keywords: float = 0.5
    vectors: float = 0.5
    neighbours: float = 1
    distance: float = 0.1
    speaker: float = 0
    """For a question: what a person whom it names has said."""
    time: float = 0
    """For a question: what was said at the time that it names."""
    contrast: bool = False
    """Whether vectors count by what sets them apart, and not by their plain cosines."""
    fusion: float = 0.05
    """A row's place in Graphiti's fused order. Scores say more than places, so it only settles close calls."""


FOR_A_TOPIC = Weights(contrast=True)
FOR_A_QUESTION = Weights(speaker=3, time=2, contrast=True)


@dataclass(frozen=True)
class Recipe:
    name: str
    limit: int
    tokens: int
    """How much of a prompt its evidence may take."""
    kinds: frozenset[str] | None = None
    weights: Weights = FOR_A_TOPIC
    hops: int = 1
    """How far it walks from the entities that the query names. With 0, it does not look for any."""
    stretches: bool = False
    """Whether a message comes with the talk round it."""
    paths: float = 0.4
    """How much of the limit goes to what the walk finds."""


@dataclass(frozen=True, kw_only=True)
class Query:
    text: str
    zone: str = "UTC"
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

ANSWER = Recipe("answer", limit=30, tokens=4000, weights=FOR_A_QUESTION, hops=3, paths=0.9, stretches=True)
FACTS = Recipe("facts", limit=8, tokens=ANSWER.tokens, kinds=_TALK - {"said"}, weights=FOR_A_QUESTION, paths=0)
"""Talk far outnumbers facts and would crowd them out, so an answer searches them apart as well."""
CONTEXT = Recipe("context", limit=50, tokens=2000, weights=FOR_A_QUESTION, hops=2)
PLAN = Recipe("plan", limit=16, tokens=4000, kinds=_TALK, hops=2)
REMARKS = Recipe("remarks", limit=3, tokens=PLAN.tokens, kinds=frozenset({"said"}), paths=0)
LOG = Recipe("log", limit=8, tokens=6000, kinds=_TALK)
REVIEW = Recipe("review", limit=16, tokens=3000, kinds=_TALK, hops=2)
LEARN = Recipe("learn", limit=12, tokens=600, kinds=frozenset(Kind) - {Kind.FINDING})
