"""Forgets what is older than its retention period: the channel's own, or else the workspace's."""

from dataclasses import replace
from datetime import datetime, timedelta

from bot.core.places import channel_of
from bot.core.store.options import ChannelOptions, Options, WorkspaceOptions
from bot.people.reminders import Reminder, Reminders, Schedule
from bot.reply.catalogue import catalogue
from memory.domain.episodes import digest
from memory.memory import Memory

BATCH = 1000


async def expire(memory: Memory, workspace: Options[WorkspaceOptions], channels: Options[ChannelOptions]) -> None:
    usual, options = (await workspace.get("")).retention_days, await channels.all()
    now = memory.clock()
    for place in await memory.journal.places():
        own = options.get(channel_of(place) or "")
        if days := (own and own.retention_days) or usual:
            while old := await memory.journal.said_before(place, now - timedelta(days), BATCH):
                ids = {entry.id for entry in old}
                for reminder in await Reminders(memory).everyones():
                    if not ids.isdisjoint((reminder.episode.id, *reminder.episode.uses)):
                        await _tell_of_its_end(memory, reminder, now)
                await memory.forget([entry.id for entry in old])


async def _tell_of_its_end(memory: Memory, reminder: Reminder, now: datetime) -> None:
    """Once for each owner in a sweep. The notice is a reminder too, and so comes once across restarts."""
    asked, schedule = replace(reminder.episode, source=""), reminder.schedule
    if not (schedule.ended_at or schedule.notice):
        text, key = catalogue(schedule.language)["reminder.erased"], digest("erased", asked.speaker.id, str(now))
        await Reminders(memory).add(key, asked, text, Schedule(language=schedule.language, notice=True).at(now), ())
