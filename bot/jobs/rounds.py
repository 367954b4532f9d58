"""Asks each member of a round once a day, and keeps each day's digest in line with their answers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from pydantic import BaseModel

from bot.core.logs import report
from bot.core.places import Destination, channel_place
from bot.core.store.options import Options, Round
from bot.intake.intake import Intake
from bot.people.standups import Line, Standup, Standups
from bot.reply import Reply, Row, Span, row
from bot.reply.catalogue import Localizer
from bot.reply.outbox import Page
from bot.services import Services
from bot.skills.request import open_request
from bot.skills.round.answers import redraft
from bot.skills.round.calendar import is_open, is_time_to_ask, posts_at, takes_part, today_of
from bot.skills.round.digest import board
from bot.skills.round.draft import Turn, first_draft, is_away, preview
from bot.skills.round.lines import blocker_title
from bot.skills.round.listing import rounds
from bot.skills.round.sources import holds, standing
from integrations.slack.directory import Channel
from memory.domain.absence import leaves
from memory.domain.claims import Kind, day_end
from memory.domain.episodes import Episode, Person, Role, digest, scope
from memory.domain.facts import Fact
from memory.journal.rows import Learning
from memory.recall.view import View

MOST_ASKED = 250
"""In a minute. Slack takes some hundreds of posts a minute from one app."""
_HEADINGS = {"done": "Yesterday", "today": "Today", "blockers": "Blockers"}
"""For the reader, whose rules know them in a message of either language."""


class Digest(BaseModel, frozen=True):
    """A stored format, with no words."""

    pages: tuple[Page, ...] = ()
    answers: dict[str, str] = {}
    """Those that it shows, by their authors, in order."""
    lines: str = ""
    """A digest of the ids of the lines that it shows."""
    said: tuple[str, ...] = ()
    """The keys of what memory has of its answers."""
    late: bool = False


class Digests(BaseModel, frozen=True):
    """Of one channel, while they are open."""

    days: dict[date, Digest] = {}


class Rounds:
    def __init__(self, services: Services, intake: Intake) -> None:
        self._services, self._intake, self._standups = services, intake, Standups(services.memory)
        self._digests = Options(services.memory.journal.database, "digests", Digests)
        self._may_ask = MOST_ASKED

    async def check(self, _: str) -> None:
        await self._standups.expire()
        self._may_ask = MOST_ASKED
        for channel, _round in await rounds(self._services) if self._services.serving else ():
            await self._services.jobs.run("round", channel.id)
            await self._services.jobs.run("digest", channel.id)

    async def ask(self, key: str) -> None:
        """The outbox's key holds each person's own date, so they are asked once, on whichever replica."""
        services, now = self._services, self._services.clock()
        async with services.locks.hold("round", key, wait=False) as ours:
            for channel, round in await self._round_of(key) if ours else ():
                due = {
                    f"round-{round.id}-{person.id}-{person.local(now).date()}": person
                    for person in await self._members(key)
                    if is_time_to_ask(round, person, now)
                }
                for asked in await services.outbox.known(list(due)):
                    del due[asked]
                for name, person in due.items():
                    try:
                        await self._ask_one(name, channel, round, person)
                    except Exception as error:  # it holds up nobody else, and is tried again in a minute
                        report(error, message=name)

    async def post(self, key: str) -> None:
        services = self._services
        async with services.locks.hold("digest", key):
            for channel, round in await self._round_of(key):
                now, posted = services.clock(), await self._standups.posted_in(channel_place(key))
                days = {today_of(round, now), *(await self._digests.get(key)).days, *(one.about.day for one in posted)}
                for day in sorted(days):
                    if posts_at(round, day) <= now and is_open(round, day, now):
                        newest = {one.episode.speaker: one for one in posted if one.about.day == day}
                        await self._post_one(channel, round, day, list(newest.values()))

    async def _round_of(self, channel: str) -> list[tuple[Channel, Round]]:
        return [pair for pair in await rounds(self._services) if pair[0].id == channel]

    async def _members(self, channel: str) -> list[Person]:
        directory = self._services.directory
        members, everyone = await directory.members(channel), sorted((await directory.everyone()).items())
        return [one.person for user, one in everyone if user in members and not (one.deactivated or one.foreign)]

    async def _turn(self, name: str, channel: Channel, round: Round, person: Person, day: date) -> Turn:
        to = Destination(user=person.id, channel=channel.id, alone=False)
        return Turn(await open_request(self._services, self._intake.private(name, person), "", to), channel, round, day)

    async def _ask_one(self, name: str, channel: Channel, round: Round, person: Person) -> None:
        services, now = self._services, self._services.clock()
        options, day = await services.people.get(person.id), person.local(now).date()
        if (
            self._may_ask
            and not services.jobs.stopping
            and options.consents(now)
            and takes_part(round, day, person, options)
        ):
            turn = await self._turn(name, channel, round, person, day)
            if not await is_away(turn.request, day):
                self._may_ask -= 1
                await self._send(name, turn, preview(turn, await first_draft(turn, digest(name))))

    async def _send(self, name: str, turn: Turn, reply: Reply) -> None:
        user, notes = turn.request.asker.id, (row("note", note) for note in turn.request.notes)
        to = Destination(user=user, channel=user, due_at=self._services.clock())
        await self._services.outbox.send(name, to, reply.plus(*notes))

    async def _post_one(self, channel: Channel, round: Round, day: date, answers: list[Standup]) -> None:
        services, days = self._services, (await self._digests.get(channel.id)).days
        old = days.get(day, Digest())
        same = _by_author(answers) == old.answers and _lines(answers) == old.lines and all(map(_has_words, answers))
        if (settled := bool(old.pages) and all(page.holds for page in old.pages)) and same:
            return
        to = Destination(user=round.by, channel=channel.id, alone=False, due_at=posts_at(round, day))
        view = services.memory.view((await services.access.audience(to)).viewer)
        members, standups = await self._members(channel.id), []
        for one in _in_order(answers, old):
            known = one.episode.id in old.answers.values()
            if not (known or one.episode.speaker in members):
                await services.memory.forget([one.episode.id])
            elif _has_words(one) and (known or all([await holds(view, line) for line in one.lines])):
                standups.append(one)
            elif mended := await self._mend(channel, round, one, members):
                standups.append(mended)
        worded = ((one, [line for line in one.lines if line.text]) for one in standups)
        shown = [replace(one, lines=lines) for one, lines in worded if lines or not one.lines]
        after, said = _by_author(standups), {_said_key(one): one for one in standups}
        if settled and (after, _lines(standups)) == (old.answers, old.lines):
            return
        away = leaves(await view.facts([Kind.STATE], [person.id for person in members], history=True), day, day)
        if not (old.pages or shown or await self._expects_anyone(round, day, members, away)):
            return
        i18n = Localizer(round.language, Person(round.by, "", round.zone), services.clock())
        content = board(day, shown, away, _since(days, day, i18n), i18n)
        pages = await services.outbox.surface.show(f"digest-{round.id}-{day}", to, content, old.pages)
        await services.memory.forget([key for key in old.said if key not in said])
        for key in (key for key in said if key not in old.said):
            await self._remember(key, channel.id, view, said[key], pages[0])
        late = old.late or bool(old.pages and after.keys() - old.answers.keys())
        kept = {other: one for other, one in days.items() if is_open(round, other, i18n.now)}
        new = Digest(pages=tuple(pages), answers=after, lines=_lines(shown), said=tuple(said), late=late)
        await self._digests.set(channel.id, days=kept | {day: new})

    async def _expects_anyone(self, round: Round, day: date, members: Sequence[Person], away: list[Fact]) -> bool:
        """By what the channel may know, or a missing digest would tell of a leave."""
        if posts_at(round, day) < round.since:
            return False
        out, people = {fact.owner for fact in leaves(away, day, day, half_days=False)}, self._services.people
        return any([takes_part(round, day, one, await people.get(one.id)) for one in members if one not in out])

    async def _mend(self, channel: Channel, round: Round, answer: Standup, members: Sequence[Person]) -> Standup | None:
        """Takes out the lines that have lost their source. On the day itself, its author is told."""
        services, now, day = self._services, self._services.clock(), answer.about.day
        person = next((one for one in members if one == answer.episode.speaker), answer.episode.speaker)
        turn = await self._turn(answer.episode.id, channel, round, person, day)
        # Asked first: an edit that is read in between would look as if it had changed the fact.
        entries = await services.memory.journal.entries([key for line in answer.lines for key in line.sources])
        unread = {entry.id for entry in entries if entry.learning == Learning.PENDING}
        kept, lost = await standing(turn, answer)
        gone = [line.id for line in lost if line.text or unread.isdisjoint(line.sources)]
        listens = person in members and (await services.people.get(person.id)).consents(now)
        if gone and listens and person.local(now).date() == day:
            turn = await self._turn(name := f"round-{gone[0]}", channel, round, person, day)
            why = "round.line_out" if kept else "round.taken_out"
            await self._send(name, turn, await redraft(turn, await turn.latest() or answer, why))
        await services.memory.forget(gone if kept or len(gone) < len(lost) else [answer.episode.id])
        return await self._standups.get(person.id, answer.episode.id)

    async def _remember(self, key: str, channel: str, view: View, answer: Standup, page: Page) -> None:
        """What they wrote themselves, as if they had said it under the digest. The rest is in memory already."""
        options, author, lines = await self._services.channels.get(channel), answer.episode.speaker, answer.lines
        if not options.listen or all(line.evidence for line in lines):
            return
        if options.announced_at and answer.episode.said_at < options.announced_at:
            return
        # A stand-up ends the stated blockers that it leaves out, so those that it keeps are said again.
        kept = await view.evidence([one.evidence[0] for one in lines if one.evidence and one.section == "blockers"])
        stated = [fact for fact in kept if isinstance(fact, Fact) and fact.kind is Kind.STATE]
        lines = [*(line for line in lines if not line.evidence), *(Line("blockers", blocker_title(f)) for f in stated)]
        parts = [line.text for line in lines if line.section == "notes"]
        for section, heading in _HEADINGS.items():
            items = [f"• {line.text}" for line in lines if line.section == section]
            parts += [f"{heading}:", *items] if items else []
        said = Episode(
            id=key,
            role=Role.STATEMENT,
            place=channel_place(channel),
            scope=scope("channel", channel),
            speaker=author,
            said_at=min(answer.episode.said_at, day_end(answer.about.day, author.zone)),
            text="\n".join(parts),
            source=page.url,
            thread=f"{channel}:{page.id}",
            in_reply=True,
            repository=options.repository,
        )
        await self._intake.message(said, Destination(user=author.id, channel=channel, alone=False))


def _has_words(answer: Standup) -> bool:
    """One that has lost all its lines must not read as if its author had nothing to report."""
    return all(line.text for line in answer.lines) and bool(answer.lines) == bool(answer.about.lines)


def _lines(answers: Sequence[Standup]) -> str:
    return digest(*sorted(line.id for one in answers for line in one.lines))


def _said_key(answer: Standup) -> str:
    """It changes when a line goes whose words memory has from here."""
    lines = (line.id for line in answer.lines if not line.evidence or line.section == "blockers")
    return digest(answer.episode.id, "said", *lines)


def _by_author(answers: Sequence[Standup]) -> dict[str, str]:
    return {one.episode.speaker.id: one.episode.id for one in answers}


def _in_order(answers: Sequence[Standup], old: Digest) -> list[Standup]:
    """By name. Those that come later go last, so that a long digest changes in few of its messages."""
    places = {user: number for number, user in enumerate(old.answers)}
    by_name = sorted(answers, key=lambda one: (one.episode.speaker.name.casefold(), one.episode.speaker.id))
    return sorted(by_name, key=lambda one: places.get(one.episode.speaker.id, len(places)))


def _since(days: dict[date, Digest], day: date, i18n: Localizer) -> list[Row]:
    """Colleagues further west answer after the hour, when the others have read it."""
    before = max((other for other in days if other < day), default=None)
    if before is None or not days[before].late:
        return []
    return [row("note", Span(i18n("round.added_since", date=i18n.day(before)), days[before].pages[0].url))]
