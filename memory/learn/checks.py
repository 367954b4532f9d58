"""What the reader returned becomes claims. The checks are structural: none looks for meaning in words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from memory.domain.claims import PROMISES, Act, Claim, Dated, Kind, Reading, Trait
from memory.domain.dates.when import View
from memory.domain.episodes import Episode, Person, Role
from memory.domain.facts import Fact
from memory.domain.fold import fold
from memory.domain.graph.entities import Entity, plain
from memory.domain.graph.network import task_entity
from memory.domain.refusals import Reason, Refusal
from memory.domain.tasks import bare_numbers, find_tasks, split_ref
from memory.domain.words import shorten, verbatim
from memory.learn import linking
from memory.learn.dates import NotYetError, with_dates, words_of
from memory.learn.people import People
from memory.learn.reader_input import ReaderInput
from memory.learn.second_hand import may_say, may_touch
from memory.learn.sources import Sources
from prompts.reader import Mention, Proposal

LONGEST_TEXT = 1000
REQUEST_LASTS = 10
"""Working days."""
_NEW_ID = re.compile(r"n\d+", re.IGNORECASE)
_EVER = datetime(9000, 1, 1, tzinfo=UTC)


class RefusedError(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class Claims:
    """One reading's claims. Each may continue a known fact, or one that came before it."""

    def __init__(self, reader_input: ReaderInput, people: People, now: datetime) -> None:
        self.reader_input, self.people, self.now = reader_input, people, now
        self.made: list[Claim] = []
        self.refusals: list[Refusal] = []
        self._ids = {label: fact.id for label, fact in reader_input.facts.items()}
        self.coined: dict[str, Entity] = {}
        """The new entities, by the ids that the reader has made up for them."""
        self._known = [claim for fact in reader_input.known for claim in fact.claims]

    def add(self, proposal: Proposal | None) -> None:
        message = self.reader_input.messages.get(proposal.message) if proposal else None
        if proposal is None or message is None or message not in self.reader_input.new:
            self.refuse(self.reader_input.new[0], Reason.UNKNOWN_ID if proposal else Reason.SHAPE, "claim", proposal)
            return
        message = message.as_written()
        if message.speaker.is_app:
            hedges = [trait for trait in proposal.traits if trait == "tentative"]
            proposal = proposal.model_copy(update={"owner": "", "traits": hedges})
        try:
            reading, ended = _Check(self, proposal, message).run()
        except RefusedError as refused:
            self.refuse(message, refused.reason, "claim", proposal)
            return
        twins = (claim for claim in self.made if claim.episode == message.id and _gist(claim) == _gist(reading))
        claim = next(twins, None) or self._keep(reading, message, self._reviewers(reading, message))
        if proposal.id:
            self._ids.setdefault(proposal.id, claim.id)
        for fact in ended:
            self._keep(linking.ending(fact, reading, claim.id, message.speaker), message, claim.reviewers)

    def fact(self, label: str) -> Fact | None:
        """As it stands after the claims so far."""
        if label not in self._ids:
            return None
        claims = (replace(claim, kept_at=self.now) for claim in (*self._known, *self.made))
        return fold(claims, _EVER, _EVER).fact_of(self._ids[label])

    def refuse(self, message: Episode, reason: Reason, part: str, proposal: Proposal | None = None) -> None:
        self.refusals.append(Refusal(message.id, reason, part, *((proposal.kind, proposal.act) if proposal else ())))

    def _reviewers(self, reading: Reading, message: Episode) -> tuple[str, ...]:
        asked = reading.counterpart if reading.act is Act.OFFER else reading.owner
        reviewers = tuple(dict.fromkeys(p.id for p in (message.speaker, asked) if p and self.people.reviews(p)))
        return (message.speaker.id,) if reviewers and self.people.alone else reviewers  # a colleague could never see it

    def _keep(self, reading: Reading, message: Episode, reviewers: tuple[str, ...]) -> Claim:
        position = self.reader_input.positions.get(message.id, 0) + sum(
            claim.episode == message.id for claim in self.made
        )
        claim = Claim.of(reading, message, position, "model", self.now, waits=bool(reviewers))
        waiting = (other for other in (*self._known, *self.made) if other.speaker.id in other.reviewers)
        if any(other.episode in claim.borrowed and other.speaker != claim.speaker for other in waiting):
            claim = replace(claim.in_its_own_words(message.text), borrowed=claim.borrowed)
        self.made.append(replace(claim, reviewers=reviewers))
        return self.made[-1]


def _gist(reading: Reading) -> tuple[object, ...]:
    return reading.kind, reading.act, reading.text, reading.owner, reading.about, reading.when, reading.relation


