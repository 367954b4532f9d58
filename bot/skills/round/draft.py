"""Someone's stand-up, written with no model from what the round's channel may see, and shown to them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from bot.core.store.options import Round
from bot.people.standups import SECTIONS, About, Line, Section, Standup, Standups
from bot.reply import Button, Reply, Row, Span, row
from bot.reply.catalogue import Localizer
from bot.skills.day.plan import plan
from bot.skills.day.today import note_stale_github
from bot.skills.reports.work import DONE, Work, work_between
from bot.skills.request import Request
from bot.skills.round.calendar import posts_at
from bot.skills.round.lines import blocker_line, done_line, planned_line, with_names
from bot.skills.team.readers import for_channel
from integrations.slack.directory import Channel
from memory.domain.absence import leaves
from memory.domain.claims import Kind
from memory.domain.dates.when import FRIDAY
from memory.domain.episodes import digest
from memory.domain.facts import Fact
from memory.recall.evidence import identity
from memory.redact import redact

MOST_LINES = 8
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

    async def latest(self) -> Standup | None:
        """Their newest words, whichever draft they answer."""
        return next((one for one in reversed(await self.versions()) if one.about.state != "skipped"), None)

    async def add_draft(self, key: str, about: About, lines: Sequence[Line]) -> Standup:
        request, about = self.request, about.model_copy(update={"state": "draft"})
        lines = await with_names(request, self.channel.id, lines)
        return await self.store.add(key, request.asker, request.own_place, about, lines)


async def first_draft(turn: Turn, key: str) -> Standup:
    request, i18n = turn.request, turn.request.i18n
    found = await known_lines(turn)
    lines = [line for section in SECTIONS for line in [one for one in found if one.section == section][:MOST_LINES]]
    if more := len(found) - len(lines):
        request.notes[i18n("round.more", count=more)] = None
    await note_stale_github(await for_channel(request, turn.channel.id))
    about = About(round=turn.round.id, day=turn.day, language=i18n.language, asked_at=i18n.now)
    return await turn.add_draft(key, about, lines)


async def known_lines(turn: Turn) -> list[Line]:
    request = await for_channel(turn.request, turn.channel.id)
    i18n, me = request.i18n, request.asker
    work = await work_between(request.view, i18n, await _last_working_day(turn), turn.day, [me.id])
    earlier = (one for one in await turn.store.of(me.id) if one.about.round == turn.round.id)
    posted = (one for one in earlier if one.about.state == "posted" and one.about.day < turn.day)
    told = {key for one in posted for line in one.lines if line.section == "done" for key in line.evidence}
    done = [item for item in work if _is_done(item) and identity(item.evidence) not in told]
    blocked = [item.evidence for item in work if item.section == "blocked" and isinstance(item.evidence, Fact)]
    planned = [item for item in await plan(request.view, i18n, request.holidays) if item.reason not in _NOT_TODAY]
    return [
        *(done_line(w.evidence, w.section, i18n) for w in sorted(done, key=lambda w: w.section == "reviewed")),
        *(planned_line(item.evidence, item.reason, turn.day, i18n) for item in planned),
        *[await blocker_line(request, turn.channel.id, fact) for fact in blocked],
    ]


def reworded(old: Sequence[Line], texts: Mapping[Section, Sequence[str]], *reply: str) -> list[Line]:
    """A line that is as it was keeps its source. Any other is their own, from the `reply` or else from the form."""
    known = {line.mark: line for line in old}
    parts = ((section, part) for section in SECTIONS for text in texts[section] for part in text.splitlines())
    tidy = dict.fromkeys((name, re.sub(r"^[-•◦] ", "", " ".join(redact(part).split()))) for name, part in parts)
    return [
        replace(known.get(digest(text), Line(section, text, sources=reply)), section=section)
        for section, text in tidy
        if text
    ]


def preview(turn: Turn, draft: Standup, lead: str = "", *offers: Button) -> Reply:
    i18n, value = turn.request.i18n, f"round:{draft.episode.id}"
    heading = i18n("round.draft", channel=turn.channel.name, date=i18n.day(turn.day))
    due = posts_at(turn.round, turn.day)
    how = i18n("round.how", time=i18n.moment(due)) if due > i18n.now else i18n("round.how_late")
    buttons = tuple(Button(name, i18n(f"round.{name}"), value) for name in ("post", "edit", "skip"))
    return Reply(
        (
            *([row("text", lead, buttons=offers)] if lead else []),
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
    text = f"{line.text} · {i18n('round.can_clear', names=line.clears)}" if line.clears else line.text
    return (text, " ", Span(f"[{i18n('fact.source')}]", line.url)) if line.url else (text,)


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
