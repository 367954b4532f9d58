"""`/worklog`, the weekly report and the stand-up: one list of work, for different periods."""

from dataclasses import replace

from bot.phrases.commands import STANDUP
from bot.reply import Reply, say
from bot.skills.day.today import note_stale_github, previous_working_day
from bot.skills.registry import skill
from bot.skills.reports.drafts import Draft
from bot.skills.reports.log import log_of
from bot.skills.request import Request
from memory.domain.dates import read_range
from memory.domain.words import shorten


@skill("worklog", rated=True)
async def worklog(request: Request) -> Reply:
    i18n, asker = request.i18n, request.asker
    period = read_range(request.argument or "this week", asker.local(i18n.now), request.holidays)
    if period is None:
        return say(i18n("worklog.bad_range", range=shorten(request.argument, 80)))
    log = await log_of(request, period.first, period.last)
    draft = Draft(period.first, period.last, i18n.language)
    await note_stale_github(request)
    return log.reply.with_buttons(*draft.buttons(i18n)) if log.work and request.to.alone else log.reply


@skill("standup", command=STANDUP, rated=True)
async def standup(request: Request) -> Reply:
    return await worklog(replace(request, argument=f"{previous_working_day(request)}..{request.i18n.today}"))
