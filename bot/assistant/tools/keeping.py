"""Adding to memory and erasing from it."""

import uuid
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from bot.assistant import shapes
from bot.assistant.registry import Call, Outcome, ToolError, tool
from bot.people.consent import with_consent
from bot.phrases.privacy_requests import LAST, ME, THREAD
from bot.reply import row
from bot.skills.account import forgetting
from memory.domain.claims import Dated, Kind, Reading
from memory.domain.episodes import Episode, Role, digest, scope
from memory.domain.tasks import find_tasks
from memory.learn.offline.dating import calendar_of, dates_in, lean_of, placed
from memory.learn.offline.traits import with_traits
from memory.redact import redact


def _added(done: Outcome) -> shapes.Added:
    return shapes.Added.model_validate(done.data)


def _forgotten(done: Outcome) -> shapes.Forgotten:
    return shapes.Forgotten.model_validate(done.data)


@tool("acts", _added, for_assistant=False)
async def add_episode(call: Call, new: shapes.NewEpisode) -> Outcome:
    """Propose one thing to remember, privately. It is not found or listed until the person accepts it in Daybook."""
    services, me, now = call.request.services, call.request.asker, call.request.i18n.now
    text, words = redact(new.text), redact(new.when)
    episode = Episode(
        id=digest("api", me.id, new.key or uuid.uuid4().hex),
        role=Role.NOTE,
        place=call.request.own_place,
        scope=scope("user", me.id),
        speaker=me,
        said_at=min(new.said_at or now, now),
        text=text,
        masked=(text, words) != (new.text, new.when),
    )
    # Both times count, or backdating would be a way round a pause.
    if any([(await with_consent(services, replace(episode, said_at=at))).transient for at in (episode.said_at, now)]):
        return Outcome({"id": None, "status": "declined", "masked": episode.masked})
    reading = Reading(kind=Kind(new.kind), text=text, excerpt=text, subject=text, owner=me, tasks=find_tasks(text))
    if dates := dates_in(words, calendar_of(episode, call.request.holidays), lean_of(reading)):
        reading = placed(reading, dates[-1], words, episode)
    elif words.strip():
        reading = replace(reading, when=Dated(words.strip()))
    fresh = await services.memory.record(episode, [with_traits(reading)], waits=True)
    services.jobs.start("index")
    return Outcome({"id": episode.id, "status": "waiting" if fresh else "duplicate", "masked": episode.masked})


@tool("acts", _forgotten, for_assistant=False)
async def forget(call: Call, unwanted: shapes.Unwanted) -> Outcome:
    """Erase one of the person's own facts, messages or episodes, at once and for good. Only when they ask for it."""
    request = call.request
    episodes = await forgetting.own_message(request, unwanted.id)
    claims = await forgetting.with_history(request, episodes, await forgetting.own_claims(request, unwanted.id))
    await forgetting.erase(request, episodes, claims)
    complete = request.i18n("note.graph_erasure") not in request.notes
    return Outcome({"forgotten": bool(episodes or claims), "complete": complete})


class Unwanted(shapes.Shape):
    what: Literal["matching", "last_message", "this_thread", "everything"]
    evidence: Annotated[list[str], Field(max_length=20)] = Field(default=[])
    """For `matching`: the ids of all the facts that say it or give it away, such as a plan made because of it. Name a
    message only for words that no fact covers."""
    words: Annotated[list[shapes.Phrase], Field(max_length=5)] = Field(default=[])
    """For `matching`: a few words as the asker would have said them, in several wordings, to find the rest."""


@tool("acts")
async def offer_to_forget(call: Call, asked: Unwanted) -> Outcome:
    """Show the asker what of their own would be erased, with the button that does it. That needs no word from you."""
    request = call.request
    if asked.what == "matching":
        reply = await forgetting.offer(request, asked.words, [call.item(label) for label in asked.evidence])
    elif asked.what == "this_thread":
        if not request.episode.in_reply:
            raise ToolError("This is no thread.")
        call.confirm(asked, row("text", request.i18n("setting.forget_thread")), button="forget")
        reply = await call.skill("forget_words", THREAD)
    else:
        reply = await call.skill("forget_words", ME if asked.what == "everything" else LAST)
    return Outcome(printed=reply, erases_request=True)
