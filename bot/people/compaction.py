"""Runs compaction for one person or for everyone, and keeps its counts."""

from datetime import datetime

from bot.core.store.options import Compaction, Options, PersonOptions
from bot.services import Services
from memory.domain.audience import Viewer
from memory.domain.episodes import Episode, Role, digest
from memory.domain.facts import Fact
from memory.learn.compact import KINDS, audiences, links
from memory.memory import Memory
from memory.ports import Clock, Model
from memory.recall.view import View
from prompts import tokens


async def compact(services: Services, view: View, person: str) -> Compaction:
    """One person's facts, as far as they may see them."""
    before = await view.facts(KINDS, [person])
    await _link(services.memory, services.reader, before, None)
    return await _count(services.people, services.clock, person, before, await view.facts(KINDS, [person]))


async def compact_everything(services: Services) -> None:
    """Each place by itself, so that nothing is settled by what its audience may not see."""
    memory, started, since = services.memory, services.clock(), (await services.workspace.get("")).compacted_at
    places, muted = await memory.journal.places(), await services.access.muted()
    everything = memory.view(Viewer(frozenset(places), muted))
    before = await everything.facts(KINDS)
    for place in {fact.first.place for fact in before}:
        await _link(memory, services.reader, await memory.view(Viewer(frozenset({place}), muted)).facts(KINDS), since)
    after = await everything.facts(KINDS)
    for person in {fact.owner.id for fact in before if fact.id not in {kept.id for kept in after}}:
        own = ([fact for fact in facts if fact.owner.id == person] for facts in (before, after))
        await _count(services.people, services.clock, person, *own)
    await services.workspace.set("", compacted_at=started)


async def _link(memory: Memory, reader: Model | None, facts: list[Fact], since: datetime | None) -> None:
    for group in audiences(facts):
        if since and all(fact.first.recorded_at < since for fact in group):
            continue
        first = group[0].first
        for reading in await links(group, reader):
            # The id depends on the pair alone, so a link that someone has undone is not made again.
            key = digest("link", str(reading.about), str(reading.other))
            episode = Episode(
                id=key,
                role=Role.ACTION,
                place=first.place,
                scope=first.scope,
                speaker=reading.owner,
                said_at=memory.clock(),
            )
            await memory.record(episode, [reading])


async def _count(
    people: Options[PersonOptions], clock: Clock, person: str, before: list[Fact], after: list[Fact]
) -> Compaction:
    saved = sum(tokens(fact.text) for fact in before) - sum(tokens(fact.text) for fact in after)
    result = Compaction(at=clock(), before=len(before), after=len(after), tokens_saved=saved)
    await people.set(person, compaction=result)
    return result
