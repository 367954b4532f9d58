"""`/daybook round`: setting a channel's round, ending it, and leaving it for oneself."""

import re
from dataclasses import replace
from datetime import time

from bot.core.places import Destination
from bot.core.store.options import Round
from bot.phrases.commands import HOUR, read_hour
from bot.reply import Reply, row, say
from bot.skills.account.settings import refusal_to_manage
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.round.listing import round_rows, rounds_of, times
from memory.domain.episodes import digest
from memory.domain.words import shorten

_OFF, _LEAVE, _JOIN = ("off", "끄기"), ("leave", "빠지기", "나가기"), ("join", "참여")
_BETWEEN = re.compile(r" ?[,~–-] ?| to | ")
_ARGUMENTS = "|".join((*_OFF, *_LEAVE, *_JOIN, f"{HOUR.pattern}(?:(?:{_BETWEEN.pattern}){HOUR.pattern})?"))


@skill("round", command="(?:stand-?up )?round|(?:스탠드 ?업 )?라운드", arguments=_ARGUMENTS)
async def command(request: Request) -> Reply:
    i18n, words = request.i18n, request.argument.lower()
    if words in _OFF:
        return await end_round(request)
    if words in (*_LEAVE, *_JOIN):
        return await take_part(request, joins=words in _JOIN)
    if not words:
        return await show_round(request)
    halves = [(words[: gap.start()], words[gap.end() :]) for gap in _BETWEEN.finditer(words)]
    for first, second in halves:
        if (ask := read_hour(first)) is not None and (post := read_hour(second)) is not None:
            return await refusal(request, ask, post) or await set_round(request, ask, post)
    if read_hour(words) is not None:
        return say(f"{i18n('round.one_time')} {i18n('round.usage')}")
    unread = [bad for pair in halves for good, bad in (pair, pair[::-1]) if read_hour(good) is not None]
    return say(
        f"{i18n('round.bad_time', words=shorten(min(unread, key=len, default=words), 40))} {i18n('round.usage')}"
    )


async def refusal(request: Request, ask: time, post: time) -> Reply | None:
    if post <= ask:
        return say(request.i18n("round.backwards", ask=f"{ask:%H:%M}", post=f"{post:%H:%M}"))
    return await refusal_to_manage(request, admin=False)


async def proposed(request: Request, ask: time, post: time) -> Round:
    i18n, old = request.i18n, (await request.services.channels.get(request.to.channel)).round
    return Round(
        id=old.id if old else digest("round", request.to.channel),
        ask=ask,
        post=post,
        zone=request.asker.zone,
        language=i18n.language,
        by=request.asker.id,
        since=old.since if old else i18n.now,
    )


async def set_round(request: Request, ask: time, post: time) -> Reply:
    i18n, channels, round = request.i18n, request.services.channels, await proposed(request, ask, post)
    reply = say(i18n("round.set", times=times(round, i18n)))
    if round != (await channels.get(request.to.channel)).round:
        reply = await _announce(
            request, i18n("round.announced", name=request.asker.name, times=times(round, i18n)), reply
        )
        await channels.set(request.to.channel, round=round)
    return reply


async def end_round(request: Request, *, dry_run: bool = False) -> Reply:
    """A dry run returns the refusal, or else an empty reply."""
    i18n, channels = request.i18n, request.services.channels
    if refused := await refusal_to_manage(request, admin=False):
        return refused
    if (await channels.get(request.to.channel)).round is None:
        return say(i18n("round.none_here"))
    if dry_run:
        return Reply()
    await channels.set(request.to.channel, round=None)
    return await _announce(request, i18n("round.stopped", name=request.asker.name), say(i18n("round.ended")))


async def show_round(request: Request) -> Reply:
    here = await _here(request)
    rows = await round_rows(request, here)
    none = row("text", request.i18n("round.none_here" if here else "round.none"), " ", request.i18n("round.usage"))
    return Reply(tuple(rows) or (none,))


async def take_part(request: Request, *, joins: bool, key: str = "") -> Reply:
    """In this channel's round, or from a DM in all of them."""
    i18n, here = request.i18n, await _here(request)
    found = [(c, r) for c, r in await rounds_of(request) if (r.id == key if key else here in ("", c.id))]
    if not found:
        return say(i18n("round.none_here" if here else "round.none"))
    ids, names = {round.id for _, round in found}, ", ".join(f"#{channel.name}" for channel, _ in found)
    await request.services.people.update(
        request.asker.id, lambda old: {"rounds_left": old.rounds_left - ids if joins else old.rounds_left | ids}
    )
    return say(i18n("round.joined" if joins else "round.left", channels=names))


@skill("leave_round")
async def leave(request: Request) -> Reply:
    return await take_part(request, joins=False, key=request.argument)


@skill("join_round")
async def join(request: Request) -> Reply:
    return await take_part(request, joins=True, key=request.argument)


@skill("cancel round")
async def cancel(request: Request) -> Reply:
    for channel, round in await rounds_of(request):
        if request.argument == f"round:{round.id}":
            return await end_round(about(request, channel.id))
    return say(request.i18n("round.over"))


def about(request: Request, channel: str) -> Request:
    """As if it were made in that channel."""
    return replace(request, to=replace(request.to, channel=channel))


async def _here(request: Request) -> str:
    """Empty in a DM."""
    return request.to.channel if request.to.channel in await request.services.directory.channels() else ""


async def _announce(request: Request, text: str, receipt: Reply) -> Reply:
    """A mention is answered by the announcement alone."""
    to = Destination(user=request.asker.id, channel=request.to.channel, alone=False)
    await request.services.outbox.send(f"notice-{request.episode.id}", to, say(text))
    return receipt if request.to.alone else Reply()
