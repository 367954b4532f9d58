"""Undo, Accept, Reject, Edit and "this one": a person's verdict on what was read from a message."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from bot.core.places import user_place
from bot.reply import Field, Form, Reply, row, say
from bot.reply.plain import plain
from bot.skills.common_buttons import REQUEST
from bot.skills.promises.changes import PRESSED_AT, answer_request
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.claims import Act, Claim, Dated, Kind
from memory.domain.dates import find_dates
from memory.domain.episodes import Person, digest
from memory.journal.journal import Verdict
from memory.learn.offline.traits import with_traits


@skill("undo")
async def undo(request: Request) -> Reply:
    return await _judge(request, "undone")


@skill("reject")
async def reject(request: Request) -> Reply:
    return await _judge(request, "rejected")


@skill("accept")
async def accept(request: Request) -> Reply:
    if request.argument.startswith(REQUEST):
        return await answer_request(request, Act.ACCEPT)
    return await _judge(request, "accepted")


@skill("pick")
async def pick(request: Request) -> Reply:
    """Settle a doubt: the claim was about this commitment."""
    claim_id, _, fact_id = request.argument.partition(" ")
    claim = await _claim(request, claim_id)
    if claim is None or claim.speaker != request.asker:
        return say(request.i18n("verdict.not_yours"))
    return await _replace(request, claim, about=fact_id, choices=())


@skill("edit", opens_form=True)
async def edit(request: Request) -> Reply:
    i18n, claim = request.i18n, await _claim(request, request.argument)
    if claim is None or not may_accept(claim, request.asker):
        return say(i18n("verdict.not_yours"))
    fields = [Field("text", i18n("verdict.text"), claim.text)]
    if claim.kind in (Kind.COMMITMENT, Kind.STATE):
        fields.append(Field("date", i18n("verdict.date"), _date_field(claim), optional=True))
    return Reply(form=Form("edited", i18n("button.edit"), i18n("button.save"), claim.id, tuple(fields)))


@skill("edited")
async def edited(request: Request) -> Reply:
    claim, answers = await _claim(request, request.argument), request.answers
    if claim is None or not may_accept(claim, request.asker):
        return say(request.i18n("verdict.not_yours"))
    when, words = claim.when, answers.get("date", "").strip()
    if words != _date_field(claim):
        dates = find_dates(words, request.asker.local(request.i18n.now), holidays=request.holidays)
        when = Dated(words, dates[-1].due, dates[-1].at) if dates else Dated(words) if words else None
    changed = replace(claim, text=answers["text"].strip() or claim.text)
    return await _replace(request, claim, text=changed.text, when=when, traits=with_traits(changed).traits)


def may_accept(claim: Claim, person: Person) -> bool:
    """Nobody can put a promise or a preference in another's mouth where others will see it."""
    if claim.reviewers:
        return person.id in claim.reviewers
    own_word = claim.act in (Act.REPORT, Act.CHECK) or claim.place == user_place(person.id)
    return person == claim.owner or (person == claim.speaker and own_word)


def may_take_back(claim: Claim, person: Person) -> bool:
    """What a colleague said of them. What the colleague saw of their work is the colleague's own word."""
    told = claim.is_hearsay and claim.act not in (Act.CHECK, Act.RESUME)
    return person.id in claim.reviewers or (person == claim.owner and (claim.waits or told))


def _date_field(claim: Claim) -> str:
    when = claim.when
    return "" if when is None else f"{when.day} {when.at:%H:%M}" if when.at else str(when.day or when.words)


async def _claim(request: Request, claim_id: str) -> Claim | None:
    return next((claim for claim in await request.view.claims(ids=[claim_id]) if claim.reader != "tracker"), None)


async def _judge(request: Request, verdict: Verdict) -> Reply:
    me, memory = request.asker, request.services.memory
    if request.argument.startswith(PRESSED_AT):
        at = datetime.fromisoformat(request.argument.removeprefix(PRESSED_AT))
        claims = [
            claim for claim in await request.view.claims(speakers=[me.id], since=at, until=at) if not claim.excerpt
        ]
    else:
        claims = await request.view.claims(ids=request.argument.split())
    if verdict == "undone":
        # The model may have replaced the reading that the button was made for.
        replaced = [claim for claim in claims if claim.withdrawal == "replaced"]
        later = await request.view.claims(episodes={claim.episode for claim in replaced})
        claims += [c for c in later if any(c.excerpt in old.excerpt or old.excerpt in c.excerpt for old in replaced)]
    allowed = [
        claim
        for claim in claims
        if (may_accept(claim, me) if verdict == "accepted" else me == claim.speaker or may_take_back(claim, me))
    ]
    if not allowed:
        return say(request.i18n("verdict.not_yours"))
    for claim in (claim for claim in allowed if claim.is_hearsay and claim.speaker == me):
        fact = await request.view.fact(claim.id)
        if fact and fact.id == claim.id and fact.commitment and not fact.commitment.unanswered:
            return say(request.i18n("verdict.answered", name=fact.owner.name))
    changed = [await memory.review(claim, verdict, me.id) for claim in allowed]
    return await _outcome(request, verdict if any(changed) else "stale", allowed[0].about or allowed[0].id)


async def _replace(request: Request, claim: Claim, **changes: Any) -> Reply:
    now, reviewers = request.i18n.now, tuple(other for other in claim.reviewers if other != request.asker.id)
    instead = replace(
        claim,
        id=digest(claim.id, request.episode.id),
        reader="person",
        recorded_at=now,
        kept_at=None if reviewers else now,
        reviewers=reviewers,
        replaces=(*claim.replaces, claim.id),
        **changes,
    )
    changed = await request.services.memory.review(claim, "replaced", request.asker.id, instead)
    return await _outcome(request, "accepted" if changed else "stale", instead.id)


async def _outcome(request: Request, key: str, claim_id: str) -> Reply:
    fact = await request.unmuted.fact(claim_id)
    return Reply((row("text", request.i18n(f"verdict.{key}")), *([plain(fact, request.i18n)] if fact else [])))
