"""Slack lists no edits or deletions. So after an outage all that is stored is checked against it, newest first."""

from datetime import datetime

from pydantic import BaseModel
from slack_sdk.web.async_client import AsyncWebClient

from bot.core.store.options import Options
from bot.services import Services
from bot.slack.history import SHORTEST_RETENTION, History, where_of
from bot.slack.reconcile import END_OF_TIME, Reconciler


class Recheck(BaseModel, frozen=True):
    """How far one conversation has been checked."""

    since: datetime | None = None
    """When the outage began. None if there is nothing to do."""
    before: str = END_OF_TIME
    again_since: datetime | None = None
    """A further outage waits for this round to end, or frequent restarts would never let it reach the oldest."""


class Rechecker:
    def __init__(self, services: Services, client: AsyncWebClient, reconciler: Reconciler) -> None:
        self._services, self._client, self._reconciler = services, client, reconciler
        self._progress = Options(services.memory.journal.database, "recheck", Recheck)

    async def begin(self, channel: str, since: datetime) -> None:
        def change(old: Recheck) -> dict[str, object]:
            again = old.since and min(since, old.again_since or since)
            return {"since": min(since, old.since or since), "again_since": again}

        if await self._matters(channel, END_OF_TIME):
            await self._progress.update(channel, change)

    async def run(self, _: str) -> None:
        async with self._services.locks.hold("recheck", wait=False) as ours:
            history = History(self._client)
            while ours and not self._services.jobs.stopping:
                left = [
                    (float(state.before), channel, state.before, state.since)
                    for channel, state in (await self._progress.all()).items()
                    if state.since and channel not in history.failed
                ]
                if not left:
                    break
                with history.trying(max(left)[1]):
                    await self._check_page(history, *max(left)[1:])
            for error in history.failed.values():
                raise error

    async def _check_page(self, history: History, channel: str, before: str, since: datetime) -> None:
        asked_at, reconciler = self._services.clock(), self._reconciler
        history.clear()
        page = await history.read_page(channel, before)
        edge = min(float(before), asked_at.timestamp()) - SHORTEST_RETENTION.total_seconds()
        oldest = min((message["ts"] for message in page), default=f"{edge:f}", key=float)
        stored = await reconciler.stored(channel, oldest, before, asked_at)
        threads = {where_of(episode.thread)[1] for episode in stored.values() if episode.in_reply}
        threads |= {message["ts"] for message in page if reconciler.has_news(message, since)}
        for parent in sorted(threads, reverse=True):
            if self._services.jobs.stopping:
                return
            await history.read_thread(channel, parent)
        await reconciler.compare(history, stored, since, asked_at)
        if channel in history.failed:
            return
        if page and await self._matters(channel, oldest):
            await self._progress.set(channel, before=oldest)
        else:
            await self._progress.update(channel, lambda old: dict(Recheck(since=old.again_since)))

    async def _matters(self, channel: str, before: str) -> bool:
        """Where it listens, an old thread that it never stored may have a new reply."""
        listens = (await self._services.channels.get(channel)).listen
        return listens or await self._reconciler.holds_any(channel, before)
