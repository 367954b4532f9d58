"""All that the reader is shown for one stretch, under ids that equal talk always makes equal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from memory.domain.claims import Claim, Dated
from memory.domain.episodes import Episode, Person, Role, Via
from memory.domain.facts import Fact
from memory.domain.graph.entities import Entity, plain
from memory.domain.graph.network import fact_links, identities
from memory.domain.tasks import Task, bare_numbers, find_tasks, split_ref
from memory.domain.words import shorten
from memory.learn.known import known_facts, later_claims
from memory.learn.people import Colleague, People
from memory.recall.view import View

EARLIER, EARLIER_CHARACTERS, FACT_CHARACTERS = 20, 800, 200
MOST_TASKS, MOST_REACTIONS = 12, 20
_TYPED = (Role.STATEMENT, Role.REQUEST)
Row = dict[str, object]


@dataclass(frozen=True)
class ReaderInput:
    new: Sequence[Episode]
    earlier: Sequence[Episode] = ()
    known: Sequence[Fact] = ()
    later: Sequence[Claim] = ()
    people: Mapping[str, Colleague] = field(default_factory=dict)
    tasks: Sequence[Task] = ()
    positions: Mapping[str, int] = field(default_factory=dict)
    """For a message that was read before, the first position that no claim of it has."""
    reactions: Sequence[Episode] = ()

    @cached_property
    def messages(self) -> dict[str, Episode]:
        said = sorted((*self.earlier, *self.new), key=lambda message: message.said_at)
        return {f"m{number}": message for number, message in enumerate(said, 1)}

    @cached_property
    def facts(self) -> dict[str, Fact]:
        return {f"F{number}": fact for number, fact in enumerate(self.known, 1)}

    @cached_property
    def later_claims(self) -> dict[str, Claim]:
        return {f"L{number}": claim for number, claim in enumerate(self.later, 1)}

    @cached_property
    def entities(self) -> dict[str, list[Entity]]:
        """Each with all the names that the known facts give it. A person's are under the person's own id."""
        mentions = [entity for fact in self.known for claim in fact.claims for entity in claim.entities]
        same = identities(mentions, (link for fact in self.known for link in fact_links(fact)))
        named = {
            one: list({plain(alias.name): alias for alias in same.mentions(one)}.values())
            for one in map(same.of, mentions)
            if one.key != one.name  # a task goes by its reference
        }
        things = (one for one in named if one.key not in self.people)
        labels = {one: f"E{number}" for number, one in enumerate(things, 1)}
        return {labels.get(one, one.key): aliases for one, aliases in named.items()}

    def data(self) -> Row:
        new, rows = {message.id for message in self.new}, self._message_rows()
        names = {key: [entity.name for entity in entities] for key, entities in self.entities.items()}
        people = {
            key: list(dict.fromkeys((one.person.name, *one.other_names, *names.get(key, ()))))
            for key, one in self.people.items()
        }
        return _filled(
            people={key: found for key, found in people.items() if self.people[key].present},
            people_elsewhere={key: found for key, found in people.items() if not self.people[key].present},
            entities={key: found for key, found in names.items() if key not in self.people},
            refs={task.ref: f"{task.state}: {shorten(task.title, FACT_CHARACTERS)}" for task in self.tasks},
            known=[{"id": label, **_fact_row(fact)} for label, fact in self.facts.items()],
            later=[{"id": label, **_claim_row(claim)} for label, claim in self.later_claims.items()],
            earlier=[row for key, row in rows.items() if key not in new],
        ) | {"messages": [row for key, row in rows.items() if key in new]}

    def _message_rows(self) -> dict[str, Row]:
        new, rows, day = {message.id for message in self.new}, {}, None
        replied_to = dict.fromkeys(message.thread for message in self.messages.values() if message.in_reply)
        threads = {thread: f"t{number}" for number, thread in enumerate(replied_to, 1)}
        for label, message in self.messages.items():
            at = message.speaker.local(message.as_written().said_at)
            this_day = (at.date(), message.id in new)
            rows[message.id] = _filled(
                id=label,
                by=message.speaker.id,
                at=f"{at:%H:%M}" if this_day == day else f"{at:%a %Y-%m-%d %H:%M}",
                thread=threads.get(message.thread),
                to_daybook=message.addressed,
                note=message.role is Role.NOTE,
                forwarded=message.via is Via.FORWARD,
                file=message.title,
                app=message.via is Via.APP and message.speaker.name,
                text=message.text if message.id in new else shorten(message.text, EARLIER_CHARACTERS),
                reactions=self._reactions_to(message),
            )
            day = this_day
        return rows

    def _reactions_to(self, message: Episode) -> dict[str, list[str]]:
        put = sorted({(one.text, one.speaker.id) for one in self.reactions if one.part_of == message.id and one.text})
        return {emoji: [by for _, by in same] for emoji, same in groupby(put[:MOST_REACTIONS], itemgetter(0))}


async def brief(
    view: View, new: Sequence[Episode], earlier: Sequence[Episode], people: People, now: datetime
) -> ReaderInput:
    said, text = (*reversed(new), *reversed(earlier)), "\n".join(message.text for message in new)
    talking = [person for message in reversed(new) for person in (message.speaker, *message.mentions)]
    involved = list(dict.fromkeys([*talking, *people.named_in(text)]))
    known = await known_facts(view, new, earlier, involved, now)
    later = await later_claims(view, new, involved, now)
    others = [
        *(person for message in said for person in (message.speaker, *message.mentions)),
        *(fact.owner for fact in known),
        *(claim.owner for claim in later),
    ]
    return ReaderInput(
        new,
        earlier,
        known,
        later,
        people.with_others([*involved, *others]),
        await _tasks(view, said, involved),
        await next_positions(view, new),
        await view.episodes(parts_of=[message.id for message in said], roles=[Role.ACTION]),
    )


async def _tasks(view: View, said: Sequence[Episode], people: Sequence[Person]) -> list[Task]:
    """Those that the talk names, those that a bare number may mean where no repository is bound, and its people's."""
    named = await view.tasks(refs=[ref for e in said for ref in find_tasks(e.text, e.repository)][:MOST_TASKS])
    numbers = {number for message in said if not message.repository for number in bare_numbers(message.text)}
    newest = sorted(await view.tasks(states=["open"]), key=lambda task: task.updated_at, reverse=True)
    numbered = [task for task in newest if split_ref(task.ref)[1] in numbers]
    ids = {person.id for person in people}
    theirs = [task for task in newest if ids & {*task.assignees, task.author if task.is_change else None}]
    return list({task.ref: task for task in (*named, *numbered, *theirs)}.values())[:MOST_TASKS]


