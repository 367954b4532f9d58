"""An act that waits for its Confirm. It is kept in the asker's own place, and erased once it is done or has lapsed."""

from dataclasses import replace
from datetime import timedelta

from pydantic import BaseModel

from bot.assistant.registry import Call, NeedsConfirmError, Tool, ToolError, digest_of, tools
from bot.reply import Button, Reply, row, say
from bot.reply.catalogue import Language
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.episodes import Episode, Role, digest, scope
from memory.memory import Memory
from memory.redact import redact

LASTS = timedelta(days=1)


class Proposal(BaseModel, frozen=True):
    """A stored format. The tool's arguments are its episode's text."""

    tool: str
    preview: str
    language: Language
    place: str
    asked_in: tuple[str, ...]


class RetryError(Exception):
    """The act may not have happened, and its Confirm can be pressed again. Its text is for the asker."""


async def propose(call: Call, tool: Tool, needs: NeedsConfirmError, uses: tuple[str, ...]) -> Reply:
    request, i18n, preview = call.request, call.request.i18n, digest_of(needs.preview)
    proposal = Proposal(
        tool=tool.name, preview=preview, language=i18n.language, place=request.episode.place, asked_in=call.asked_in
    )
    episode = Episode(
        id=digest(request.episode.id, "proposal", preview),
        role=Role.PROPOSAL,
        place=request.own_place,
        scope=scope("user", request.asker.id),
        speaker=request.asker,
        said_at=i18n.now,
        text=needs.asked.model_dump_json(),
        shown=(proposal.model_dump_json(), request.episode.thread),
        source=request.episode.source,
        in_reply=request.episode.in_reply,
        repository=request.episode.repository,
        uses=uses,
    )
    await request.services.memory.record(episode)
    buttons = (
        Button(needs.button, i18n(f"proposal.{needs.button}"), f"act:{episode.id}"),
        Button("cancel", i18n("proposal.leave"), f"act:{episode.id}"),
    )
    return Reply((*needs.preview, row("note", i18n("proposal.waits", name=request.asker.name), buttons=buttons)))


@skill("confirm act", "forget act")
async def confirm(request: Request) -> Reply:
    """The tool runs again from its start, so it checks access again, and asks again if its preview has changed."""
    async with request.services.locks.hold("act", request.asker.id):
        if (stored := await _stored(request)) is None:
            return say(request.i18n("proposal.gone"))
        proposal = Proposal.model_validate_json(stored.shown[0])
        request, tool = await request.speaking(proposal.language), tools()[proposal.tool]
        # Under an id of its own, so that an act that a crash cut short is not done twice.
        asked = replace(
            stored,
            id=digest(stored.id, "confirmed"),
            role=Role.REQUEST,
            place=proposal.place,
            thread=stored.shown[1],
            said_at=request.episode.said_at,
            text="",
            shown=(),
            uses=(),
        )
        call = Call(replace(request, episode=asked), asked_in=proposal.asked_in, agreed=proposal.preview)
        try:
            reply = (await tool.run(call, tool.takes.model_validate_json(stored.text))).printed or Reply()
        except NeedsConfirmError as needs:
            reply = say(request.i18n("proposal.changed")).plus(*(await propose(call, tool, needs, stored.uses)).rows)
        except ToolError:
            reply = say(request.i18n("proposal.refused"))
        except RetryError as error:
            return say(redact(str(error)), Button("confirm", request.i18n("proposal.confirm"), request.argument))
        await request.services.memory.forget([stored.id])
        return reply


@skill("cancel act")
async def leave(request: Request) -> Reply:
    async with request.services.locks.hold("act", request.asker.id):
        if stored := await _stored(request):
            await request.services.memory.forget([stored.id])
    return say(request.i18n("proposal.left" if stored else "proposal.gone"))


async def erase_lapsed(memory: Memory) -> None:
    speakers, before = await memory.journal.speakers(), memory.clock() - LASTS
    lapsed = await (await memory.everywhere()).episodes(speakers=speakers, roles=[Role.PROPOSAL], until=before)
    await memory.forget([episode.id for episode in lapsed])


async def _stored(request: Request) -> Episode | None:
    key, since = request.argument.removeprefix("act:"), request.i18n.now - LASTS
    found = await request.view.episodes(ids=[key], speakers=[request.asker.id], roles=[Role.PROPOSAL], since=since)
    return next(iter(found), None)
