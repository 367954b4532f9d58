"""Done, Move, Drop, Confirm, Share, Accept and Decline: buttons that do what the words do, for those who may."""

from dataclasses import replace

from bot.core.places import user_place
from bot.reply import Field, Form, Reply, row, say
from bot.reply.plain import plain
from bot.skills.common_buttons import REQUEST, leave_warnings, may_confirm, unshared_move
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.claims import PROMISES, Act, Claim, Dated, Kind, Reading
from memory.domain.dates import find_dates, vague_words
from memory.domain.episodes import Role, digest
from memory.domain.facts import Fact

PRESSED_AT = "pressed:"
"""In an Undo's value: all that one press did, which can be more ids than a button holds."""


@skill("done")
async def done(request: Request) -> Reply:
    return await change(request, Act.REPORT)


@skill("drop")
async def drop(request: Request) -> Reply:
    return await change(request, Act.DROP)


@skill("confirm")
async def confirm(request: Request) -> Reply:
    return await change(request, Act.CHECK)


@skill("decline")
async def decline(request: Request) -> Reply:
    return await answer_request(request, Act.DROP)


async def answer_request(request: Request, act: Act) -> Reply:
    i18n, fact = request.i18n, await request.view.fact(request.argument.removeprefix(REQUEST))
    if fact is None or fact.commitment is None:
        return say(i18n("promise.gone"))
    if fact.commitment.asked_of(request.asker, i18n.now):
        return await _changed(request, fact, await act_on(request, fact, act))
    asked = fact.commitment.offer.counterpart if fact.commitment.offer else fact.owner
    if asked and asked != request.asker:
        return say(i18n("promise.not_asked", name=asked.name))
    return Reply((row("text", i18n("promise.answered")), plain(fact, i18n)))


@skill("move", opens_form=True)
async def move(request: Request) -> Reply:
    i18n = request.i18n
    if refusal := _refusal(request, await request.view.fact(request.argument), Act.MOVE):
        return refusal
    fields = (
        Field("date", i18n("promise.new_date")),
        Field("reason", i18n("promise.reason"), optional=True),
    )
    return Reply(form=Form("moved", i18n("promise.move"), i18n("button.move"), request.argument, fields))


@skill("moved")
async def moved(request: Request) -> Reply:
    answers = request.answers
    words = answers["date"].strip()
    if dates := find_dates(words, request.asker.local(request.i18n.now), holidays=request.holidays):
        when = Dated(dates[-1].words, dates[-1].due, dates[-1].at)
    elif vague_words(words):
        when = Dated(words)
    else:
        return say(request.i18n("promise.bad_date", words=words), request.i18n.button("move", request.argument))
    return await change(request, Act.MOVE, when, answers["reason"])


@skill("share")
async def share(request: Request) -> Reply:
    """Show a private move's date where the promise was made. Its reason and its words stay private."""
    fact = await request.view.fact(request.argument)
    private = user_place(request.asker.id)
    unshared = fact and fact.owner == request.asker and unshared_move(fact, private)
    if not fact or not unshared:
        return say(request.i18n("promise.nothing_to_share"))
    await act_on(request, fact, Act.MOVE, unshared.when)
    return say(request.i18n("promise.shared"))


async def act_on(request: Request, fact: Fact, act: Act, when: Dated | None = None, reason: str = "") -> list[Claim]:
    """Record the act in each place where the promise was made, so that everyone who saw it sees this too."""
    memory = request.services.memory
    made = [
        claim for claim in fact.claims if claim is fact.first or (claim.act in {*PROMISES, Act.OFFER} and claim.excerpt)
    ]
    promised = {claim.place: claim for claim in reversed(made)}
    ids = []
    for place, promise in promised.items():
        ids.append(digest(request.episode.id, place, fact.id))
        episode = replace(
            request.episode,
            id=ids[-1],
            role=Role.ACTION,
            place=place,
            scope=promise.scope,
            text="",
            shown=(),
            transient=False,
            uses=(promise.episode,),
        )
        reading = Reading(
            kind=Kind.COMMITMENT,
            act=act,
            text="",
            excerpt="",
            owner=fact.owner,
            about=promise.id,
            when=when,
            reason=reason,
        )
        await memory.record(episode, [reading])
    return await request.view.claims(episodes=ids)


async def change(request: Request, act: Act, when: Dated | None = None, reason: str = "") -> Reply:
    fact = await request.view.fact(request.argument)
    if (refusal := _refusal(request, fact, act)) or fact is None:
        return refusal or Reply()
    return await _changed(request, fact, await act_on(request, fact, act, when, reason))


async def _changed(request: Request, fact: Fact, claims: list[Claim]) -> Reply:
    i18n = request.i18n
    undo = i18n.button("undo", " ".join(claim.id for claim in claims))
    changed = await request.view.fact(fact.id) or fact
    return Reply(
        (
            row("text", i18n("remember.noted")),
            plain(changed, i18n, buttons=(undo,)),
            *await leave_warnings(request, [changed]),
        ),
        (fact.id,),
    )


def _refusal(request: Request, fact: Fact | None, act: Act) -> Reply | None:
    i18n = request.i18n
    if fact is None or (commitment := fact.commitment) is None:
        return say(i18n("promise.gone"))
    if act is Act.CHECK:
        if not may_confirm(commitment, request.asker):
            return say(i18n("promise.own_check"))
        settled = bool(commitment.drop or commitment.confirmation)
    elif fact.owner != request.asker:
        return say(i18n("promise.not_yours", name=fact.owner.name))
    else:
        settled = not commitment.is_open
    return Reply((row("text", i18n("promise.settled")), plain(fact, i18n))) if settled else None
