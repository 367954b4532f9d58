"""The graph as the data that the page draws."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from bot.reply.catalogue import NAMES, Localizer, catalogue
from bot.transfer.viz.phases import endings_in, phases
from memory.domain.claims import Claim, Kind, Trait
from memory.domain.episodes import digest
from memory.domain.facts import Fact
from memory.domain.graph.entities import Entity
from memory.domain.graph.network import Link, Network, is_relation
from memory.domain.graph.page import SECTIONS, page_of

MOST_FACTS = 3000
"""The file holds every excerpt, and the page goes through all of it at each keystroke."""
EPOCH = date(1970, 1, 1)

type Json = dict[str, Any]


def picture(facts: Sequence[Fact], i18n: Localizer, limit: int = MOST_FACTS) -> Json:
    newest = sorted(facts, key=lambda fact: max(claim.order for claim in fact.claims), reverse=True)[:limit]
    drawing, endings, texts = _Drawing(Network(facts), i18n), endings_in(facts), catalogue(i18n.language)
    rows: list[Json] = []
    for fact in newest:
        changes: list[Json] = []
        for day, status, then in phases(fact, endings, i18n.reader, i18n.now):
            phase = drawing.phase(then, status)
            if not changes or changes[-1] | phase != changes[-1]:
                changes.append(phase | {"day": _number(day)})
        steps = [_step(claim, fact, i18n) for claim in fact.claims]
        rows.append({"id": fact.id, "kind": fact.kind, "text": fact.text, "phases": changes, "steps": steps})
    kinds = {fact.kind for fact in newest}
    return {
        "language": i18n.language,
        "today": _number(i18n.today),
        "about": i18n("viz.about", name=i18n.reader.name, day=i18n.day(i18n.now), zone=i18n.reader.zone),
        "notice": i18n("viz.cut", kept=limit, total=len(facts)) if len(facts) > limit else "",
        "texts": {key: text for key, text in texts.items() if key.startswith(("viz", "status.", "page."))},
        # A team that speaks both languages searches in both.
        "statusWords": {
            key.partition(".")[2]: " ".join(catalogue(language)[key] for language in NAMES)
            for key in texts
            if key.startswith(("status.", "viz_status."))
        },
        "sections": SECTIONS,
        "kinds": {kind: i18n(f"kind.{kind}") for kind in Kind if kind in kinds},
        "nodes": [drawing.node(entity) for entity in drawing.nodes],
        "edges": [drawing.edge(link, label) for link, label in drawing.edges],
        "facts": rows,
    }


class _Drawing:
    """Numbers the entities and the edges. Facts that make the same link share its edge."""

    def __init__(self, network: Network, i18n: Localizer) -> None:
        self._network, self._i18n = network, i18n
        self.nodes: dict[Entity, int] = {}
        self.edges: dict[tuple[Link, str], int] = {}

    def phase(self, fact: Fact, status: str) -> Json:
        """A handover, a wait or a newly named task changes a fact's edges and pages, so each phase lists its own."""
        same, promise = self._network.identities.of, fact.commitment
        links = self._network.links_of(fact)
        # A fact's place on a page depends on no other fact, so the page can put any day's together.
        alone = Network([fact])
        places = {self._index(same(one)): list(page_of(alone, one).sections) for one in alone.entities}
        for link in links:
            for end in (link.source, link.target):
                places.setdefault(self._index(end), [])
        drawn = dict.fromkeys((link, self._label(link, fact)) for link in links if link.source != link.target)
        blocked = status == "holds" and Trait.BLOCKED in fact.first.traits
        named = status in ("holds", "waiting", "requested") and any(link.type == "waits_on" for link in links)
        return {
            "status": status,
            "owner": "" if fact.first.unowned else fact.owner.name,
            "target": self._i18n.dated(promise.target, fact.owner) if promise else "",
            "waits": blocked or named or status == "waiting",
            "condition": promise.condition if promise and promise.is_open else "",
            "edges": [self.edges.setdefault(edge, len(self.edges)) for edge in drawn],
            "places": places,
        }

    def node(self, entity: Entity) -> Json:
        aliases = [name for name in self._network.identities.names(entity) if name != entity.name]
        return {"id": digest(*entity.atom), "label": entity.name, "type": entity.type, "aliases": aliases}

    def edge(self, link: Link, label: str) -> Json:
        ends = [self.nodes[link.source], self.nodes[link.target]]
        return {"ends": ends, "type": link.type, "label": label, "relation": is_relation(link)}

    def _index(self, entity: Entity) -> int:
        return self.nodes.setdefault(entity, len(self.nodes))

    def _label(self, link: Link, fact: Fact) -> str:
        """A note may name a relation in words of its own."""
        if fact.first.reader == "tracker" and not is_relation(link):  # a review that is asked for is not one given
            return self._i18n.act(fact.first)
        key = f"{'viz_link' if is_relation(link) else 'kind'}.{link.type}"
        return catalogue(self._i18n.language).get(key, link.type.replace("_", " "))


def _number(day: date) -> int:
    return (day - EPOCH).days


def _step(claim: Claim, fact: Fact, i18n: Localizer) -> Json:
    targets = fact.commitment.targets if fact.commitment else ()
    target = next((target for target in targets if target.set_by.id == claim.id), None)
    step: Json = {
        "day": _number(i18n.reader.local(claim.said_at).date()),
        "when": i18n.moment(claim.said_at),
        "act": i18n.act(claim),
        "observed": claim.reader == "tracker",
        "who": claim.speaker.name,
        "excerpt": claim.excerpt,
        "source": claim.source,
    }
    if target:
        key = "viz.first_target" if target is targets[0] else "viz.new_target"
        step["target"] = i18n(key, date=i18n.dated(target.when, fact.owner))
        step["due"] = target.when.day and _number(target.when.day)
    return step
