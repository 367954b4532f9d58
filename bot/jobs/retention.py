"""Forgets what is older than its retention period: the channel's own, or else the workspace's."""

from datetime import timedelta

from bot.core.places import channel_of
from bot.services import Services

BATCH = 1000


async def expire(services: Services) -> None:
    usual, channels = (await services.workspace.get("")).retention_days, await services.channels.all()
    for place in await services.memory.journal.places():
        own = channels.get(channel_of(place) or "")
        if days := (own and own.retention_days) or usual:
            while old := await services.memory.journal.said_before(place, services.clock() - timedelta(days), BATCH):
                await services.memory.forget([entry.id for entry in old])
