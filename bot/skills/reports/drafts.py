"""A report on its way to a channel: rebuilt for that audience, shown to its author, and posted as they saw it."""

from dataclasses import dataclass, replace
from datetime import date

from pydantic import TypeAdapter

from bot.core.places import Destination
from bot.reply import Button, Field, Form, Reply, Row, row, say
from bot.reply.catalogue import Language, Localizer
from bot.reply.markdown import from_markdown, to_markdown
from bot.reply.plain import LINE
from bot.skills.common_buttons import unshared_move
from bot.skills.registry import skill
from bot.skills.reports.log import Log, log_of
from bot.skills.reports.work import work_between
from bot.skills.request import Request
from bot.skills.team.readers import for_channel, narrowed, still_sees
from bot.skills.team.report import report_on, team_of
from memory.domain.claims import Kind
from memory.domain.episodes import Episode, Person, Role, digest
from memory.domain.words import shorten
from memory.recall.evidence import episodes_behind, identity

FIELD_CHARACTERS = 2800
MOST_FIELDS = 20
MOST_CHANNELS = 100


@dataclass(frozen=True)
class Draft:
    """A button's value. The text itself is a run in the author's own place, and is erased with its sources."""

    first: date
    last: date
    language: Language
    channel: str = ""
    stored: str = ""
    edited: bool = False
    whose: str = ""
    """A colleague's id, or "#" and the channel of a team. By default it is its author's own."""

    @staticmethod
    def read(value: str) -> "Draft":
        return _DRAFT.validate_json(value)

    def __str__(self) -> str:
        return _DRAFT.dump_json(self).decode()

    def in_the_other_language(self) -> "Draft":
        return replace(self, language="ko" if self.language == "en" else "en")

    def buttons(self, i18n: Localizer) -> tuple[Button, ...]:
        other = self.in_the_other_language()
        first = ("post_report", "edit_report", "destination") if self.channel else ("destination",)
        return (
            *(i18n.button(name, str(self)) for name in first),
            Button("translate", i18n(f"report.in_{other.language}"), str(other)),
            i18n.button("markdown", str(self)),
        )


_DRAFT = TypeAdapter(Draft)


@skill("destination", opens_form=True)
async def destination(request: Request) -> Reply:
    i18n, directory = request.i18n, request.services.directory
    joined = await directory.channels()
    channels = sorted(
        (c for c in (await directory.channels(request.asker.id)).values() if c.id in joined),
        key=lambda c: (c.id != request.to.channel, c.name),
    )
    if not channels:
        return say(i18n("settings.invite_me"))
    field = Field(
        "channel", i18n("report.channel"), choices=tuple((c.id, f"#{c.name}"[:75]) for c in channels[:MOST_CHANNELS])
    )
    return Reply(form=Form("destined", i18n("report.title"), i18n("report.preview"), request.argument, (field,)))


@skill("destined", costly=True)
async def destined(request: Request) -> Reply:
    before = Draft.read(request.argument)
    return await _rebuilt(request, replace(before, channel=request.answers["channel"]), before)


@skill("translate", costly=True)
async def translate(request: Request) -> Reply:
    draft = Draft.read(request.argument)
    return await _rebuilt(request, draft, draft.in_the_other_language())


@skill("markdown")
async def markdown(request: Request) -> Reply:
    draft = Draft.read(request.argument)
    stored = await _stored(request, draft)
    return Reply((row("code", stored.text if stored else to_markdown((await build(request, draft)).reply.rows)),))


@skill("edit_report", opens_form=True)
async def edit_report(request: Request) -> Reply:
    """A text box takes 3,000 characters, so a long report gets several."""
    i18n, stored = request.i18n, await _stored(request, Draft.read(request.argument))
    if stored is None:
        return say(i18n("report.outdated"))
    parts = [""]
    for line in stored.text.splitlines(keepends=True):
        parts += [""] if len(parts[-1] + line) > FIELD_CHARACTERS else []
        parts[-1] += line
    if len(parts) > MOST_FIELDS:
        return say(i18n("report.too_long"))
    fields = tuple(
        Field(f"text{n or ''}", i18n("report.text"), part.rstrip(), optional=bool(n)) for n, part in enumerate(parts)
    )
    return Reply(form=Form("report_edited", i18n("button.edit"), i18n("report.preview"), request.argument, fields))


