"""Learning from history: what it would cost, and doing it, with no reaction and no post."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import batched

from bot.conversation import conversation
from bot.errors import ExpectedError
from bot.learning import stored_episode
from bot.services import Services
from memory.domain.audience import Viewer
from memory.journal.bulk import unread
from memory.journal.journal import Learning
from prompts import as_json, tokens
from prompts.extract import extraction

CONTEXT_TOKENS, ANSWER_TOKENS = 400, 200
"""Allowances for a message's thread and known facts, and for the answer. Neither is known before the call."""


@dataclass(frozen=True)
class Estimate:
    tokens_in: int
    tokens_out: int


async def backlog(services: Services, since: datetime | None) -> list[str]:
    """Oldest first. A model also rereads what only the rules have read."""
    return await unread(services.memory.journal, _unread_states(services), since)


async def estimate(services: Services, ids: Sequence[str]) -> Estimate:
    empty = extraction({}, {}, [], [])
    total = len(ids) * (tokens(empty.system + as_json(empty.schema.model_json_schema())) + CONTEXT_TOKENS)
    view = await services.everywhere()
    for batch in batched(ids, 500):
        for episode in await view.episodes(ids=batch):
            people = {person.id: person.name for person in (episode.speaker, *episode.mentions)}
            total += tokens(as_json(extraction({"text": episode.text}, people, [], []).data))
    return Estimate(total, len(ids) * ANSWER_TOKENS)


async def learn_backlog(services: Services, ids: Iterable[str]) -> None:
    """Each reading is settled by itself, so to resume is to ask for the backlog again."""
    journal = services.memory.journal
    for episode_id in ids:
        entry, episode = await journal.entry(episode_id), await stored_episode(services, episode_id)
        if not (entry and episode and entry.learning in _unread_states(services)):
            continue
        options = await services.people.get(episode.speaker.id)
        if not options.consents(episode.said_at):  # they have opted out since the import
            await journal.close_learning(episode_id)
            continue
        # Who could read a place at the time is not known, so a message is shown its own place only.
        viewer = Viewer.of(episode.place)
        thread = await conversation(episode, services.memory.view(viewer), services, None) if services.reader else []
        await services.memory.learn(episode, viewer, thread, review_all=options.review_all)
        if services.reader and (after := await journal.entry(episode_id)) and after.learning == Learning.PROVISIONAL:
            spent = await services.spending.exhausted()
            cause = "Today's DAYBOOK_DAILY_BUDGET is spent" if spent else "The model is not answering"
            raise ExpectedError(f"{cause}. Run `daybook learn` again to go on from here.")


def _unread_states(services: Services) -> list[Learning]:
    return [Learning.IMPORTED, Learning.PROVISIONAL] if services.reader else [Learning.IMPORTED]
