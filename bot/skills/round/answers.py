"""A draft's buttons. Only Post, and the form's own Post, put anything in a person's name."""

from collections.abc import Sequence

from bot.core.places import channel_place
from bot.people.standups import SECTIONS, Line, Standup, Standups
from bot.reply import Field, Form, Reply, say
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.round.calendar import is_open, posts_at
from bot.skills.round.draft import Turn, first_draft, preview, reworded
from bot.skills.round.listing import rounds_of
from bot.skills.team.readers import for_channel, still_sees
from memory.domain.episodes import digest


@skill("post round")
async def post(request: Request) -> Reply:
    if isinstance(found := await _pressed(request), Reply):
        return found
    turn, draft = found
    return await _post(turn, draft, draft.lines)


@skill("edit round", opens_form=True)
async def edit(request: Request) -> Reply:
    """It opens on their latest words, whichever draft's button they press."""
    if isinstance(found := await _pressed(request), Reply):
        return found
    turn, i18n = found[0], found[0].request.i18n
    draft = [one for one in await turn.versions() if one.about.state != "skipped"][-1]
    if not await is_fit(turn, draft):
        return await redraft(turn, draft, draft.lines)
    texts = {section: "\n".join(line.text for line in draft.lines if line.section == section) for section in SECTIONS}
    fields = (Field(name, i18n(f"round.field_{name}"), texts[name], optional=True, multiline=True) for name in SECTIONS)
    value = f"round:{draft.episode.id}"
    return Reply(form=Form("round_edited", i18n("round.form"), i18n("round.post"), value, tuple(fields)))


@skill("round_edited")
async def edited(request: Request) -> Reply:
    if isinstance(found := await _pressed(request), Reply):
        return found
    turn, draft = found
    lines = reworded(draft.lines, {section: [request.answers[section]] for section in SECTIONS})
    if request.episode.masked and await is_fit(turn, draft):  # it is no longer what they saw
        return await revised(turn, draft, lines)
    return await _post(turn, draft, lines)


@skill("skip")
async def skip(request: Request) -> Reply:
    found = await _pressed(request, keeps=False)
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


async def is_fit(turn: Turn, standup: Standup) -> bool:
    view = (await for_channel(turn.request, turn.channel.id)).view
    return not standup.erased and await still_sees(view, standup.about.evidence, standup.about.sources)


async def redraft(turn: Turn, old: Standup, lines: Sequence[Line], why: str = "round.outdated") -> Reply:
    """Their own lines stay, unless something was erased that those may repeat."""
    own = [] if old.erased else [line for line in lines if not line.evidence]
    draft = await first_draft(turn, digest(turn.request.episode.id, "draft"), own, old.about.replies if own else ())
    return preview(turn, draft, turn.request.i18n(why))


async def revised(turn: Turn, old: Standup, lines: Sequence[Line], *replies: str) -> Reply:
    request = turn.request
    about = old.about.model_copy(update={"state": "draft", "replies": (*old.about.replies, *replies)})
    key = digest(request.episode.id, "revised")
    return preview(turn, await turn.store.add(key, request.asker, request.own_place, about, lines))


async def _pressed(request: Request, *, keeps: bool = True) -> tuple[Turn, Standup] | Reply:
    services, me = request.services, request.asker.id
    draft = await Standups(services.memory).get(me, request.argument.removeprefix("round:"))
    if draft is None or (turn := await turn_of(request, draft)) is None:
        return say(request.i18n("round.over"))
    if keeps and not (await services.people.get(me)).consents(request.i18n.now):
        return say(turn.request.i18n("round.not_kept"))
    return turn, draft


async def _post(turn: Turn, draft: Standup, lines: Sequence[Line]) -> Reply:
    i18n, due = turn.request.i18n, posts_at(turn.round, turn.day)
    if not await is_fit(turn, draft):
        return await redraft(turn, draft, lines)
    await _answer(turn, draft, lines)
    key = "round.will_post" if due > i18n.now else "round.posted"
    said = i18n(key, channel=turn.channel.name, time=i18n.moment(due), date=i18n.day(turn.day))
    return say(f"{said} {i18n('round.to_change')}")


async def _answer(turn: Turn, draft: Standup, lines: Sequence[Line] | None) -> None:
    """It takes the place of their earlier answer. A skip has no lines, and is their own business."""
    request, services, about = turn.request, turn.request.services, draft.about.model_copy(update={"state": "posted"})
    place = channel_place(turn.channel.id)
    if lines is None:
        nothing = {"state": "skipped", "evidence": (), "sources": (), "replies": ()}
        place, about = request.own_place, about.model_copy(update=nothing)
    async with services.locks.hold("standup", request.asker.id):
        earlier = [one for one in await turn.versions() if one.about.state != "draft"]
        same = [
            one
            for one in earlier
            if (one.about.state, one.lines) == (about.state, list(lines or ())) and not one.erased
        ]
        key = same[-1].episode.id if same else digest(request.episode.id, "answer")
        await turn.store.add(key, request.asker, place, about, lines or ())
        await services.memory.forget([one.episode.id for one in earlier if one.episode.id != key])
    services.jobs.start("digest", turn.channel.id)
