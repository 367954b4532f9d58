"""`/worklog`, the weekly report and the stand-up: one list of work, for different periods."""

import re
from dataclasses import replace

from bot.phrases.commands import STANDUP, TEAM
from bot.reply import Reply, say
from bot.skills.day.today import note_stale_github, previous_working_day
from bot.skills.registry import skill
from bot.skills.reports.drafts import Draft, build
from bot.skills.reports.log import Log
from bot.skills.request import Request
from bot.skills.team.readers import for_channel
from bot.skills.team.report import note_private
from memory.domain.dates import read_range
from memory.domain.words import shorten


@skill("worklog", rated=True)
async def worklog(request: Request) -> Reply:
    i18n, asker = request.i18n, request.asker
    whose, words = await _subject(request)
    period = read_range(words or "this week", asker.local(i18n.now), request.holidays)
    if period is None:
        return say(i18n("report.nobody" if words.startswith("@") else "worklog.bad_range", range=shorten(words, 80)))
    draft = Draft(period.first, period.last, i18n.language, whose=whose)
    log = await _to_pass_on(request, draft) if whose else await build(request, draft)
    await note_stale_github(request)
    return log.reply.with_buttons(*draft.buttons(i18n)) if log.work and request.to.alone else log.reply


async def _to_pass_on(request: Request, draft: Draft) -> Log:
    """A channel's report is made from what that channel may see, also where only its asker is shown it."""
    channel = draft.whose.removeprefix("#")
    in_channel = channel in await request.services.directory.channels()
    log = await build(await for_channel(request, channel) if in_channel else request, draft)
    if request.to.alone and not in_channel:
        await note_private(request, log)
    return log


async def _subject(request: Request) -> tuple[str, str]:
    """Whose log it is, as a draft names them, and the rest of the argument."""
    words = request.argument
    if TEAM.search(words):
        return f"#{request.to.channel}", TEAM.sub("", words).strip()
    known = [one.person for one in await request.services.access.people(request.to)] if words else []
    for person in (*request.episode.mentions, *sorted(known, key=lambda one: -len(one.name))):
        at = "" if request.episode.mentions else "?"
        rest, found = re.subn(
            rf"(?<!\S)@{at}{re.escape(person.name)}(?: ?님)?(?:['’]s|의)?(?!\S)", "", words, flags=re.I
        )
        if found and (f"@{person.name}" in words or not read_range(words, request.i18n.now)):
            return "" if person == request.asker else person.id, rest.strip()
    return "", words


@skill("standup", command=STANDUP, rated=True)
async def standup(request: Request) -> Reply:
    return await worklog(replace(request, argument=f"{previous_working_day(request)}..{request.i18n.today}"))
