"""Someone's stand-up, written with no model from what the round's channel may see, and shown to them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from bot.core.places import Destination
from bot.core.store.options import Round
from bot.people.standups import SECTIONS, About, Line, Section, Standup, Standups
from bot.reply import Button, Reply, Row, Span, row
from bot.reply.catalogue import Localizer
from bot.reply.plain import title_of
from bot.reply.prose import address_of
from bot.skills.day.plan import Item, plan
from bot.skills.day.today import note_stale_github
from bot.skills.reports.work import DONE, Work, work_between
from bot.skills.request import Request
from bot.skills.round.calendar import posts_at
from bot.skills.team.heads_up import whom_to_ask
from bot.skills.team.readers import for_channel
from integrations.slack.directory import Channel
from memory.domain.absence import leaves
from memory.domain.claims import Kind
from memory.domain.dates.when import FRIDAY
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import shorten
from memory.learn.offline.headings import find_headings
from memory.recall.evidence import episodes_behind, identity
from memory.redact import redact

MOST_LINES, TITLE = 8, 160
LONGEST_BREAK = 31
_NOT_TODAY = ("requested", "unaccepted", "unanswered", "to_close", "waiting", "stale", "chore")


@dataclass(frozen=True)
class Turn:
    """One person's part in one day's round."""

    request: Request
    channel: Channel
    round: Round
    day: date

    @property
    def store(self) -> Standups:
        return Standups(self.request.services.memory)

    async def versions(self) -> list[Standup]:
        """Its drafts and its answer, oldest first."""
        own = await self.store.of(self.request.asker.id)
        return [one for one in own if (one.about.round, one.about.day) == (self.round.id, self.day)]


async def first_draft(turn: Turn, key: str, own: Sequence[Line] = (), replies: Sequence[str] = ()) -> Standup:
    """`own` are lines that they have written themselves, in `replies` or a form."""
    request = await for_channel(turn.request, turn.channel.id)
    i18n, me = request.i18n, request.asker
    work = await work_between(request.view, i18n, await _last_working_day(turn), turn.day, [me.id])
    earlier = (one for one in await turn.store.of(me.id) if one.about.round == turn.round.id)
    posted = (one for one in earlier if one.about.state == "posted" and one.about.day < turn.day)
    told = {line.evidence for one in posted for line in one.lines if line.section == "done"}
    done = [item for item in work if _is_done(item) and identity(item.evidence) not in told]
    blocked = [item.evidence for item in work if item.section == "blocked" and isinstance(item.evidence, Fact)]
    planned = [item for item in await plan(request.view, i18n, request.holidays) if item.reason not in _NOT_TODAY]
    held = await _blockers(request, turn.channel.id, blocked[:MOST_LINES])
    found: dict[Section, list[tuple[Fact | Task, str]]] = {
        "done": [(w.evidence, _done(w, i18n)) for w in sorted(done, key=lambda w: w.section == "reviewed")],
        "today": [(item.evidence, _planned(item, i18n)) for item in planned],
        "blockers": [(fact, held.lines.get(fact.id, "")) for fact in blocked],
    }
    listed = [(section, item, text) for section, items in found.items() for item, text in items[:MOST_LINES]]
    if more := sum(map(len, found.values())) - len(listed):
        request.notes[i18n("round.more", count=more)] = None
    await note_stale_github(request)
    evidence = [*(item for _, item, _ in listed), *held.tasks]
    about = About(
        round=turn.round.id,
        day=turn.day,
        language=i18n.language,
        evidence=tuple(dict.fromkeys(map(identity, evidence))),
        sources=tuple(dict.fromkeys(episodes_behind(evidence))),
        replies=tuple(replies),
    )
    lines = [Line(section, redact(text), identity(item), address_of(item)) for section, item, text in listed]
    return await turn.store.add(key, me, request.own_place, about, [*lines, *own])


def reworded(old: Sequence[Line], texts: Mapping[Section, Sequence[str]]) -> list[Line]:
    """A line that is as it was keeps its source."""
    known = {line.text: line for line in old}
    parts = ((section, part) for section in SECTIONS for text in texts[section] for part in text.splitlines())
    tidy = ((section, re.sub(r"^[-•◦] ", "", " ".join(redact(part).split()))) for section, part in parts)
    return [replace(known.get(text, Line(section, text)), section=section) for section, text in tidy if text]


def preview(turn: Turn, draft: Standup, lead: str = "") -> Reply:
    i18n, value = turn.request.i18n, f"round:{draft.episode.id}"
    heading = i18n("round.draft", channel=turn.channel.name, date=i18n.day(turn.day))
    due = posts_at(turn.round, turn.day)
    how = i18n("round.how", time=i18n.moment(due)) if due > i18n.now else i18n("round.how_late")
    buttons = tuple(Button(name, i18n(f"round.{name}"), value) for name in ("post", "edit", "skip"))
    return Reply(
        (
            *([row("text", lead)] if lead else []),
            row("heading", heading),
            *standup_rows(draft.lines, i18n),
            row("note", "" if draft.lines else f"{i18n('round.empty')} ", how, buttons=buttons),
        )
    )


def standup_rows(lines: Sequence[Line], i18n: Localizer, sections: Collection[Section] = SECTIONS) -> Iterator[Row]:
    if not lines:
        yield row("text", i18n("round.nothing"))
    for section in sections:
        if found := [line for line in lines if line.section == section]:
            yield row("note", i18n(f"round.{section}"))
            yield from (row("bullet", *spans(line, i18n)) for line in found)


def spans(line: Line, i18n: Localizer) -> tuple[Span | str, ...]:
    return (line.text, " ", Span(f"[{i18n('fact.source')}]", line.url)) if line.url else (line.text,)


async def is_away(request: Request, day: date) -> bool:
    return bool(leaves(await _states(request), day, day, half_days=False))


async def _states(request: Request) -> list[Fact]:
    """As they know them. To learn their channels takes a call that Slack limits, so it is made only if it matters."""
    memory, viewer, me = request.services.memory, request.view.viewer, [request.asker.id]
    view = memory.view(replace(viewer, places=viewer.places | {request.own_place}))
    since = request.i18n.today - timedelta(days=LONGEST_BREAK)
    anywhere = leaves(await (await memory.everywhere()).facts([Kind.STATE], me, history=True), since, date.max)
    if any(claim.place not in view.viewer.places for fact in anywhere for claim in fact.claims):
        view = await request.private_view()
    return await view.facts([Kind.STATE], me, history=True)


async def _last_working_day(turn: Turn) -> date:
    states = await _states(turn.request)
    for day in (turn.day - timedelta(days=back) for back in range(1, LONGEST_BREAK + 1)):
        if (
            day.weekday() <= FRIDAY
            and day not in turn.request.holidays
            and not leaves(states, day, day, half_days=False)
        ):
            break
    return day


def _is_done(item: Work) -> bool:
    promise = item.evidence.commitment if isinstance(item.evidence, Fact) else None
    finished = promise is None or not (promise.is_open or promise.drop)
    return item.section in (*DONE, "unmerged") or (item.section in ("unplanned", "slipped") and finished)


def _title(item: Fact | Task) -> str:
    return shorten(f"{item.ref} {item.title}" if isinstance(item, Task) else title_of(item), TITLE)


def _done(item: Work, i18n: Localizer) -> str:
    if isinstance(item.evidence, Task):
        return f"{i18n(f'worklog.{item.section}')}: {_title(item.evidence)}"
    return _title(item.evidence) + (f" · {i18n('round.unmerged')}" if item.section == "unmerged" else "")


def _planned(item: Item, i18n: Localizer) -> str:
    work = item.evidence
    if isinstance(work, Task):
        return i18n("round.review", title=_title(work)) if item.reason in ("review", "holds_up") else _title(work)
    day = work.target and work.target.day
    return _title(work) + (f" · {i18n('fact.target', date=i18n.day(day))}" if day else "")


@dataclass(frozen=True)
class _Held:
    lines: dict[str, str]
    tasks: list[Task]


async def _blockers(request: Request, channel: str, facts: Sequence[Fact]) -> _Held:
    """Each with who can clear it: whom it waits on, or else whoever has the next move on the task that it waits for."""
    i18n, me, held = request.i18n, request.asker.id, _Held({}, [])
    to = Destination(user=me, channel=channel, alone=False)
    names = {one.person.id: one.person.name for one in await request.services.access.people(to)} if facts else {}
    for fact in facts:
        promise = fact.commitment
        wait = (promise and promise.wait) or fact.first
        tasks = await request.view.tasks(refs=wait.blockers if promise else wait.tasks, states=["open"])
        held.tasks.extend(tasks)
        users = {wait.waits_on.id} if wait.waits_on else {user for task in tasks for user in _next_move(task, me)}
        parts = [blocker_title(fact)]
        if promise and promise.condition:
            parts.append(i18n("fact.condition", condition=shorten(promise.condition, TITLE)))
        if who := ", ".join(sorted(names[user] for user in users - {me} if user in names)):
            parts.append(i18n("round.can_clear", names=shorten(who, 60)))
        held.lines[fact.id] = " · ".join(parts)
    return held


def blocker_title(fact: Fact) -> str:
    """The rules keep the heading that it stood under."""
    heading = next((found.end for found in find_headings(fact.text) if found.start == 0), 0)
    return shorten(fact.text[heading:] or fact.text, TITLE)


def _next_move(task: Task, me: str) -> Collection[str]:
    if task.is_change and task.reviewers - {me} and not task.draft:
        return task.reviewers
    return (not task.is_change and task.assignees) or [whom_to_ask(task, me) or me]
