"""The record of a reply, for "why?" and for follow-ups."""

from collections.abc import Sequence
from dataclasses import replace

from bot.skills.request import Request
from memory.domain.episodes import Role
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
