"""Consent: opting out, pausing, threads that are off the record or isolated, and how long things are kept."""

import re
from datetime import datetime, timedelta

from bot.core.places import thread_place, user_place
from bot.people.consent import hold_thread
from bot.people.withdrawals import NO_END
from bot.phrases.privacy_requests import ASIDE, is_aside
from bot.reply import Reply, say
from bot.services import Services
from bot.skills.account.forgetting import privately, tell_of_reminders, thread_episodes, withdraw
from bot.skills.account.settings import refusal_to_manage
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.episodes import Episode

LONGEST_DAYS = 36_500
_UNITS = {"m": 1 / 60, "분": 1 / 60, "h": 1, "시": 1, "d": 24, "일": 24, "w": 168, "주": 168}
_SPELLED = {"half an hour": "30m", "an hour": "1h", "a day": "1d", "a week": "1w", "한 시간": "1h", "한시간": "1h"}
_SPELLED |= {"하루": "1d", "일주일": "1w", "": "1h"}


@skill("opt_out")
async def opt_out(request: Request) -> Reply:
    return say(request.i18n("consent.opted_out")).plus(*await withdraw(request, paused_until=NO_END))


@skill("opt_in")
async def opt_in(request: Request) -> Reply:
    return await _resume(request, opted_in=True)


@skill("pause")
async def pause(request: Request) -> Reply:
    if (hours := pause_hours(request.argument)) is None:
        return say(request.i18n("consent.pause_usage"))
    return await _pause(request, hours, "consent.paused")


def pause_hours(length: str) -> float | None:
    found = re.fullmatch(r"(\d{1,3}) ?(m(?!o)|[hdw분시일주])\w*", _SPELLED.get(length.lower(), length.lower()))
    return int(found[1]) * _UNITS[found[2]] if found else None


@skill("off_record")
async def off_record(request: Request) -> Reply:
    if request.argument == ASIDE:
        return await privately(request, say(request.i18n("consent.aside")))
    if _tops_a_dm(request):
        await _off_record_until(request, request.episode.said_at + timedelta(hours=1))
        return await _pause(request, 1, "consent.off_record_dm")
    if not request.episode.thread:
        return say(request.i18n("consent.in_a_thread"))
    await hold_thread(request.services, request.episode, "off_record")
    await tell_of_reminders(request, said := await thread_episodes(request))
    await request.services.memory.forget([episode.id for episode in said])
    return say(request.i18n("consent.off_record"))


async def is_off_record(services: Services, episode: Episode) -> bool:
    """By its own words, its thread, or its speaker's hour off the record. A plain pause or an opt-out is not."""
    if not episode.transient:
        return False
    held = [await services.threads.get(key) for key in (episode.thread, user_place(episode.speaker.id))]
    marked = is_aside(episode.text) or episode.masked  # a mask may have taken the mark with a secret
    return marked or any(options.covers("off_record", episode.said_at) for options in held)


async def _off_record_until(request: Request, end: datetime) -> None:
    """It is kept like a thread's, under the person's own place."""
    await request.services.threads.set(request.own_place, lifted={"off_record": end})


@skill("isolate")
async def isolate(request: Request) -> Reply:
    episode = request.episode
    if not episode.thread or _tops_a_dm(request):
        return say(request.i18n("consent.in_a_thread"))
    options = await hold_thread(request.services, request.episode, "isolated")
    ids = [said.id for said in await thread_episodes(request)]
    await request.services.memory.journal.relocate(ids, thread_place(episode.place, episode.thread))
    return say(request.i18n("consent.set_by_another" if "off_record" in options.holds.values() else "consent.isolated"))


@skill("on_record")
async def on_record(request: Request) -> Reply:
    if _tops_a_dm(request):
        return await _resume(request, resumed=True)  # it ends a pause, and never an opt-out
    if not request.episode.thread:
        return say(request.i18n("consent.in_a_thread"))
    return say(
        request.i18n(
            "consent.set_by_another"
            if (await hold_thread(request.services, request.episode, None)).holds
            else "consent.on_record"
        )
    )


@skill("retention", command="retention|보관 ?기간", arguments=r"(?:\S+ )?(?:\d+ ?\w*|off|끄기)")
async def retention(request: Request) -> Reply:
    return await set_retention(request)


async def set_retention(request: Request, *, dry_run: bool = False) -> Reply:
    """A dry run returns the refusal, or else an empty reply."""
    i18n, services = request.i18n, request.services
    found = re.fullmatch(r"(workspace |전체 )?(?:(\d{1,5}) ?(?:d|days?|일)?|off|끄기)", request.argument.lower())
    days = int(found[2]) if found and found[2] else None
    if found is None or (days is not None and not 0 < days <= LONGEST_DAYS):
        return say(i18n("consent.retention_usage"))
    if refusal := await refusal_to_manage(request, admin=True, channel=not found[1]):
        return refusal
    if dry_run:
        return Reply()
    if found[1]:
        await services.workspace.set("", retention_days=days)
    else:
        await services.channels.set(request.to.channel, retention_days=days)
    where = i18n("consent.workspace" if found[1] else "consent.channel")
    return say(i18n("consent.retention", where=where, days=days) if days else i18n("consent.no_retention", where=where))


def _tops_a_dm(request: Request) -> bool:
    """There each message starts a thread of its own, so a mode for the thread would cover nothing."""
    return not request.episode.in_reply and request.to.channel[:1] in ("", "D")


async def _pause(request: Request, hours: float, text: str) -> Reply:
    i18n, receipt = (
        request.i18n,
        await withdraw(request, paused_until=request.episode.said_at + timedelta(hours=hours)),
    )
    options = await request.services.people.get(request.asker.id)
    if options.opted_out:
        return say(i18n("consent.opted_out")).plus(*receipt)
    return say(i18n(text, time=i18n.moment(max(end for _, end in options.paused)))).plus(*receipt)


async def _resume(request: Request, **how: bool) -> Reply:
    receipt = await withdraw(request, **how)
    if (await request.services.threads.get(request.own_place)).covers("off_record", request.episode.said_at):
        await _off_record_until(request, request.episode.said_at)
    still_out = (await request.services.people.get(request.asker.id)).opted_out
    return say(request.i18n("consent.opted_out" if still_out else "consent.opted_in")).plus(*receipt)