class _Check:
    """One proposal. A fault in its quotation or its people refuses it; any other costs the field."""

    def __init__(self, claims: Claims, proposal: Proposal, message: Episode) -> None:
        self._claims, self._briefing, self._given, self._message = claims, claims.reader_input, proposal, message
        self._speaker = message.speaker
        labels = (label for label in proposal.rests_on if label not in self._briefing.facts)
        named = (self._valid(self._briefing.messages.get(label), "rests_on") for label in labels)
        self._sources = Sources(self._briefing, message, filter(None, named))

    def run(self) -> tuple[Reading, list[Fact]]:
        """The reading, and the facts that it ends."""
        given = self._given
        for name in given.misshapen:
            self._valid(False, name if name in Proposal.model_fields else "field", Reason.SHAPE)
        about, ends = self._facts("about", given.about), self._facts("ends", given.ends)
        stated = self._stated()
        promises = [fact for fact in about if fact.commitment]
        if len(promises) > 1 and stated.kind is Kind.COMMITMENT:
            reading = replace(stated, choices=tuple(fact.id for fact in promises), unowned=False, stands_alone=False)
            about = []
        else:
            linked = next(filter(None, (linking.continuing(stated, fact, self._speaker) for fact in about)), None)
            reading = linked or linking.standing_alone(stated, self._speaker)
        continued = next((fact for fact in about if fact.id == reading.about), None)
        if not may_say(self._message, reading) or not all(
            may_touch(self._message, f.first) for f in about if not f.commitment
        ):
            raise RefusedError(Reason.SECOND_HAND)
        settled = (f for f in about if f is not continued and f not in ends and not f.commitment)
        ends += [fact for fact in settled if self._valid(linking.is_settled_by(fact, stated), "about", Reason.SHAPE)]
        ends = [fact for fact in ends if fact.id != reading.about]
        ends = [fact for fact in ends if self._valid(linking.may_end(fact, self._speaker), "ends", Reason.NOT_THEIRS)]
        ends = [fact for fact in ends if self._valid(may_touch(self._message, fact.first), "ends", Reason.SECOND_HAND)]
        reading = self._dated(reading, continued)
        wanted = next((fact for fact in ends if fact.kind is Kind.GOAL and reading.act in PROMISES), None)
        if wanted and reading.kind is Kind.COMMITMENT and not reading.when:  # whoever takes it up takes its date
            reading, continued = replace(reading, when=wanted.target), continued or wanted
        reading = self._consented(reading)
        if reading.act is Act.CORRECT and continued and continued.commitment and reading.text == continued.text:
            reading = replace(reading, text="")
        return replace(reading, borrowed=self._sources.borrowed(reading, continued)), ends

    def _stated(self) -> Reading:
        given, message = self._given, self._message
        if not (excerpt := verbatim(given.excerpt, message.text)):
            raise RefusedError(Reason.QUOTATION)
        owner, to = self._person(given.owner), self._person(given.to)
        if given.owner and owner is None:
            raise RefusedError(Reason.UNKNOWN_ID)
        if given.to:
            self._valid(to, "to")
        entities = tuple(filter(None, map(self._entity, given.entities)))
        related = bool(given.relation) and self._valid(
            len(entities) == len(given.entities) == 2, "relation", Reason.SHAPE
        )
        if related and owner is None and entities[0].key in self._briefing.people:
            owner = self._briefing.people[entities[0].key].person
        text = shorten(given.text, LONGEST_TEXT) or excerpt
        condition = self._quoted("condition", given.condition) or (excerpt if given.act == "block" else "")
        blockers, mine = self._refs(condition), owner in (None, self._speaker)
        things = [entity.name for entity in entities if related or entity.type != "person"]
        return Reading(
            kind=Kind(given.kind),
            act=Act.REPORT if given.act == "check" and "tentative" in given.traits else Act(given.act),
            text=text,
            excerpt=excerpt,
            owner=owner or self._speaker,
            unowned=owner is None,
            linked=True,
            traits=tuple(dict.fromkeys(map(Trait, given.traits))),
            subject=things[0] if things else text,
            relation=(given.relation, entities[1].name) if related else None,
            entities=entities,
            tasks=tuple(
                ref
                for ref in self._refs(" ".join(given.refs) or f"{excerpt}\n{text}")
                if ref not in blockers or given.kind != "commitment"
            ),
            condition=condition,
            blockers=blockers,
            criterion=self._quoted("criterion", given.criterion) if mine else "",
            reason=self._quoted("reason", given.reason),
            alternatives=self._quoted("alternatives", given.alternatives),
            counterpart=to if given.act == "offer" else None,
            waits_on=to if condition or "blocked" in given.traits else None,
            confidence="medium" if "tentative" in given.traits else "high",
        )

    def _facts(self, name: str, labels: Sequence[str]) -> list[Fact]:
        """Without one that this same message has already replaced: two successors stand side by side."""
        found = [fact for label in dict.fromkeys(labels) if (fact := self._valid(self._claims.fact(label), name))]
        replaced = {claim.id for claim in self._claims.made if claim.episode == self._message.id}
        return [
            fact
            for fact in {fact.id: fact for fact in found}.values()
            if fact.replaced_by not in replaced
            if self._valid(fact.first.said_at <= self._message.said_at, name, Reason.DATE)
        ]

    def _person(self, key: str) -> Person | None:
        if colleague := self._briefing.people.get(key):
            return colleague.person
        if key and self._message.role is Role.NOTE and self._sources.find(key):
            return Person(f"name:{key.casefold()}", key, self._speaker.zone)
        return None

    def _entity(self, mention: Mention) -> Entity | None:
        people, coined, new = self._briefing.people, self._claims.coined, _NEW_ID.fullmatch(mention.id)
        known = self._briefing.entities.get(mention.id) or ([coined[mention.id]] if mention.id in coined else None)
        self._valid(not mention.id or new or known or mention.id in people, "entities")
        holder = self._sources.find(mention.name)
        if mention.id in people:
            return Entity(mention.id, "person", holder[1] if holder else people[mention.id].person.name)
        if known:  # a name that it has already keeps its own key, so that what joined the two can be taken back
            same = next((one for one in known if plain(one.name) == plain(mention.name)), known[0])
            return replace(same, name=holder[1]) if holder else same
        self._valid(holder, "entities", Reason.QUOTATION)
        entity = holder and self._new_entity(holder[1], mention.type)
        return coined.setdefault(mention.id, entity) if entity and new else entity

    def _new_entity(self, name: str, type: str) -> Entity:
        """Within one place, one name is one thing. A namesake from elsewhere that the reader passed over is another."""
        if refs := find_tasks(name, self._message.repository):
            return task_entity(refs[0])
        place, shown = self._message.place, (claim for fact in self._briefing.known for claim in fact.claims)
        namesakes = [(c.place, one) for c in shown for one in c.entities if plain(one.name) == plain(name)]
        if here := next((one for where, one in namesakes if where == place), None):
            return replace(here, name=name)
        return Entity.named(name, place, type, apart=bool(namesakes) and type != "person")

    def _refs(self, words: str) -> tuple[str, ...]:
        """Where no repository is bound, a bare number is the one task that was shown with it."""
        reader_input, repository = self._briefing, self._message.repository
        shown = {
            ref for message in reader_input.messages.values() for ref in find_tasks(message.text, message.repository)
        }
        shown |= {ref for fact in reader_input.known for claim in fact.claims for ref in claim.tasks}
        shown |= {task.ref for task in reader_input.tasks}
        fitting = ([ref for ref in shown if split_ref(ref)[1] == number] for number in bare_numbers(words))
        meant = [*find_tasks(words, repository), *(refs[0] for refs in fitting if len(refs) == 1 and not repository)]
        return tuple(ref for ref in dict.fromkeys(meant) if self._valid(ref in shown, "refs"))

    def _dated(self, reading: Reading, continued: Fact | None) -> Reading:
        holders = [self._sources.find(given.words) for given in self._given.dates]
        dates = [
            one.model_copy(update={"words": holder[1]})
            for one, holder in zip(self._given.dates, holders, strict=True)
            if self._valid(holder, "dates", Reason.QUOTATION) and holder
        ]
        said = next((holder[0] for holder in reversed(holders) if holder), self._message).as_written()
        try:
            if given := dates or self._given.dates:  # also a misquoted date shows that the work is not done yet
                dated = with_dates(reading, given, said, self._claims.people.holidays(said.speaker))
                reading = dated if dates else reading
        except NotYetError:
            raise RefusedError(Reason.DATE) from None
        except (ValueError, OverflowError):
            self._valid(False, "dates", Reason.DATE)
            reading = replace(reading, when=Dated(words_of(dates)))
        if continued and not continued.commitment and reading.act in (Act.MOVE, Act.CORRECT):
            when = reading.when or (continued.when if reading.act is Act.CORRECT else None)
            reading = replace(reading, starts=reading.starts or continued.first.starts, when=when)
        if reading.act in (Act.REQUEST, Act.OFFER):
            asked = reading.counterpart or reading.owner
            calendar = View(asked.local(self._message.said_at), "future", self._claims.people.holidays(asked))
            reading = replace(reading, lapses=calendar.after(REQUEST_LASTS, "business day"))
        return reading

    def _consented(self, reading: Reading) -> Reading:
        """Nothing is kept about a colleague who has opted out or paused."""

        def refuses(person: Person | None) -> bool:
            return person is not None and not self._claims.people.consents(person, self._message.said_at)

        people = {key: colleague.person for key, colleague in self._briefing.people.items()}
        unnamed = tuple(entity for entity in reading.entities if not refuses(people.get(entity.key)))
        offered = reading.counterpart if reading.act is Act.OFFER else None
        about_them = unnamed != reading.entities and (reading.relation or reading.unowned)
        if refuses(reading.owner) or refuses(offered) or about_them:
            raise RefusedError(Reason.CONSENT)
        return replace(reading, entities=unnamed, waits_on=None if refuses(reading.waits_on) else reading.waits_on)

    def _quoted(self, name: str, words: str) -> str:
        found = words and self._valid(self._sources.find(words), name, Reason.QUOTATION)
        return found[1] if found else ""

    def _valid[T](self, value: T, name: str, reason: Reason = Reason.UNKNOWN_ID) -> T:
        """An empty value is counted as a field that was left out."""
        if not value:
            self._claims.refuse(self._message, reason, name, self._given)
        return value
