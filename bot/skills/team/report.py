"""The report on a team or a colleague, by project. It counts nothing by person."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from bot.reply import Reply, Row, row
from bot.skills.day.summary import summarise, tasks_of, titles
from bot.skills.reports.lines import work_rows
from bot.skills.reports.log import SEARCHED_FOR, Log
from bot.skills.reports.projects import projects_of
from bot.skills.reports.work import SECTIONS, Work, work_between
from bot.skills.request import Request
from bot.skills.team.readers import for_anyone, narrowed
from bot.skills.team.risks import dependencies, risks_in, why_at_risk
from bot.skills.translation import translated
from memory.domain.claims import Act, Kind, day_end, day_start
from memory.domain.commitments import Status
from memory.domain.episodes import Person
from memory.domain.facts import Fact
from memory.domain.graph.risks import day_of
from memory.recall.evidence import Evidence, distinct, identity
from memory.recall.recipes import LOG, Query

REPORT = replace(LOG, tokens=30_000)
MOST_LINES = 10
"""Of one kind in one project."""
MOST_BACKGROUND = 20
GOALS_AHEAD = timedelta(days=31)


async def team_of(request: Request, channel: str) -> dict[str, Person]:
    """A channel's members. Where Daybook is not in it, as in a DM, all who share a channel with the asker."""
    directory = request.services.directory
    joined = await directory.channels()
    channels = [channel] if channel in joined else joined.keys() & await directory.channels(request.asker.id)
    members = {request.asker.id}.union(*[await directory.members(key) for key in channels])
    return {user: profile.person for user, profile in (await directory.everyone()).items() if user in members}


async def report_on(
    request: Request,
    people: Mapping[str, Person],
    first: date,
    last: date,
    *,
    wishes: str = "",
    translating: bool = False,
) -> Log:
    """With `wishes` the model writes all of it, and without them a summary on top of the list."""
    request = narrowed(request, request.view.viewer.places - {request.own_place})
    i18n, days, alone = request.i18n, request.i18n.period(first, last), len(people) == 1
    work, causes = await team_work(request, people, first, last)
    name = next(iter(people.values())).name
    heading = row("heading", i18n("report.of_person" if alone else "report.of_team", name=name, period=days))
    if not work:
        return Log(Reply((heading, row("text", i18n("team.none")))), work)
    lists: dict[str, Sequence[Evidence]] = {
        section: found for section in SECTIONS if (found := [item.evidence for item in work if item.section == section])
    }
    chief = [item for found in lists.values() for item in found][:SEARCHED_FOR]
    start, end = day_start(first, request.asker.zone), day_end(last, request.asker.zone)
    summary = await summarise(
        replace(request, brief=request.brief and not wishes),
        "for_a_reader" if wishes else "team",
        REPORT,
        lists | {"causes_of_risk": causes, "incidents_and_open_questions": await _background(request, start, end)},
        Query(text=titles(chief), tasks=tasks_of(chief), since=start, until=end),
        period=days,
        about=name if alone else "the team",
        projects=_outline(work),
        **({"wishes": wishes} if wishes else {}),
    )
    shown, context = tuple(identity(item.evidence) for item in work), (*map(identity, causes), *summary.shown)
    if wishes and summary.rows:
        return Log(Reply(summary.rows, (*shown, *context)), work)
    listed, more = _capped(work, request)
    beside = await translated(request, (item.title for item in listed), i18n.language) if translating else {}
    names = {} if alone else {user: person.name for user, person in people.items()}
    return Log(Reply((heading, *summary.rows, *work_rows(listed, i18n, beside, names), *more), shown), work, context)


async def note_private(request: Request, log: Log) -> None:
    """Its reader may see it all, but may be about to pass it on."""
    public = {*map(identity, await (await for_anyone(request)).view.evidence(log.reply.shown))}
    if count := len({*log.reply.shown} - public):
        request.note("has_private", count=count)


async def team_work(
    request: Request, people: Mapping[str, Person], first: date, last: date
) -> tuple[list[Work], list[Evidence]]:
    """With the dates that are nobody's promise, and with what is at risk in its place. Also what puts it at risk."""
    view, i18n, alone = request.view, request.i18n, len(people) == 1
    work = [w for w in await work_between(view, i18n, first, last, people) if alone or w.section != "reviewed"]
    if last < i18n.today - timedelta(days=1):
        return work, []
    found, start = await dependencies(view, i18n.today), day_start(first, request.asker.zone)
    risks = [risk for risk in risks_in(found, i18n, request.holidays) if risk.work.owner.id in people]
    why = {risk.work.id: why_at_risk(risk, i18n) for risk in reversed(risks)}
    listed = {identity(item.evidence) for item in work}
    added = [
        fact
        for fact in found.work
        if fact.id not in listed and fact.owner.id in people
        if fact.id in why or (fact.kind is Kind.GOAL and not alone and (day_of(fact) or last) <= last + GOALS_AHEAD)
    ]
    for fact, project in zip(added, await projects_of(view, added, []) if added else (), strict=True):
        moved = fact.first.act is Act.MOVE and fact.first.said_at >= start
        work.append(Work("moved" if moved else "next", fact, fact.valid_from, fact.owner.id, project))
    work = [
        replace(item, section=item.section if item.section == "slipped" else "at_risk", risk=why[key])
        if (key := identity(item.evidence)) in why
        else item
        for item in work
    ]
    causes = (item for risk in risks for item in risk.evidence)
    return work, distinct(causes, without={identity(item.evidence) for item in work})


async def _background(request: Request, start: datetime, end: datetime) -> list[Fact]:
    """What is nobody's work, and yet explains it."""
    said = await request.view.claims(kinds=[Kind.EVENT, Kind.STATE, Kind.QUESTION, Kind.COMMITMENT], since=start)
    said = [c for c in said if c.said_at <= end and (c.unowned or c.kind is Kind.QUESTION or c.act is Act.REQUEST)]
    facts = (await request.view.effect(said)).facts
    ids = {claim.id for claim in said}
    return [
        fact
        for fact in facts
        if fact.id in ids and not fact.withheld
        if fact.status is Status.REQUESTED or not (fact.commitment or (fact.kind is Kind.QUESTION and fact.valid_to))
    ][-MOST_BACKGROUND:]


def _outline(work: list[Work]) -> dict[str, list[str]]:
    projects: dict[str, list[str]] = {}
    for item in work:
        projects.setdefault(item.project or "other", []).append(item.title[:40])
    return {name: found[: 2 * MOST_LINES] for name, found in projects.items()}


def _capped(work: list[Work], request: Request) -> tuple[list[Work], list[Row]]:
    """The newest of each kind."""
    counts, kept = Counter[tuple[str, str]](), []
    for item in reversed(work):
        counts[item.project, item.section] += 1
        kept += [item] if counts[item.project, item.section] <= MOST_LINES or item.section == "at_risk" else []
    more = len(work) - len(kept)
    return kept[::-1], [row("note", request.i18n("report.more", count=more))] if more else []
