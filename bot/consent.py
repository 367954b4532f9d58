"""Whether a message may be kept, and where."""

from dataclasses import replace

from bot.places import thread_place
from bot.services import Services
from memory.domain.episodes import Episode


async def with_consent(services: Services, episode: Episode) -> Episode:
    """`passing` if its speaker opted out or paused, or its thread is off the record."""
    mode = (await services.threads.get(episode.thread)).mode if episode.thread else None
    passing = (
        episode.passing
        or mode == "off_record"
        or not (await services.people.get(episode.speaker.id)).consents(episode.said_at)
    )
    return replace(
        episode,
        passing=passing,
        place=thread_place(episode.place, episode.thread) if mode == "isolated" else episode.place,
    )
