"""`/worklog`, the weekly report and the stand-up: one list of work, for different periods."""

from dataclasses import replace

from bot.phrases.commands import STANDUP
from bot.reply import Reply, row, say
from bot.skills.day.summary import summarise, tasks_of, titles
from bot.skills.day.today import note_stale_github, previous_working_day
from bot.skills.registry import skill
from bot.skills.reports.drafts import Draft
from bot.skills.reports.work import work_between, work_rows
from bot.skills.request import Request
from memory.domain.claims import day_end, day_start
from memory.domain.dates import read_range
from memory.domain.words import shorten
from memory.recall.evidence import identity
from memory.recall.recipes import LOG, Query


@skill("worklog", rated=True)
async def worklog(request: Request) -> Reply:
    i18n, asker = request.i18n, request.asker
    period = read_range(request.argument or "this week", asker.local(i18n.now), request.holidays)
    if period is None:
        return say(i18n("worklog.bad_range", range=shorten(request.argument, 80)))
    work = await work_between(request.view, i18n, period.first, period.last)
    heading, *rows = work_rows(work, i18n, period.first, period.last)
    evidence = [item.evidence for item in work]
    if work:
        start, end = day_start(period.first, asker.zone), day_end(period.last, asker.zone)
        query = Query(text=titles(evidence), people=(asker.id,), tasks=tasks_of(evidence), since=start, until=end)
        draft = Draft(period.first, period.last, i18n.language)
        days = i18n.period(period.first, period.last)
        rows = [*await summarise(request, "worklog", LOG, {"work": evidence}, query, period=days), *rows]
        rows += [row("note", buttons=draft.buttons(i18n))] if request.to.alone else []
    await note_stale_github(request)
    return Reply((heading, *rows), tuple(map(identity, evidence)))


@skill("standup", command=STANDUP, rated=True)
async def standup(request: Request) -> Reply:
    return await worklog(replace(request, argument=f"{previous_working_day(request)}..{request.i18n.today}"))
