"""Forgets what is older than its retention period: the channel's own, or else the workspace's."""

from datetime import timedelta

from bot.core.places import channel_of
from bot.core.store.options import ChannelOptions, Options, WorkspaceOptions
from memory.memory import Memory

BATCH = 1000


async def expire(memory: Memory, workspace: Options[WorkspaceOptions], channels: Options[ChannelOptions]) -> None:
    usual, options = (await workspace.get("")).retention_days, await channels.all()
    for place in await memory.journal.places():
        own = options.get(channel_of(place) or "")
        if days := (own and own.retention_days) or usual:
            while old := await memory.journal.said_before(place, memory.clock() - timedelta(days), BATCH):
                await memory.forget([entry.id for entry in old])
