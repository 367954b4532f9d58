"""Consent: opting out, pausing, threads that are off the record or isolated, and how long things are kept."""

import re
from datetime import timedelta

from bot.places import thread_place
from bot.reply import Reply, say
from bot.skills import Request
from bot.skills.forgetting import thread_episodes
from bot.skills.settings import refusal_to_manage

LONGEST_DAYS = 36_500
_UNITS = {"m": 1 / 60, "분": 1 / 60, "h": 1, "시": 1, "d": 24, "일": 24, "w": 168, "주": 168}


async def opt_out(request: Request) -> Reply:
    await request.services.people.set(request.asker.id, opted_out=True)
    return say(request.voice("consent.opted_out"))


async def opt_in(request: Request) -> Reply:
    people, now = request.services.people, request.voice.now
    paused = (await people.get(request.asker.id)).paused
    await people.set(request.asker.id, opted_out=False, paused=paused and (paused[0], min(paused[1], now)))
    return say(request.voice("consent.opted_in"))


async def pause(request: Request) -> Reply:
    found = re.fullmatch(r"(?:for )?(\d{1,3}) ?(m(?!o)|[hdw분시일주])\w*", request.argument.lower() or "1h")
    if found is None:
        return say(request.voice("consent.pause_usage"))
    until = request.voice.now + timedelta(hours=int(found[1]) * _UNITS[found[2]])
    await request.services.people.set(request.asker.id, paused=(request.episode.said_at, until))
    return say(request.voice("consent.paused", time=request.voice.moment(until)))


async def off_record(request: Request) -> Reply:
    services = request.services
    if not request.episode.thread:
        return say(request.voice("consent.in_a_thread"))
    await services.threads.set(request.episode.thread, mode="off_record", set_by=request.asker.id)
    await services.memory.forget([episode.id for episode in await thread_episodes(request)])
    return say(request.voice("consent.off_record"))


async def isolate(request: Request) -> Reply:
    services, episode = request.services, request.episode
    if not episode.thread:
        return say(request.voice("consent.in_a_thread"))
    if refusal := await _refusal_to_loosen(request, "off_record"):
        return refusal
    await services.threads.set(episode.thread, mode="isolated", set_by=request.asker.id)
    ids = [said.id for said in await thread_episodes(request)]
    await services.memory.journal.relocate(ids, thread_place(episode.place, episode.thread))
    return say(request.voice("consent.isolated"))


async def on_record(request: Request) -> Reply:
    if refusal := await _refusal_to_loosen(request, "off_record", "isolated"):
        return refusal
    await request.services.threads.reset(request.episode.thread)
    return say(request.voice("consent.on_record"))


async def retention(request: Request) -> Reply:
    voice, services = request.voice, request.services
    found = re.fullmatch(r"(workspace |전체 )?(?:(\d{1,5}) ?(?:d|days?|일)?|off|끄기)", request.argument.lower())
    days = int(found[2]) if found and found[2] else None
    if found is None or (days is not None and not 0 < days <= LONGEST_DAYS):
        return say(voice("consent.retention_usage"))
    if refusal := await refusal_to_manage(request, admin=True, channel=not found[1]):
        return refusal
    if found[1]:
        await services.workspace.set("", retention_days=days)
    else:
        await services.channels.set(request.to.channel, retention_days=days)
    where = voice("consent.workspace" if found[1] else "consent.channel")
    return say(
        voice("consent.retention", where=where, days=days) if days else voice("consent.no_retention", where=where)
    )


async def _refusal_to_loosen(request: Request, *modes: str) -> Reply | None:
    options = await request.services.threads.get(request.episode.thread)
    return (
        say(request.voice("consent.set_by_another"))
        if options.mode in modes and options.set_by != request.asker.id
        else None
    )
