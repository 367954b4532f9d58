"""Journal records as Graphiti's nodes and edges."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from graphiti_core.edges import EntityEdge, EpisodicEdge
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode

from memory.domain.claims import Claim, Kind
from memory.domain.episodes import Episode, Person, Role, digest
from memory.domain.tasks import find_tasks, split_ref
from memory.domain.words import HANGUL, keywords, without_sentences
from memory.graph.terms import terms

SAID = "said"
"""The kind of the edge that holds a message's own words, so that what extraction missed is still found."""
_TYPES = {Role.STATEMENT: EpisodeType.message, Role.REQUEST: EpisodeType.message, Role.NOTE: EpisodeType.text}


def node_id(label: str, key: str) -> str:
    return digest(label, key)


@dataclass
class Records:
    episodes: list[EpisodicNode] = field(default_factory=list)
    entities: dict[str, EntityNode] = field(default_factory=dict)
    edges: list[EntityEdge] = field(default_factory=list)
    mentions: list[EpisodicEdge] = field(default_factory=list)

    def add(self, episode: Episode, claims: Sequence[Claim], recorded_at: datetime, change: int) -> None:
        text = without_sentences(episode.text, (claim.excerpt for claim in claims if claim.withheld))
        if episode.transient or episode.role in (Role.RUN, Role.NOTE, Role.REMINDER, Role.PROPOSAL):
            text = "\n".join(claim.excerpt for claim in claims if claim.kept_at and not claim.withdrawal)
        mentioned: dict[str, None] = {}
        thread = f"thread {episode.thread}"

        def entity(label: str, key: str, name: str = "") -> str:
            uuid = node_id(label, key)
            if uuid not in self.entities:
                self.entities[uuid] = EntityNode(
                    uuid=uuid, name=name or key, labels=[label], group_id=episode.scope, created_at=recorded_at
                )
            if label != "Conversation":
                mentioned[uuid] = None
            return uuid

        def person(who: Person) -> str:
            return entity("Person", who.id, who.name)

        def task(ref: str) -> str:
            entity("Repository", split_ref(ref)[0])
            return entity("Task", ref)

        def edge(uuid: str, who: Person, target: str, words: str, claim: Claim | None) -> EntityEdge:
            start = claim.effective_at if claim else episode.said_at
            recorded = claim.kept_at or recorded_at if claim else recorded_at
            return EntityEdge(
                uuid=uuid,
                name=(f"{claim.kind}_{claim.act}" if claim else SAID).upper(),
                source_node_uuid=person(who),
                target_node_uuid=target,
                # The date and the name are part of what is embedded: questions ask by both.
                fact=f"{who.local(episode.said_at):%Y-%m-%d} {who.name}: {words}",
                group_id=claim.scope if claim else episode.scope,
                episodes=[episode.id],
                created_at=recorded,
                valid_at=start,
                reference_time=episode.said_at,
                attributes={
                    "episode": episode.id,
                    "place": episode.place,
                    "kind": claim.kind.value if claim else SAID,
                    "owner": who.id,
                    "terms": " ".join(terms(f"{who.name} {words}")),
                    "change": change,
                    # Not a batch number of 0: after a restart, FalkorDB's range index loses an edge that is set to it.
                    "vector": "due",
                    "name_of_owner": who.name,
                    "thread": thread,
                    "stream": "" if claim else thread if episode.in_reply else episode.place,
                    "asks": "?" in words,
                    "korean": bool(HANGUL.search(words)),
                    "since": min(start, episode.said_at).timestamp(),
                    "known": recorded.timestamp(),
                },
            )

        edges = []
        if episode.role is Role.STATEMENT and text:
            named = [task(ref) for ref in find_tasks(text, episode.repository)]
            target = (
                named[0] if named else entity("Conversation", episode.thread if episode.in_reply else episode.place)
            )
            edges.append(edge(episode.id, episode.speaker, target, text, None))
        for claim in claims:
            if claim.kept_at and not claim.withdrawal and claim.text:
                subject = " ".join(sorted(keywords(claim.subject))) or claim.id
                label = "Project" if claim.kind in (Kind.COMMITMENT, Kind.GOAL) else "Concept"
                named = [task(ref) for ref in claim.tasks] or [
                    entity(label, f"{claim.place} {subject}", claim.subject or claim.text)
                ]
                words = claim.text if claim.excerpt in claim.text else f"{claim.text} ({claim.excerpt})"
                edges.append(edge(claim.id, claim.owner, named[0], words, claim))
                if claim.relation:
                    name, other = claim.relation
                    edges[-1].name, edges[-1].source_node_uuid = name.upper(), named[0]
                    edges[-1].target_node_uuid = entity(
                        "Concept", f"{claim.place} {' '.join(sorted(keywords(other)))}", other
                    )
        self.edges += edges
        self.episodes.append(
            EpisodicNode(
                uuid=episode.id,
                name=episode.role.value,
                group_id=episode.scope,
                source=_TYPES.get(episode.role, EpisodeType.json),
                source_description=episode.source,
                content=text,
                valid_at=episode.said_at,
                created_at=recorded_at,
                entity_edges=[edge.uuid for edge in edges],
            )
        )
        self.mentions += [
            EpisodicEdge(
                uuid=digest(episode.id, uuid),
                source_node_uuid=episode.id,
                target_node_uuid=uuid,
                group_id=episode.scope,
                created_at=recorded_at,
            )
            for uuid in mentioned
        ]
