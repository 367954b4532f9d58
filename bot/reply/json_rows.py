"""Facts and hits as the JSON that programs read."""

from datetime import date, datetime
from typing import Any

from memory.domain.facts import Fact
from memory.recall.evidence import Evidence, MessageEvidence, sources_of, words_of


def fact_row(fact: Fact) -> dict[str, Any]:
    def iso(when: date | None) -> str | None:
        return (fact.owner.local(when) if isinstance(when, datetime) else when).isoformat() if when else None

    commitment = fact.commitment
    return {
        "id": fact.id,
        "kind": fact.kind.value,
        "text": fact.text,
        "excerpt": fact.stated.excerpt,
        "owner": None if fact.first.unowned else fact.owner.id,
        "said_by": fact.first.speaker.id,
        "scope": fact.first.scope,
        "sources": list(fact.sources),
        "valid_from": iso(fact.valid_from),
        "valid_to": iso(fact.valid_to),
        "recorded_at": iso(fact.first.kept_at),
        "retired_at": iso(fact.retired_at),
        "status": fact.status and fact.status.value,
        "target_date": fact.target and iso(fact.target.day),
        "earliest_date": fact.target and iso(fact.target.earliest),
        "first_target_date": commitment and iso(commitment.first_target.day),
        "tentative": fact.tentative,
        "reason": fact.reason or None,
        "condition": (commitment and commitment.condition) or None,
        "expected_end": iso(fact.expected_end),
    }


def hit_row(item: Evidence) -> dict[str, Any]:
    outdated = item.outdated if isinstance(item, MessageEvidence) else ()
    talk = [
        {
            "by": e.speaker.name,
            "at": e.speaker.local(e.said_at).isoformat(),
            "text": e.text,
            "source": e.source,
            "outdated": e.id in outdated,
        }
        for e in (item.stretch if isinstance(item, MessageEvidence) else ())
    ]
    return {"text": words_of(item), "sources": list(sources_of(item))} | ({"conversation": talk} if talk else {})
