"""`/worklog`: the work in a range, counted by the journal, with a link on each line."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from bot.reply import Reply, Row, row, say
from bot.reply.plain import plain, task_link
from bot.skills import Request
from bot.skills.summary import summarise, tasks_of, titles
from bot.skills.today import note_stale_github
from memory.domain.claims import Act, Kind, day_end, day_start
from memory.domain.commitments import Status
from memory.domain.dates import read_range
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import shorten
from memory.recall.evidence import identity
from memory.recall.recipes import LOG, Query

SECTIONS = ("merged", "closed", "confirmed", "reported", "reviewed", "opened")


@dataclass(frozen=True)
class Work:
    section: str
    evidence: Fact | Task
    at: datetime


async def worklog(request: Request) -> Reply:
    voice, asker = request.voice, request.asker
    period = read_range(request.argument or "this week", asker.local(voice.now))
    if period is None:
        return say(voice("worklog.bad_range", range=shorten(request.argument, 80)))
    start, end = day_start(period.first, asker.zone), day_end(period.last, asker.zone)
    work = await work_between(request, start, end)
    evidence = [item.evidence for item in work]
    rows = [
        row(
            "heading",
            voice("worklog.heading", period=voice.period(period.first, period.last), count=len(work)),
        )
    ]
    if work:
        query = Query(text=titles(evidence), people=(asker.id,), tasks=tasks_of(evidence), since=start, until=end)
        days = [asker.local(item.at).date() for item in work]
        rows += await summarise(request, "worklog", LOG, {"work": evidence}, query, days)
    else:
        rows.append(row("text", voice("worklog.empty")))
    sections = defaultdict(list)
    for item in work:
        sections[item.section].append(_row(item, request))
    for name in filter(sections.__contains__, SECTIONS):
        rows += [row("heading", f"{voice(f'worklog.{name}')} ({len(sections[name])})"), *sections[name]]
    await note_stale_github(request)
    return Reply(tuple(rows), tuple(map(identity, evidence)))


async def work_between(request: Request, start: datetime, end: datetime) -> list[Work]:
    """Each piece of work once: a merged PR is not also an opened one, nor the promise that it kept."""
    view, me = request.view, [request.asker.id]
    seen = [
        c for c in await view.claims(kinds=[Kind.EVENT], owners=me, since=start, until=end) if c.reader == "tracker"
    ]
    tasks = {task.ref: task for task in await view.tasks(refs={claim.tasks[0] for claim in seen})}
    by_task: dict[str, Work] = {}
    for claim in seen:
        task = tasks.get(claim.tasks[0])
        if task is None or claim.act not in SECTIONS:
            continue
        undone = claim.act is Act.CLOSED and task.state != "closed"
        if not undone and (task.is_change or claim.act is not Act.OPENED):
            by_task[task.ref] = Work(claim.act, task, claim.said_at)
    finished = {ref for ref, item in by_task.items() if item.section in (Act.MERGED, Act.CLOSED)}
    work = list(by_task.values())
    for fact in await view.facts([Kind.COMMITMENT], me):
        commitment = fact.commitment
        result = commitment.report or commitment.confirmation if commitment else fact.first
        linked = commitment.tasks if commitment else fact.first.tasks
        if (
            result
            and fact.status is not Status.DROPPED
            and start <= result.effective_at <= end
            and finished.isdisjoint(linked)
        ):
            work.append(Work("confirmed" if fact.status is Status.CONFIRMED else "reported", fact, result.effective_at))
    return sorted(work, key=lambda item: item.at)


def _row(item: Work, request: Request) -> Row:
    if isinstance(item.evidence, Task):
        return row("bullet", task_link(item.evidence), f" · {request.voice.day(item.at)}")
    return plain(item.evidence, request.voice, named=False)
