"""Whether a message may be kept, and where."""

import unicodedata
from dataclasses import replace
from datetime import UTC, datetime

from bot.core.places import thread_place
from bot.core.store.options import Mode, ThreadOptions
from bot.phrases.privacy_requests import TRANSIENT, is_aside, wish_in
from bot.services import Services
from memory.domain.episodes import Episode, Role, Via, digest
from memory.domain.words import MASK
from memory.redact import redact


async def admitted(services: Services, episode: Episode, skill: str = "") -> Episode:
    """A message as the journal may have it, live or from an export. `skill` is what one put to Daybook asks for."""
    text = episode.text if episode.skill else redact(unicodedata.normalize("NFC", episode.text))
    episode = replace(await with_consent(services, episode), text=text, masked=episode.masked or MASK in text)
    if skill:
        episode = replace(episode, transient=episode.transient or skill in TRANSIENT)
        if episode.transient or episode.skill or skill != "remember":
            episode = replace(episode, role=Role.REQUEST)
    return episode


def wish_of(episode: Episode) -> Episode | None:
    """For the reader, which can tell what "don't keep that" is about. It is erased once it has been read."""
    words = wish_in(episode.text) if episode.transient and not episode.skill else ""
    wish = replace(episode, id=digest(episode.id, "wish"), role=Role.REQUEST, text=words, addressed=False, mentions=())
    return replace(wish, origin="", source="") if words else None


async def with_consent(services: Services, episode: Episode) -> Episode:
    """`transient` if its speaker or its thread is not to be recorded now, or was not when the words were said."""
    moments, place = [episode.said_at], episode.place
    if episode.revision:
        moments.append(datetime.fromtimestamp(episode.revision, UTC))
        if (entry := await services.memory.journal.entry(episode.id)) and entry.place:
            moments, place = moments[1:], entry.place  # it was admitted once, and an edit does not move it
    person = await services.people.get(episode.speaker.id)
    thread = await services.threads.get(episode.thread) if episode.thread else ThreadOptions()
    refused = any(thread.covers("off_record", at) or not person.consents(at) for at in moments)
    isolated = any(thread.covers("isolated", at) for at in moments)
    return replace(
        episode,
        transient=episode.transient or refused or (episode.via is not Via.FILE and is_aside(episode.text)),
        place=thread_place(place, episode.thread) if isolated else place,
    )


async def hold_thread(services: Services, wish: Episode, mode: Mode | None) -> ThreadOptions:
    """Set or lift its speaker's own restriction of its thread."""
    me, said = wish.speaker.id, wish.said_at

    def change(old: ThreadOptions) -> dict[str, object]:
        if old.held_at.get(me, said) > said:  # it was missed in an outage, and they have asked for more since
            return {}
        holds = dict(old.holds)
        ended = {holds.pop(me): said} if me in holds else {}
        asked = {"holds": holds | {me: mode}, "held_at": old.held_at | {me: said}} if mode else {"holds": holds}
        return {**asked, "lifted": old.lifted | ended}

    return await services.threads.update(wish.thread, change)