async def next_positions(view: View, messages: Sequence[Episode]) -> dict[str, int]:
    read = sorted(await view.claims(episodes=[message.id for message in messages]), key=lambda claim: claim.position)
    return {claim.episode: claim.position + 1 for claim in read}


async def earlier_talk(view: View, new: Sequence[Episode], unstored: Sequence[Episode]) -> list[Episode]:
    """What came before and between these messages in their threads and their place, without its withheld words."""
    first, last, unread = new[0].said_at, new[-1].said_at, {message.id for message in new}
    threads = {message.thread for message in new if message.in_reply}
    each = max(3, EARLIER // (len(threads) or 1))
    found: list[Episode] = []
    for thread in sorted(threads):
        stored = await view.episodes(threads=[thread], roles=_TYPED, until=last)
        whole = [e for e in (*stored, *unstored) if e.thread == thread and e.said_at <= last and e.id not in unread]
        whole.sort(key=lambda message: message.said_at)
        found += whole[:1] + whole[-each:]
    most = EARLIER // 4 if all(message.in_reply for message in new) else EARLIER
    here = [new[0].place]
    found += await view.episodes(places=here, roles=_TYPED, until=first, newest=most + 1)
    found += await view.episodes(places=here, roles=_TYPED, since=first, until=last, newest=most + len(new))
    talk = {e.id: e for e in found if e.id not in unread and not (e.transient or e.skill)}
    return await view.readable(sorted(talk.values(), key=lambda message: (message.said_at, message.id)))


def _fact_row(fact: Fact) -> Row:
    promise, first = fact.commitment, fact.first
    offer = promise and promise.offer
    return _filled(
        kind=first.kind,
        owner=not first.unowned and fact.owner.id,
        text=shorten(fact.text, FACT_CHARACTERS),
        status=fact.status or (first.kind is not fact.kind and "reported"),
        starts=first.starts,
        date=_when(fact.when),
        waits=promise and shorten(promise.condition, FACT_CHARACTERS),
        criterion=promise and shorten(promise.criterion, FACT_CHARACTERS),
        offered_to=offer and (offer.counterpart.id if offer.counterpart else "anyone"),
        refs=promise.tasks if promise else first.tasks,
    )


def _claim_row(claim: Claim) -> Row:
    return _filled(
        kind=claim.kind,
        act=claim.act,
        owner=not claim.unowned and claim.owner.id,
        at=f"{claim.speaker.local(claim.said_at):%Y-%m-%d %H:%M}",
        text=shorten(claim.text, FACT_CHARACTERS),
        words=shorten(claim.excerpt, FACT_CHARACTERS),
    )


def _when(when: Dated | None) -> str:
    return "" if when is None else f"{when.day:%a %m-%d}" if when.day else when.words


def _filled(**values: object) -> Row:
    return {key: value for key, value in values.items() if value}
