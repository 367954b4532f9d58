"""What stays of a request: the record of its reply, for "why?" and for follow-ups, and what it asked to be made."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from bot.skills.request import Request
from memory.domain.episodes import Role
from memory.journal import erasure, tables
from memory.redact import redact


async def record_run(request: Request, skill: str, shown: Sequence[str], text: str, uses: Sequence[str]) -> None:
    """Its words are erased with anything in `uses`, and not kept if they drew on a message that is not kept itself."""
    memory, episode = request.services.memory, request.episode
    stored = {entry.id for entry in await memory.journal.entries(uses) if entry.place}
    await memory.record(
        replace(
            episode,
            id=request.run_id,
            role=Role.RUN,
            said_at=memory.clock(),
            skill=skill,
            text=redact(text) if stored.issuperset(uses) else "",
            shown=tuple(shown),
            mentions=(),
            uses=(*dict.fromkeys(uses), episode.id),
        )
    )


def erase_answered(connection: sa.Connection, request_id: str) -> None:
    """A request that is not kept. Its reminders and proposals stay, and still go if it is deleted in Slack."""
    uses, episodes = tables.uses, tables.episodes
    made = sa.exists().where(episodes.c.id == uses.c.episode, episodes.c.role.in_([Role.REMINDER, Role.PROPOSAL]))
    spared = connection.scalars(uses.delete().where(uses.c.source == request_id, made).returning(uses.c.episode)).all()
    erasure.erase_episodes(connection, [request_id])
    for key in spared:
        connection.execute(uses.insert(), {"episode": key, "source": request_id})
