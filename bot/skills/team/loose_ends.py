"""What someone asked of colleagues and has had no answer to."""

from dataclasses import replace
from datetime import timedelta

from bot.reply import Button, Reply, row, say
from bot.reply.catalogue import Localizer
from bot.reply.plain import plain
from bot.skills.day.team import blockers
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.claims import Act, Claim, Kind, Reading, Trait
from memory.domain.episodes import Role, digest
from memory.domain.facts import Fact
from memory.recall.evidence import identity
from memory.recall.view import View

LASTS = timedelta(days=21)


async def unanswered(view: View, i18n: Localizer) -> list[tuple[Fact, Claim]]:
    """Requests, offers and questions, each with the claim that asked."""
    me = i18n.reader
    kinds = [Kind.COMMITMENT, Kind.QUESTION, Kind.GOAL]
    said = await view.claims(kinds=kinds, speakers=[me.id], since=i18n.now - LASTS)
    asking = {c.id: c for c in said if c.act in (Act.REQUEST, Act.OFFER) or _is_put_to_all(c)}
    for taken in await view.claims(kinds=[Kind.COMMITMENT], about=[c.id for c in said if Trait.FOR_ANYONE in c.traits]):
        asking.pop(taken.about or "", None)
    facts = (fact for fact in (await view.effect(list(asking.values()))).facts if not (fact.valid_to or fact.withheld))
    return [(fact, claim) for fact in facts if (claim := _asking(fact, i18n)) and claim.id in asking]


def _asking(fact: Fact, i18n: Localizer) -> Claim | None:
    if promise := fact.commitment:
        asked = promise.offer.counterpart if promise.offer else fact.owner
        return promise.asked_of(asked, i18n.now) if asked and asked != i18n.reader else None
    return fact.first if _is_put_to_all(fact.first) else None


def _is_put_to_all(claim: Claim) -> bool:
    return (claim.kind is Kind.QUESTION or Trait.FOR_ANYONE in claim.traits) and not claim.place.startswith("user:")


def loose_buttons(fact: Fact, i18n: Localizer) -> tuple[Button, ...]:
    if not fact.commitment:
        return (i18n.button("answered", fact.id),)
    return (i18n.button("ask", fact.id),) if fact.owner != i18n.reader else ()


@skill(
    "loose_ends",
    command=r"loose ends|waiting (?:for|on)|what am i waiting (?:for|on)"
    r"|(?:[내제]가 )?기다리(?:는|고 있는) ?(?:것|거|게|일)(?: ?뭐\S*)?",
    rated=True,
)
async def loose_ends(request: Request) -> Reply:
    i18n, view, me = request.i18n, request.view, request.asker.id
    asked = [fact for fact, _ in await unanswered(view, i18n)]
    held = [f for f in await view.facts([Kind.COMMITMENT], [me]) if f.commitment and f.commitment.is_open]
    held = [*(f for f in held if f.commitment and f.commitment.condition), *await blockers(view, i18n.today, [me])]
    own = (task for task in await view.tasks(states=["open"]) if task.author == me and not task.draft)
    pulls = [task for task in own if task.reviewers or task.waiting_since]
    sections = {
        "unanswered": [
            plain(fact, i18n, named=bool(fact.commitment), buttons=loose_buttons(fact, i18n)) for fact in asked
        ],
        "held": [plain(fact, i18n, named=False) for fact in held],
        "unreviewed": [plain(task, i18n) for task in pulls],
    }
    rows = [line for key, found in sections.items() if found for line in (row("heading", i18n(f"loose.{key}")), *found)]
    shown = (*map(identity, asked + held), *map(identity, pulls))
    return Reply(tuple(rows), shown) if rows else say(i18n("loose.none"))


@skill("answered")
async def answered(request: Request) -> Reply:
    """For a question that was answered where Daybook could not hear it."""
    fact = await request.view.fact(request.argument)
    if fact is None or fact.valid_to or not _is_put_to_all(fact.first) or fact.first.speaker != request.asker:
        return say(request.i18n("loose.gone"))
    asked, key = fact.first, digest(request.episode.id, "answered")
    press = replace(request.episode, id=key, role=Role.ACTION, place=asked.place, scope=asked.scope, text="")
    ending = Reading(kind=fact.kind, act=Act.DROP, text="", excerpt="", owner=fact.owner, linked=True, about=fact.id)
    await request.services.memory.record(replace(press, shown=(), transient=False, uses=(asked.episode,)), [ending])
    undo = " ".join(claim.id for claim in await request.view.claims(episodes=[key]))
    return say(request.i18n("loose.closed"), request.i18n.button("undo", undo))
