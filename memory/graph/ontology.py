"""Journal records as Graphiti's nodes and edges.

A node is one name for one thing in one place, and is never merged with another. So it goes with the last claim that
uses it, and a private name stays in its place.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from graphiti_core.edges import EntityEdge, EpisodicEdge
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode

from memory.domain.claims import Claim
from memory.domain.episodes import Episode, Person, Role, digest
from memory.domain.graph.entities import Entity, parts_of, plain
from memory.domain.graph.network import SUBJECT, Link, claim_links, is_relation, task_entity
from memory.domain.tasks import find_tasks
from memory.domain.words import HANGUL, without_sentences
from memory.graph.terms import terms

SAID = "said"
"""The kind of the edge that holds a message's own words, so that what extraction missed is still found."""
_TYPES = {Role.STATEMENT: EpisodeType.message, Role.REQUEST: EpisodeType.message, Role.NOTE: EpisodeType.text}


def node_id(label: str, key: str) -> str:
    return digest(label, key)


def undated(fact: str) -> str:
    """What is embedded of an edge: who said what. Its date would blur the meaning, and ranking knows it anyway."""
    return fact.partition(" ")[2]


def name_terms(name: str) -> list[str]:
    return _coded([*terms(name), plain(name)])


def text_terms(text: str) -> list[str]:
    """Each that a name in the text may be indexed by."""
    parts = parts_of(text)
    return _coded([plain(text[:200]), *terms(text), *parts, *(part[0] for part in parts if HANGUL.match(part))])


def _coded(words: list[str]) -> list[str]:
    """In hexadecimal, since the full-text index would drop or stem some of them."""
    return [f"t{word[:60].encode().hex()}" for word in dict.fromkeys(words) if word]


@dataclass
class Records:
    episodes: list[EpisodicNode] = field(default_factory=list)
    entities: dict[str, EntityNode] = field(default_factory=dict)
    edges: list[EntityEdge] = field(default_factory=list)
    mentions: list[EpisodicEdge] = field(default_factory=list)

    def add(self, episode: Episode, claims: Sequence[Claim], recorded_at: datetime, change: int) -> None:
        text = without_sentences(episode.text, (claim.excerpt for claim in claims if claim.withheld))
        if episode.transient or episode.role in (Role.RUN, Role.NOTE, Role.REMINDER, Role.PROPOSAL, Role.DRAFT):
            text = "\n".join(claim.excerpt for claim in claims if claim.kept_at and not claim.withdrawal)
        own = _OfOneEpisode(self, episode, recorded_at, change)
        if episode.role is Role.STATEMENT and text:
            own.add_words(f"{episode.title}\n{text}" if episode.title else text)
        for claim in claims:
            if claim.kept_at and not claim.withdrawal and claim.text:
                own.add_claim(claim)
        self.edges += own.edges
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
                entity_edges=[edge.uuid for edge in own.edges],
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
            for uuid in own.mentioned
        ]


