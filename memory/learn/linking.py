"""What a claim does to the fact that the reader points it to. It goes by kinds, acts and people, never by words."""

from dataclasses import replace

from memory.domain.claims import Act, Kind, Reading
from memory.domain.episodes import Person
from memory.domain.facts import Fact
from memory.learn.second_hand import is_observation

_OF_ANY_KIND = frozenset({Act.ASSERT, Act.REPEAT, Act.CORRECT, Act.MOVE, Act.DROP})
_OUTSIDE_A_PROMISE = {Act.UNBLOCK: Act.DROP, Act.AMEND: Act.ASSERT}
_PLANS = frozenset({Act.ASSERT, Act.REQUEST, Act.OFFER, Act.ACCEPT, Act.MOVE, Act.BLOCK})


def standing_alone(reading: Reading, speaker: Person) -> Reading:
    """A claim that continues nothing, with a kind and an act that go together."""
    if reading.kind is not Kind.COMMITMENT:
        act = _OUTSIDE_A_PROMISE.get(reading.act, reading.act)
        return replace(reading, act=act if act in _OF_ANY_KIND else Act.ASSERT)
    if reading.act is Act.OFFER and reading.counterpart:
        reading = replace(reading, act=Act.REQUEST, owner=reading.counterpart, unowned=False, counterpart=None)
    if reading.act is Act.ACCEPT and (reading.unowned or reading.owner == speaker):
        return replace(reading, unowned=False)
    if reading.unowned or reading.act is Act.OFFER:
        kind = Kind.GOAL if reading.act in _PLANS else Kind.EVENT
        return replace(reading, kind=kind, act=Act.ASSERT, owner=speaker, unowned=True)
    told = reading.act in (Act.ACCEPT, Act.AMEND) or (reading.act is Act.REQUEST and reading.owner == speaker)
    return replace(reading, act=Act.ASSERT) if told else reading


def continuing(reading: Reading, fact: Fact, speaker: Person) -> Reading | None:
    """None if it cannot continue that fact, and has to stand alone."""
    if fact.first.kind is Kind.COMMITMENT:
        return (
            _on_a_promise(reading, fact, speaker)
            if reading.kind is Kind.COMMITMENT or reading.act is not Act.ASSERT
            else None
        )
    act, first = _OUTSIDE_A_PROMISE.get(reading.act, reading.act), fact.first
    if act not in _OF_ANY_KIND or (act is Act.ASSERT and reading.kind is not fact.kind) or not may_end(fact, speaker):
        return None
    reading = replace(reading, kind=fact.kind, act=act, about=fact.id)
    if act in (Act.MOVE, Act.CORRECT):  # what it does not say stays as it was
        reading = replace(reading, traits=reading.traits or first.traits)
        if reading.unowned:
            reading = replace(reading, owner=speaker if first.unowned else fact.owner, unowned=first.unowned)
    elif act is not Act.ASSERT:
        reading = replace(reading, owner=speaker, unowned=speaker != fact.owner or first.unowned)
    return replace(reading, counterpart=fact.owner if fact.owner != reading.owner else None)


def ending(fact: Fact, cause: Reading, cause_id: str, speaker: Person) -> Reading:
    return Reading(
        kind=fact.kind,
        act=Act.DROP,
        text="",
        excerpt=cause.excerpt,
        owner=speaker,
        unowned=True,
        linked=True,
        about=fact.id,
        other=cause_id,
        counterpart=fact.owner if fact.owner != speaker else None,
    )


def may_end(fact: Fact, speaker: Person) -> bool:
    """A promise ends only by an act of its own, and a preference only by whoever holds it or told of it."""
    if speaker.is_app:
        return is_observation(fact.first)
    if fact.kind is Kind.PREFERENCE:
        return speaker in (fact.owner, fact.first.speaker)
    return fact.first.kind is not Kind.COMMITMENT


def is_settled_by(fact: Fact, reading: Reading) -> bool:
    """Whether pointing at a fact of another kind can only mean that it is over, as a decision's question is."""
    if reading.kind is Kind.DECISION:
        return fact.kind in (Kind.QUESTION, Kind.IDEA)
    return fact.kind in (Kind.GOAL, Kind.IDEA) and reading.act in (Act.ACCEPT, Act.REPORT)


def _on_a_promise(reading: Reading, fact: Fact, speaker: Person) -> Reading | None:
    act, named, promise = reading.act, fact.owner if reading.unowned else reading.owner, fact.commitment
    reading = replace(reading, kind=Kind.COMMITMENT, about=fact.id, owner=fact.owner, unowned=False)
    passed = replace(reading, owner=named, counterpart=fact.owner)
    takes_it = named == speaker != fact.owner and act in (Act.ASSERT, Act.REQUEST)
    if takes_it or (act is Act.ACCEPT and named in (speaker, fact.owner)):
        return replace(passed, act=Act.ACCEPT, owner=speaker, counterpart=fact.owner if fact.owner != speaker else None)
    if named == fact.owner or promise is None:
        return reading
    if act in (Act.ASSERT, Act.REQUEST) and promise.drop:
        return None  # asked of someone else, after it was declined
    asks_another = act in (Act.ASSERT, Act.REQUEST, Act.CORRECT) and speaker == fact.first.speaker
    if promise.unanswered and (asks_another or (act is Act.REPORT and named == speaker and promise.request)):
        return passed
    if act in (Act.ASSERT, Act.REQUEST, Act.OFFER, Act.ACCEPT):
        return replace(reading, act=Act.OFFER, counterpart=reading.counterpart or named)
    return reading
