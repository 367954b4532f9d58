"""Facts as the data that the page draws. Every status is decided here; the page only looks it up by day."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from bot.reply.catalogue import Localizer, catalogue
from memory.domain.claims import Claim, Kind, day_end
from memory.domain.entities import Entity
from memory.domain.episodes import digest
from memory.domain.facts import Fact
from memory.domain.fold import commitment_at
from memory.domain.network import Network
from memory.domain.words import shorten

MOST_FACTS = 3000
"""Beyond this the layout takes too long to settle, and nobody can read it."""
EPOCH = date(1970, 1, 1)

type Json = dict[str, Any]


def picture(facts: Sequence[Fact], i18n: Localizer, limit: int = MOST_FACTS) -> Json:
    newest = sorted(facts, key=lambda fact: max(claim.order for claim in fact.claims), reverse=True)[:limit]
    network, nodes = Network(facts), dict[str, Entity]()
    edges: list[Json] = []
    rows: list[Json] = []
    texts = catalogue(i18n.language)
    for fact in newest:
        own: dict[tuple[str, str, str], int] = {}
        phases: list[Json] = []
        for day, status, then in _phases(fact, i18n):
            # A handover or a newly named task changes a promise's edges, so each phase lists its own.
            drawn = []
            for link in network.links_of(then):
                key = (digest(*link.source.atom), link.type, digest(*link.target.atom))
                if key not in own:
                    own[key] = len(edges)
                    nodes.setdefault(key[0], link.source)
                    nodes.setdefault(key[2], link.target)
                    names = (texts.get(f"{section}.{link.type}") for section in ("kind", "act", "viz_link"))
                    label = next(filter(None, names), link.type)
                    edges.append({"source": key[0], "target": key[2], "label": label, "fact": len(rows)})
                drawn.append(own[key])
            target = i18n.dated(then.commitment.target, then.owner) if then.commitment else ""
            phase = {
                "status": status,
                "owner": "" if fact.first.unowned else then.owner.name,
                "target": target,
                "edges": drawn,
            }
            if not phases or phases[-1] | phase != phases[-1]:
                phases.append(phase | {"day": _number(day)})
        steps = [_step(claim, fact, i18n) for claim in fact.claims]
        rows.append({"kind": fact.kind, "text": fact.text, "phases": phases, "steps": steps})
    kinds = {fact.kind for fact in newest}
    return {
        "language": i18n.language,
        "today": _number(i18n.today),
        "about": i18n("viz.about", name=i18n.reader.name, day=i18n.day(i18n.now), zone=i18n.reader.zone),
        "notice": i18n("viz.cut", kept=limit, total=len(facts)) if len(facts) > limit else "",
        "texts": {key: text for key, text in texts.items() if key.startswith(("viz.", "viz_status.", "status."))},
        "kinds": {kind: i18n(f"kind.{kind}") for kind in Kind if kind in kinds},
        "nodes": [
            {
                "id": key,
                "label": shorten(node.name, 80),
                "type": node.type if node.type in ("person", "task") else "subject",
            }
            for key, node in nodes.items()
        ],
        "edges": edges,
        "facts": rows,
    }


def _number(day: date) -> int:
    return (day - EPOCH).days


def _phases(fact: Fact, i18n: Localizer) -> Iterator[tuple[date, str, Fact]]:
    """The fact at the end of each of the reader's days on which it may have changed."""
    start = min(fact.valid_from, fact.first.said_at)
    targets = [claim.when.passes(fact.owner.zone) for claim in fact.claims if claim.when]
    moments = [
        *(start, fact.valid_from, fact.valid_to),
        *(claim.effective_at for claim in fact.claims),
        *(target + timedelta(microseconds=1) for target in targets if target and target < i18n.now),
    ]
    days = {i18n.reader.local(moment).date() for moment in moments if moment and start <= moment <= i18n.now}
    for day in sorted(days):
        at = min(day_end(day, i18n.reader.zone), i18n.now)
        if fact.commitment:
            promise = commitment_at(fact.claims, at)
            yield day, promise.status(at), replace(fact, commitment=promise)
        elif not fact.holds(at):
            yield day, "ended" if fact.valid_to and fact.valid_to <= at else "announced", fact
        else:
            lapsed = fact.expected_end and fact.expected_end < fact.owner.local(at).date()
            yield day, "lapsed" if lapsed else "holds", fact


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