@skill("report_edited")
async def report_edited(request: Request) -> Reply:
    draft = Draft.read(request.argument)
    if (stored := await _stored(request, draft)) is None:
        return say(request.i18n("report.outdated"))
    text = "\n".join(request.answers.values())
    return await _preview(request, replace(draft, edited=True), replace(stored, text=text), [])


@skill("post_report")
async def post_report(request: Request) -> Reply:
    services, draft = request.services, Draft.read(request.argument)
    stored, to = await _stored(request, draft), Destination(user=request.asker.id, channel=draft.channel, alone=False)
    if stored is None or draft.channel not in await services.directory.channels(request.asker.id):
        return say(request.i18n("report.outdated"))
    if not await still_sees((await _for_its_channel(request, draft)).view, stored.shown, stored.uses):
        return say(request.i18n("report.outdated"))
    signature = row("note", replace(request.i18n, language=draft.language)("report.by", name=request.asker.name))
    await services.outbox.send(f"report-{stored.id}", to, Reply((*from_markdown(stored.text), signature)))
    return say(request.i18n("report.posted"))


async def build(request: Request, draft: Draft) -> Log:
    other, people = draft.language != request.i18n.language, await _people(request, draft)
    request = await _for_its_channel(request, draft)
    if draft.whose:
        return await report_on(request, people, draft.first, draft.last, translating=other)
    return await log_of(request, draft.first, draft.last, translating=other)


async def _people(request: Request, draft: Draft) -> dict[str, Person]:
    if draft.whose.startswith("#"):
        return await team_of(request, draft.whose[1:])
    person = (await request.services.directory.profile(draft.whose)).person if draft.whose else request.asker
    return {person.id: person}


async def _for_its_channel(request: Request, draft: Draft) -> Request:
    request = replace(request, i18n=replace(request.i18n, language=draft.language))
    return await for_channel(request, draft.channel) if draft.channel else request


async def _rebuilt(request: Request, draft: Draft, before: Draft) -> Reply:
    i18n, log = request.i18n, await build(request, draft)
    mine = narrowed(request, request.view.viewer.places - {request.own_place}) if draft.whose else request
    everything = await work_between(mine.view, i18n, draft.first, draft.last, await _people(request, draft))
    shown = (*log.reply.shown, *log.context)
    left_out = sum(
        identity(item.evidence) not in shown
        for item in everything
        if item.section != "reviewed" or not draft.whose.startswith("#")
    )
    run = replace(
        request.episode,
        role=Role.RUN,
        skill="draft",
        text=to_markdown(log.reply.rows),
        shown=shown,
        uses=episodes_behind(await (await _for_its_channel(request, draft)).view.evidence(shown)),
        transient=False,
    )
    notes = [row("note", i18n("report.left_out", count=left_out))] if left_out else []
    for fact in await request.view.facts([Kind.COMMITMENT], [request.asker.id]) if draft.channel else ():
        if fact.id in shown and (move := unshared_move(fact, request.own_place)):
            words = i18n("report.unshared", text=shorten(fact.text, LINE))
            notes.append(row("note", words, buttons=(i18n.button("share", move.id),)))
    if before.edited:
        back = Button("edit_report", i18n("report.back_to_edit"), str(before))
        notes.append(row("note", i18n("report.without_edit"), buttons=(back,)))
    return await _preview(request, replace(draft, edited=False), run, notes)


async def _preview(request: Request, draft: Draft, run: Episode, notes: list[Row]) -> Reply:
    i18n, draft = request.i18n, replace(draft, stored=digest(request.episode.id, "draft"))
    await request.services.memory.record(replace(run, id=draft.stored))
    channel = (await request.services.directory.channels()).get(draft.channel)
    intro = [row("note", i18n("report.draft", channel=channel.name))] if channel else []
    return Reply((*intro, *from_markdown(run.text), *notes, row("note", buttons=draft.buttons(i18n))))


async def _stored(request: Request, draft: Draft) -> Episode | None:
    return next(
        (run for run in await request.view.episodes(ids=[draft.stored], places=[request.own_place]) if run.text), None
    )
