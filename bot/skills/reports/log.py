"""One person's work log, with the model's summary on top, from what the request's audience may see."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from bot.reply import Reply, row
from bot.skills.day.summary import summarise, tasks_of, titles
from bot.skills.reports.lines import work_rows
from bot.skills.reports.work import DONE, SECTIONS, Work, work_between
from bot.skills.request import Request
from bot.skills.translation import translated
from memory.domain.claims import Kind, day_end, day_start
from memory.recall.evidence import identity
from memory.recall.recipes import LOG, Query

MONTH = timedelta(days=31)
SELF_REVIEW = replace(LOG, limit=20, tokens=45_000)
SEARCHED_FOR = 30


@dataclass(frozen=True)
class Log:
    reply: Reply
    work: list[Work]
    context: tuple[str, ...] = ()
    """What else its summary drew on."""


async def log_of(request: Request, first: date, last: date, *, translating: bool = False) -> Log:
    i18n, asker = request.i18n, request.asker
    work, days = await work_between(request.view, i18n, first, last, [asker.id]), i18n.period(first, last)
    done = sum(item.section in DONE for item in work)
    heading = row("heading", i18n("worklog.heading", name=asker.name, period=days, count=done))
    if not work:
        return Log(Reply((heading, row("text", i18n("worklog.empty")))), work)
    # If the prompt has no room for everything, it is the reviews that are left out.
    order = sorted(SECTIONS, key=lambda name: name == "reviewed")
    lists = {name: found for name in order if (found := [item.evidence for item in work if item.section == name])}
    chief = [item for found in lists.values() for item in found][:SEARCHED_FOR]
    start, end = day_start(first, asker.zone), day_end(last, asker.zone)
    query = Query(text=titles(chief), people=(asker.id,), tasks=tasks_of(chief), since=start, until=end)
    name, recipe = ("self_review", SELF_REVIEW) if last - first > MONTH else ("worklog", LOG)
    projects = list(dict.fromkeys(item.project for item in work if item.project))
    summary = await summarise(request, name, recipe, lists, query, period=days, projects=projects)
    beside = await translated(request, (item.title for item in work), i18n.language) if translating else {}
    earliest = await request.view.claims(kinds=[Kind.EVENT], owners=[asker.id], oldest=1)
    if earliest and earliest[0].said_at > start + MONTH:
        request.note("record_begins", date=i18n.day(earliest[0].said_at))
    rows = (heading, *summary.rows, *work_rows(work, i18n, beside))
    return Log(Reply(rows, tuple(identity(item.evidence) for item in work)), work, summary.shown)
