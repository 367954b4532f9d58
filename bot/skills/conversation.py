"""What came before a message: its thread, or the last few minutes of a DM."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from bot.core.logs import report
from bot.core.places import channel_of
from bot.people.consent import with_consent
from bot.services import Services
from memory.domain.episodes import Episode
from memory.recall.view import View

SITTING = timedelta(minutes=30)

ThreadReader = Callable[[Episode], Awaitable[list[Episode]]]
"""The messages of an episode's thread as Slack has them now."""


async def conversation(
    episode: Episode, view: View, services: Services, read_thread: ThreadReader | None
) -> list[Episode]:
    """In a channel that is not listened to, the rest of the thread is read for this request and not stored."""
    if episode.in_reply:
        said = await view.episodes(threads=[episode.thread], until=episode.said_at)
    elif channel_of(episode.place) is None:
        said = await view.episodes(
            places=[episode.place], since=episode.said_at - SITTING, until=episode.said_at, newest=12
        )
    else:
        said = []
    if episode.encloses:
        said += [part for part in await view.episodes(parts_of=[episode.id]) if part not in said]
    if read_thread and episode.in_reply and episode.addressed:
        said += await unstored_thread(episode, view, services, read_thread)
    return sorted((earlier for earlier in said if earlier.id != episode.id), key=lambda earlier: earlier.said_at)


async def unstored_thread(episode: Episode, view: View, services: Services, read_thread: ThreadReader) -> list[Episode]:
    """What Slack has before this message in its thread and the journal lacks, as far as it may be used."""
    try:
        live = await read_thread(episode) if channel_of(episode.place) else []
    except Exception as error:  # the stored part of the thread will do
        report(error, episode=episode.id)
        return []
    known = {entry.id for entry in await services.memory.journal.entries([message.id for message in live])}
    heard = [
        await with_consent(services, message)
        for message in live
        if message.id not in known and message.said_at <= episode.said_at
    ]
    return [message for message in heard if not message.transient and message.place in view.viewer.places]
