"""An act that waits for its Confirm. It is kept in the asker's own place, and erased once it is done or has lapsed."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from pydantic import BaseModel

from bot.assistant.registry import Call, NeedsConfirmError, Tool, ToolError, digest_of, tools
from bot.assistant.runs import record_run
from bot.core.places import Destination, user_of
from bot.people.consent import with_consent
from bot.reply import Button, Reply, row, say
from bot.reply.catalogue import Language
from bot.skills.conversation import SITTING
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.audience import Viewer
from memory.domain.episodes import Episode, Role, digest, scope
from memory.domain.words import coverage, keywords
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
    target: str = ""
    shown_in: Destination | None = None
    """Where its preview stays. That of a slash command does not."""


class RetryError(Exception):
    """The act may not have happened, and its Confirm can be pressed again. Its text is for the asker."""


async def propose(
    call: Call, tool: Tool, needs: NeedsConfirmError, uses: tuple[str, ...], shown_in: Destination | None
) -> Reply:
    request, i18n, preview = call.request, call.request.i18n, digest_of(needs.preview)
    proposal = Proposal(
        tool=tool.name,
        preview=preview,
        language=i18n.language,
        place=request.episode.place,
        asked_in=call.asked_in,
        target=needs.target,
        shown_in=shown_in,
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
    await request.services.memory.forget(drafts := await _earlier_drafts(request, proposal))
    replaces = [row("note", i18n("proposal.replaces"))] if drafts else []
    buttons = (
        Button(needs.button, i18n(f"proposal.{needs.button}"), f"act:{episode.id}"),
        Button("cancel", i18n("proposal.leave"), f"act:{episode.id}"),
    )
    waits = row("note", i18n("proposal.waits", name=request.asker.name), buttons=buttons)
    return Reply((*needs.preview, *replaces, waits))


async def _earlier_drafts(request: Request, new: Proposal) -> list[str]:
    """Of the same act in this conversation. Two that one message asks for are two acts."""
    asked, own = request.episode, request.services.memory.view(Viewer.of(request.own_place))
    by_time, drafts = user_of(asked.place) and not asked.in_reply, []
    for stored in await own.episodes(speakers=[request.asker.id], roles=[Role.PROPOSAL]):
        old = Proposal.model_validate_json(stored.shown[0])
        near = request.i18n.now - stored.said_at <= SITTING if by_time else stored.shown[1] == asked.thread
        alike = (old.tool, old.target, old.place) == (new.tool, new.target, new.place)
        drafts += [stored.id] if near and alike and old.asked_in != new.asked_in else []
    return drafts


async def sources_in(request: Request, asked: BaseModel, seen: Sequence[str]) -> list[str]:
    """Those of the episodes that the model has seen whose words its draft may hold. In doubt, it does."""
    draft = " ".join(value for value in asked.model_dump().values() if isinstance(value, str))
    said = {one.id: one.text for one in (*request.conversation, *await request.view.episodes(ids=seen))}
    for claim in await request.view.claims(episodes=seen):
        said[claim.episode] = f"{said.get(claim.episode, '')} {claim.text}"

    def may_hold(words: str) -> bool:
        may_be_translated = _scripts(words) != _scripts(draft)
        return may_be_translated or bool(coverage(keywords(draft), words) or coverage(keywords(words), draft))

    return [key for key in seen if not said.get(key) or may_hold(said[key])]


def _scripts(text: str) -> set[str]:
    """Besides ASCII, which text in any language holds."""
    return {unicodedata.name(c, "").partition(" ")[0] for c in text if c.isalpha() and not c.isascii()}


@skill("confirm act", "forget act")
async def confirm(request: Request) -> Reply:
    """The tool runs again from its start, so it checks access again, and asks again if its preview has changed."""
    async with request.services.locks.hold("act", request.asker.id):
        if (stored := await _stored(request)) is None:
            return say(request.i18n("proposal.gone"))
        proposal = Proposal.model_validate_json(stored.shown[0])
        request, tool = await request.speaking(proposal.language), tools()[proposal.tool]
        call = Call(_as_asked(request, stored), asked_in=proposal.asked_in, agreed=proposal.preview)
        try:
            outcome = await tool.run(call, tool.takes.model_validate_json(stored.text))
        except NeedsConfirmError as needs:
            again = await propose(call, tool, needs, stored.uses, proposal.shown_in)
            reply = say(request.i18n("proposal.changed")).plus(*again.rows)
        except ToolError:
            reply = say(request.i18n("proposal.refused"))
            await _record(call.request, proposal, "Confirm", reply)
        except RetryError as error:
            return say(redact(str(error)), Button("confirm", request.i18n("proposal.confirm"), request.argument))
        else:
            reply = outcome.printed or Reply()
            await _record(call.request, proposal, "Confirm", reply if outcome.lasting else None)
            if outcome.lasting and await _posted(call.request, proposal, reply):
                reply = Reply()
        await request.services.memory.forget([stored.id])
        return reply


def _as_asked(request: Request, stored: Episode) -> Request:
    """A press, where its act was asked for. Its id is the act's, so that one which a crash cut short is done once."""
    asked = replace(
        stored,
        id=digest(stored.id, "confirmed"),
        role=Role.REQUEST,
        place=Proposal.model_validate_json(stored.shown[0]).place,
        thread=stored.shown[1],
        said_at=request.episode.said_at,
        text="",
        shown=(),
        uses=(),
    )
    return replace(request, episode=asked)


async def _record(request: Request, proposal: Proposal, button: str, result: Reply | None) -> None:
    """For follow-ups, if the conversation is kept and the act has not just erased it."""
    episode = await with_consent(request.services, request.episode)
    if not episode.transient and await request.view.episodes(ids=proposal.asked_in):
        words = " ".join(line.text for line in result.rows) if result else "Only they were shown the result."
        text = f"({request.asker.name} pressed {button} on {proposal.tool}.) {words}"
        await record_run(replace(request, episode=episode), "confirm", (), text, proposal.asked_in)


async def _posted(request: Request, proposal: Proposal, result: Reply) -> bool:
    """Under the preview, since the reply to a press is ephemeral."""
    if (to := proposal.shown_in) is None:
        return False
    outbox, key = request.services.outbox, f"result-{request.episode.id}"
    await outbox.send(key, to, result)
    return not await outbox.pending(key)


@skill("cancel act")
async def leave(request: Request) -> Reply:
    async with request.services.locks.hold("act", request.asker.id):
        if (stored := await _stored(request)) is None:
            return say(request.i18n("proposal.gone"))
        reply = say(request.i18n("proposal.left"))
        await _record(_as_asked(request, stored), Proposal.model_validate_json(stored.shown[0]), "Leave it", reply)
        await request.services.memory.forget([stored.id])
        return reply


async def erase_lapsed(memory: Memory) -> None:
    speakers, before = await memory.journal.speakers(), memory.clock() - LASTS
    lapsed = await (await memory.everywhere()).episodes(speakers=speakers, roles=[Role.PROPOSAL], until=before)
    await memory.forget([episode.id for episode in lapsed])


async def _stored(request: Request) -> Episode | None:
    key, since = request.argument.removeprefix("act:"), request.i18n.now - LASTS
    found = await request.view.episodes(ids=[key], speakers=[request.asker.id], roles=[Role.PROPOSAL], since=since)
    return next(iter(found), None)
