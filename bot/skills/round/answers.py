"""A draft's buttons. Only Post, and the form's own Post, put anything in a person's name."""

from collections.abc import Sequence

from bot.core.places import channel_place
from bot.people.standups import SECTIONS, Line, Standup, Standups
from bot.reply import Button, Field, Form, Reply, say
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.round.calendar import is_open, posts_at
from bot.skills.round.draft import Turn, preview, reworded
from bot.skills.round.lines import with_names
from bot.skills.round.listing import rounds_of
from bot.skills.round.sources import standing, successors
from memory.domain.episodes import digest


@skill("post round")
async def post(request: Request) -> Reply:
    if isinstance(found := await pressed(request), Reply):
        return found
    turn, draft = found
    kept, _ = await standing(turn, draft)
    if len(kept) < len(draft.about.lines):
        return await redraft(turn, await turn.latest() or draft, "round.outdated")
    return await _post(turn, draft, kept)


@skill("edit round", opens_form=True)
async def edit(request: Request) -> Reply:
    """It opens on their latest words, whichever draft's button they press."""
    if isinstance(found := await pressed(request), Reply):
        return found
    turn, i18n = found[0], found[0].request.i18n
    draft = await turn.latest() or found[1]
    kept, _ = await standing(turn, draft)
    texts = {section: "\n".join(line.text for line in kept if line.section == section) for section in SECTIONS}
    fields = (Field(name, i18n(f"round.field_{name}"), texts[name], optional=True, multiline=True) for name in SECTIONS)
    value = f"round:{draft.episode.id}"
    return Reply(form=Form("round_edited", i18n("round.form"), i18n("round.post"), value, tuple(fields)))


@skill("round_edited")
async def edited(request: Request) -> Reply:
    if isinstance(found := await pressed(request), Reply):
        return found
    turn, draft = found
    kept, lost = await standing(turn, draft)
    typed = reworded([*lost, *kept], {section: [request.answers[section]] for section in SECTIONS})
    lines = [line for line in typed if line.id not in {one.id for one in lost}]
    if lines != typed:
        return preview(turn, await _revised(turn, draft, lines), turn.request.i18n("round.outdated"))
    if request.episode.masked:  # it is no longer what they saw
        return preview(turn, await _revised(turn, draft, lines))
    return await _post(turn, draft, lines)


@skill("take_back")
async def take_back(request: Request) -> Reply:
    """Undoes one reply, and leaves those that came after it."""
    if isinstance(found := await pressed(request), Reply):
        return found
    (turn, after), key = found, request.argument.partition(" ")[2]
    before, latest = await turn.store.get(request.asker.id, key), await turn.latest() or after
    old, lines = (await standing(turn, before))[0] if before else [], (await standing(turn, latest))[0]
    was, became = ({(line.section, line.mark) for line in one} for one in (old, after.lines))
    lines = [line for line in lines if (line.section, line.mark) not in became - was]
    back = [line for line in old if (line.section, line.mark) not in became and line not in lines]
    return preview(turn, await _revised(turn, latest, [*back, *lines]), turn.request.i18n("round.taken_back"))


@skill("skip")
async def skip(request: Request) -> Reply:
    found = await pressed(request, keeps=False)
    return found if isinstance(found, Reply) else await skip_day(*found)


async def skip_day(turn: Turn, draft: Standup) -> Reply:
    withdrawn = any(one.about.state == "posted" for one in await turn.versions())
    await _answer(turn, draft, None)
    return say(turn.request.i18n("round.withdrawn" if withdrawn else "round.skipped"))


async def turn_of(request: Request, standup: Standup) -> Turn | None:
    """None once its round or its day is over, or they have left its channel."""
    about = standup.about
    for channel, round in await rounds_of(request):
        if round.id == about.round and is_open(round, about.day, request.i18n.now):
            return Turn(await request.speaking(about.language), channel, round, about.day)
    return None


async def redraft(turn: Turn, old: Standup, why: str) -> Reply:
    kept, lost = await standing(turn, old)
    draft = await _revised(turn, old, [*kept, *await successors(turn, kept, lost)])
    return preview(turn, draft, turn.request.i18n(why))


async def with_reply(turn: Turn, old: Standup, lines: Sequence[Line]) -> Reply:
    i18n, draft = turn.request.i18n, await _revised(turn, old, lines)
    offer = Button("take_back", i18n("round.take_back"), f"{draft.episode.id} {old.episode.id}")
    return preview(turn, draft, i18n("round.from_dm", channel=turn.channel.name), offer)


async def _revised(turn: Turn, old: Standup, lines: Sequence[Line]) -> Standup:
    return await turn.add_draft(digest(turn.request.episode.id, "revised"), old.about, lines)


async def pressed(request: Request, *, keeps: bool = True) -> tuple[Turn, Standup] | Reply:
    services, me = request.services, request.asker.id
    draft = await Standups(services.memory).get(me, request.argument.removeprefix("round:").partition(" ")[0])
    if draft is None or (turn := await turn_of(request, draft)) is None:
        return say(request.i18n("round.over"))
    if keeps and not (await services.people.get(me)).consents(request.i18n.now):
        return say(turn.request.i18n("round.not_kept"))
    return turn, draft


async def _post(turn: Turn, draft: Standup, lines: Sequence[Line]) -> Reply:
    i18n, due = turn.request.i18n, posts_at(turn.round, turn.day)
    await _answer(turn, draft, await with_names(turn.request, turn.channel.id, lines))
    key = "round.will_post" if due > i18n.now else "round.posted"
    said = i18n(key, channel=turn.channel.name, time=i18n.moment(due), date=i18n.day(turn.day))
    return say(f"{said} {i18n('round.to_change')}")


async def _answer(turn: Turn, draft: Standup, lines: Sequence[Line] | None) -> None:
    """It takes the place of their earlier answer. A skip has no lines, and is their own business."""
    request, services, about = turn.request, turn.request.services, draft.about.model_copy(update={"state": "posted"})
    place = channel_place(turn.channel.id)
    if lines is None:
        place, about = request.own_place, about.model_copy(update={"state": "skipped"})
    async with services.locks.hold("standup", request.asker.id):
        earlier = [one for one in await turn.versions() if one.about.state != "draft"]
        same = [one for one in earlier if (one.about.state, one.lines) == (about.state, list(lines or ()))]
        key = same[-1].episode.id if same else digest(request.episode.id, turn.round.id, "answer")
        if not same:
            await turn.store.add(key, request.asker, place, about, lines or ())
        await services.memory.forget([one.episode.id for one in earlier if one.episode.id != key])
    services.jobs.start("digest", turn.channel.id)
