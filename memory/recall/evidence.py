"""Evidence: what a reply may rest on, re-read from the journal through the gate."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from memory.domain.audience import Viewer
from memory.domain.claims import Act, Claim, Kind
from memory.domain.episodes import Episode, Role
from memory.domain.facts import Fact
from memory.domain.fold import fold
from memory.domain.tasks import Task
from memory.domain.words import fold_case, keywords, without_sentences
from memory.journal.gate import Gate
from memory.journal.related_claims import with_related_claims


@dataclass(frozen=True)
class MessageEvidence:
    """A message's own words, less those that are withheld or that a fact already stands for."""

    episode: Episode
    text: str
    sources: tuple[str, ...]
    stretch: tuple[Episode, ...] = ()
    """The talk round it, in order, with itself."""
    outdated: frozenset[str] = frozenset()
    """The messages in that talk that say something which has changed since."""

    @property
    def id(self) -> str:
        return self.episode.id


Evidence = Fact | MessageEvidence | Task


def identity(evidence: Evidence) -> str:
    return evidence.ref if isinstance(evidence, Task) else evidence.id


def sources_of(evidence: Evidence) -> tuple[str, ...]:
    return (evidence.url,) if isinstance(evidence, Task) else evidence.sources


def episodes_behind(evidence: Iterable[Evidence]) -> tuple[str, ...]:
    items = list(evidence)
    claimed = (claim.episode for item in items if isinstance(item, Fact) for claim in item.claims)
    said = (e.id for item in items if isinstance(item, MessageEvidence) for e in (item.episode, *item.stretch))
    return (*claimed, *said)


def words_of(evidence: Evidence) -> str:
    match evidence:
        case Task():
            return f"{evidence.ref} {evidence.title}"
        case MessageEvidence():
            return f"{evidence.episode.speaker.name}: {evidence.text}"
        case Fact():
            said = (words for claim in evidence.claims for words in (claim.text, claim.excerpt) if words)
            return f"{evidence.owner.name}: {' / '.join(dict.fromkeys(said))}"


def shown_words(episode: Episode, claims: Iterable[Claim], viewer: Viewer) -> str:
    """Search is no way round review: the words behind a hidden claim are hidden too."""
    return without_sentences(episode.text, (c.excerpt for c in claims if c.episode == episode.id and viewer.hides(c)))


async def readable(gate: Gate, episodes: Sequence[Episode]) -> list[Episode]:
    """These episodes without their withheld words."""
    claims = await gate.claims(episodes=[episode.id for episode in episodes])
    shown = (replace(episode, text=shown_words(episode, claims, gate.viewer)) for episode in episodes)
    return [episode for episode in shown if episode.text]


async def resolve(gate: Gate, ids: Sequence[str], true_at: datetime, known_at: datetime) -> dict[str, list[Evidence]]:
    """For each id of a claim, an episode or a task, the evidence that it stands for at these times."""
    episodes = await gate.episodes(ids=ids, roles=[Role.STATEMENT], until=min(true_at, known_at))
    said = {episode.id for episode in episodes}
    claims = [*await gate.claims(ids=set(ids) - said), *await gate.claims(episodes=said)]
    observed = {claim.id: claim.tasks[0] for claim in claims if claim.reader == "tracker"}
    tasks = {
        task.ref: task for task in await gate.tasks(refs=[*(key for key in ids if "#" in key), *observed.values()])
    }
    usable = [claim for claim in await with_related_claims(gate, claims) if not gate.viewer.hides(claim)]
    facts = [
        fact for fact in fold(usable, true_at, known_at).facts if min(fact.valid_from, fact.first.said_at) <= true_at
    ]
    fact_of = {
        claim.id: fact for fact in facts for claim in fact.claims if claim.id not in observed or claim is fact.first
    }

    replaced = defaultdict[str | None, list[Evidence]](list)
    for older in facts:
        if older.kind is Kind.DECISION and older.valid_to and older.valid_from < older.valid_to <= true_at:
            replaced[older.succeeded_by].append(older)

    found: defaultdict[str, list[Evidence]] = defaultdict(list, {ref: [task] for ref, task in tasks.items()})
    for claim in claims:
        task = tasks.get(observed.get(claim.id, ""))
        if task and task.updated_at <= min(true_at, known_at):
            found[claim.id] = [task]
        elif fact := fact_of.get(claim.id):
            found[claim.id] = _with_successor(fact, fact_of, true_at)
            found[claim.id] += [older for own in fact.claims for older in replaced.get(own.id, ())]
            found[claim.episode] += found[claim.id]
    for episode in episodes:
        text = shown_words(episode, claims, gate.viewer)
        stated = [claim.excerpt for claim in claims if claim.episode == episode.id and claim.id in fact_of]
        for excerpt in stated:
            text = re.sub(r"…(?:[\s.,;]*…)+", "…", text.replace(excerpt, "…"))
        if len(keywords(text)) > (1 if stated else 0):
            found[episode.id].append(MessageEvidence(episode, text, (episode.source,) if episode.source else ()))
    return found


def is_outdated(episode_id: str, evidence: Iterable[Evidence]) -> bool:
    def changed(fact: Fact) -> bool:
        news = [claim for claim in fact.claims if claim.act is not Act.REPEAT]
        return news[-1].episode != episode_id or bool(fact.valid_to and news[-1].act is not Act.DROP)

    facts = (item for item in evidence if isinstance(item, Fact))
    return any(changed(f) for f in facts if any(c.episode == episode_id and c.act is not Act.REPEAT for c in f.claims))


def distinct(evidence: Iterable[Evidence], without: Collection[str] = ()) -> list[Evidence]:
    """Each once, in order. Identical messages collapse into one, with all their sources."""
    kept: dict[str, Evidence] = {}
    for item in evidence:
        if identity(item) not in without:
            key = fold_case(" ".join(item.text.split())) if isinstance(item, MessageEvidence) else identity(item)
            first = kept.setdefault(key, item)
            if first is not item and isinstance(first, MessageEvidence):
                kept[key] = replace(first, sources=tuple(dict.fromkeys(first.sources + sources_of(item))))
    return list(kept.values())


def _with_successor(fact: Fact, fact_of: dict[str, Fact], at: datetime) -> list[Evidence]:
    """A replaced fact never comes alone: what holds in its place goes before it."""
    if fact.valid_to is None or at < fact.valid_to:
        return [fact.as_current()]
    latest = fact
    while latest.valid_to and latest.valid_to <= at and latest.succeeded_by in fact_of:
        latest = fact_of[latest.succeeded_by]
    return [fact] if latest is fact else [*_with_successor(latest, fact_of, at), fact]