class _OfOneEpisode:
    def __init__(self, records: Records, episode: Episode, recorded_at: datetime, change: int) -> None:
        self._nodes, self._episode, self._recorded_at, self._change = records.entities, episode, recorded_at, change
        self.edges: list[EntityEdge] = []
        self.mentioned: dict[str, None] = {}

    def add_words(self, text: str) -> None:
        episode = self._episode
        named = [self._entity(task_entity(ref)) for ref in find_tasks(text, episode.repository)]
        talk = episode.thread if episode.in_reply else episode.place
        target = named[0] if named else self._node(node_id("Conversation", talk), "Conversation", talk, {})
        edge = self._edge(episode.id, SAID, self._person(episode.speaker), target, None)
        self._searchable(edge, episode.speaker, text, None)

    def add_claim(self, claim: Claim) -> None:
        """Its first link is its own edge, and carries its words."""
        for entity in claim.entities:
            self._entity(entity)
        edges = [self._link(claim, link, number) for number, link in enumerate(claim_links(claim))]
        words = claim.text if claim.excerpt in claim.text else f"{claim.text} ({claim.excerpt})"
        self._searchable(edges[0], claim.owner, words, claim)

    def _link(self, claim: Claim, link: Link, number: int) -> EntityEdge:
        owner = Entity.person(claim.owner, claim.place)
        source, target = (
            self._person(claim.owner) if end == owner else self._entity(end) for end in (link.source, link.target)
        )
        name = link.type if is_relation(link) else f"{claim.kind}_{claim.act}"
        edge = self._edge(digest(claim.id, str(number)) if number else claim.id, name, source, target, claim)
        edge.fact = f"{link.source.name} {link.type} {link.target.name}"
        edge.attributes |= {"claim": claim.id, "link": link.type, "relation": is_relation(link)}
        return edge

    def _edge(self, uuid: str, name: str, source: str, target: str, claim: Claim | None) -> EntityEdge:
        episode = self._episode
        start = claim.effective_at if claim else episode.said_at
        recorded = claim.kept_at or self._recorded_at if claim else self._recorded_at
        self.edges.append(
            EntityEdge(
                uuid=uuid,
                name=name.upper(),
                source_node_uuid=source,
                target_node_uuid=target,
                fact="",
                group_id=claim.scope if claim else episode.scope,
                episodes=[episode.id],
                created_at=recorded,
                valid_at=start,
                reference_time=episode.said_at,
                attributes={
                    "episode": episode.id,
                    "place": episode.place,
                    "kind": claim.kind.value if claim else SAID,
                    "owner": (claim.owner if claim else episode.speaker).id,
                    "since": min(start, episode.said_at).timestamp(),
                    "known": recorded.timestamp(),
                },
            )
        )
        return self.edges[-1]

    def _searchable(self, edge: EntityEdge, who: Person, words: str, claim: Claim | None) -> None:
        episode, thread = self._episode, f"thread {self._episode.thread}"
        edge.fact = f"{who.local(episode.said_at):%Y-%m-%d} {who.name}: {words}"
        edge.attributes |= {
            "terms": " ".join(terms(f"{who.name} {words}")),
            "change": self._change,
            # Not a batch number of 0: after a restart, FalkorDB's range index loses an edge that is set to it.
            "vector": "due",
            "name_of_owner": who.name,
            "thread": thread,
            "stream": "" if claim else thread if episode.in_reply else episode.place,
            "asks": "?" in words,
            "korean": bool(HANGUL.search(words)),
        }

    def _person(self, who: Person) -> str:
        entity = Entity.person(who, self._episode.place)
        return self._entity(entity, node_id("Person", who.id) if entity.has_an_id else "")

    def _entity(self, entity: Entity, shared: str = "") -> str:
        """`shared` is the uuid of a node that all places have in common, and that so holds nobody's words."""
        if entity.has_an_id and entity.name == entity.key:
            shared = shared or node_id(entity.type.title(), entity.key)
        place = "" if shared else self._episode.place
        uuid = shared or digest(place, entity.key, entity.type, entity.name, str(entity.apart))
        self.mentioned[uuid] = None
        if uuid in self._nodes:
            return uuid
        searchable = entity.type != SUBJECT and not (shared and entity.type == "task")
        attributes = {
            "key": entity.key,
            "plain": plain(entity.name),
            "type": entity.type,
            "apart": entity.apart,
            "place": place,
            "first": self._episode.said_at.timestamp(),
            "terms": " ".join(name_terms(entity.name)) if searchable else "",
        }
        return self._node(uuid, entity.type.title(), entity.name, attributes)

    def _node(self, uuid: str, label: str, name: str, attributes: dict[str, object]) -> str:
        if uuid not in self._nodes:
            self._nodes[uuid] = EntityNode(
                uuid=uuid,
                name=name,
                labels=[label],
                group_id=self._episode.scope,
                created_at=self._recorded_at,
                attributes=attributes,
            )
        return uuid
