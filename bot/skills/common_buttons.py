"""What goes with a promise in a reply: its buttons and its warnings. A press is checked against who pressed."""

from collections.abc import Sequence
from datetime import date

from bot.reply import Button, Row, row
from bot.reply.catalogue import Localizer
from bot.reply.plain import LINE, links
from bot.skills.request import Request
from memory.domain.absence import days_of, leaves
from memory.domain.claims import PROMISES, Act, Claim, Kind
from memory.domain.commitments import Commitment, Status
from memory.domain.episodes import Person
from memory.domain.facts import Fact
from memory.domain.words import shorten
from memory.recall.view import View

REQUEST = "request:"
"""Begins the value of an Accept that answers a colleague. Any other is a verdict on a claim that waits for review."""


def promise_buttons(fact: Fact, i18n: Localizer) -> tuple[Button, ...]:
    if fact.commitment is None:
        return ()
    if fact.commitment.asked_of(i18n.reader, i18n.now):
        return answer_buttons(fact, i18n)
    names = ["done", "move", "drop"] if fact.commitment.is_open and fact.owner == i18n.reader else []
    if fact.status in (Status.REPORTED, Status.UNCONFIRMED) and may_confirm(fact.commitment, i18n.reader):
        names.append("confirm")
    return tuple(i18n.button(name, fact.id) for name in names)


def answer_buttons(fact: Fact, i18n: Localizer) -> tuple[Button, ...]:
    return tuple(i18n.button(name, f"{REQUEST}{fact.id}") for name in ("accept", "decline"))


async def offered_to(view: View, i18n: Localizer) -> list[Fact]:
    """Colleagues' promises that wait for the reader to take them over."""
    offers = await view.claims(kinds=[Kind.COMMITMENT], counterparts=[i18n.reader.id])
    facts = (await view.effect([claim for claim in offers if claim.act is Act.OFFER])).facts
    return [
        f for f in facts if f.owner != i18n.reader and f.commitment and f.commitment.asked_of(i18n.reader, i18n.now)
    ]


def may_confirm(commitment: Commitment, person: Person) -> bool:
    return person != commitment.owner or bool(commitment.criterion)


def unshared_move(fact: Fact, private: str) -> Claim | None:
    """A move that its owner made in private, of a promise that others still see with its old date."""
    commitment = fact.commitment
    if not commitment or not commitment.is_open or not commitment.targets:
        return None
    move = commitment.targets[-1].set_by
    public = [claim for claim in commitment.claims if claim.place != private]
    shared = any(c.when == move.when and c.act is Act.MOVE and c.order > move.order for c in public)
    return move if move.place == private and any(c.act in PROMISES for c in public) and not shared else None


async def leave_warnings(request: Request, facts: Sequence[Fact], involved: Sequence[Person] = ()) -> list[Row]:
    """For each target in the leave of its owner, or of someone whom the message names, whichever came first."""
    i18n, rows = request.i18n, []
    leaving = [fact.owner.id for fact in leaves(list(facts), i18n.today, date.max)]
    standing = [f for f in await request.view.facts([Kind.COMMITMENT], leaving) if f not in facts] if leaving else []
    for fact in (*facts, *standing):
        if fact.commitment and fact.commitment.is_open and (day := fact.commitment.target.day):
            people = [person.id for person in (fact.owner, *involved)]
            states = list(facts) if fact in standing else await request.view.facts([Kind.STATE], people, history=True)
            for leave in leaves(states, day, day):
                period = i18n.period(*days_of(leave))
                warning = i18n("team.on_leave", date=i18n.day(day), name=leave.owner.name, period=period)
                which = f"{shorten(fact.text, LINE)}: " if fact in standing else ""
                rows.append(row("note", which, warning, *links(fact if which else leave, i18n)))
    return rows
