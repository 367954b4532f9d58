"""Thumbs up and down, kept with the run that they are about."""

from dataclasses import replace

from bot.reply import Reply, say
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.episodes import Role, digest


@skill("helpful")
async def helpful(request: Request) -> Reply:
    return await _rate(request, "helpful")


@skill("unhelpful")
async def unhelpful(request: Request) -> Reply:
    return await _rate(request, "unhelpful")


async def _rate(request: Request, rating: str) -> Reply:
    """One rating a person and run. A later one replaces it."""
    if not await request.view.episodes(ids=[request.argument], roles=[Role.RUN]):
        return say(request.i18n("why.nothing"))
    key = digest(request.argument, request.asker.id)
    rated = replace(request.episode, id=key, role=Role.ACTION, skill="rating", text=rating, transient=False)
    await request.services.memory.record(
        replace(rated, revision=request.i18n.now.timestamp(), uses=(request.argument,))
    )
    return say(request.i18n("answer.thanks"))
