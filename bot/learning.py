"""Has memory learn a message, with the view of the place where it was said."""

from bot.conversation import ThreadReader, conversation
from bot.places import Destination, thread_place, user_of
from bot.services import Services
from memory.domain.audience import Viewer
from memory.domain.episodes import Episode
from memory.journal.journal import Learning


async def stored_episode(services: Services, episode_id: str) -> Episode | None:
    entry = await services.memory.journal.entry(episode_id)
    if entry is None or entry.place is None:
        return None
    return next(iter(await services.memory.view(Viewer.of(entry.place)).episodes(ids=[episode_id])), None)


class Learner:
    def __init__(self, services: Services, read_thread: ThreadReader | None) -> None:
        self._services, self._read_thread = services, read_thread

    async def learn(self, episode_id: str, state: Learning = Learning.PENDING) -> None:
        """Read the message if it is still in this state."""
        services, memory = self._services, self._services.memory
        if (episode := await stored_episode(services, episode_id)) is None:
            return
        # One person's messages are read in turn, so that "move it" is shown the promise just before it.
        async with services.locks.hold("learn", episode.speaker.id):
            entry = await memory.journal.entry(episode_id)
            if entry is None or entry.learning not in (state, Learning.IMPORTED):
                return
            viewer, thread = Viewer.of(episode.place), []
            channel, _, parent = episode.thread.partition(":")
            keeper = user_of(episode.place)
            if services.model:
                # Only what is isolated itself may take words from the isolated part of its thread.
                inside = parent if episode.place == thread_place(episode.place, episode.thread) else None
                here = Destination(
                    user=keeper or episode.speaker.id, channel=channel, alone=bool(keeper), thread=inside
                )
                viewer = (await services.access.audience(here)).viewer
                thread = await conversation(episode, memory.view(viewer), services, self._read_thread)
            review_all = (await services.people.get(episode.speaker.id)).review_all
            await memory.learn(episode, viewer, thread, review_all=review_all)
        if not (episode.addressed or keeper) and state is Learning.PENDING:
            view = memory.view(Viewer.of(episode.place))
            claims = await view.claims(episodes=[episode_id])
            folded = await view.effect(claims)
            if any(folded.fact_of(claim.id) for claim in claims):
                await services.outbox.surface.mark_kept(episode)
