"""One running server: its heartbeat, and its part in noticing an outage or another's death."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime

from sqlalchemy.exc import DBAPIError

from bot.core.job_runner import Jobs
from bot.core.store.options import Options
from bot.core.store.presence import SILENCE, Outage, Presence
from bot.slack.connection import Socket
from bot.slack.workspace_events import WorkspaceEvents
from memory.ports import Clock


class Replica:
    def __init__(
        self, name: str, jobs: Jobs, presence: Options[Presence], clock: Clock, socket: Socket, changes: WorkspaceEvents
    ) -> None:
        self._name, self._jobs, self._presence, self._clock, self._socket = name, jobs, presence, clock, socket
        self._changes, self._joined = changes, False
        self._beat_at: datetime | None = None

    async def beat(self, _: str) -> None:
        now, hearing = self._clock(), await self._socket.connected()

        def change(old: Presence) -> dict[str, object]:
            living = old.living(now)
            values: dict[str, object] = {"replicas": living | {self._name: now}}
            # Slack may have sent a share of its events to a replica that could not keep them, or to none at all.
            gaps = [seen for name, seen in old.replicas.items() if name not in living]
            gaps += [self._beat_at] if self._beat_at and now - self._beat_at >= SILENCE else []
            if hearing and old.heard_until and (not self._joined or now - old.heard_until >= SILENCE):
                gaps.append(old.heard_until)
            if gaps and old.heard_until:
                values["missed"] = Outage(since=min(gaps + ([old.missed.since] if old.missed else [])), until=now)
            return values | ({"heard_until": max(now, old.heard_until or now)} if hearing else {})

        presence = await self._presence.update("", change)
        self._joined, self._beat_at = self._joined or hearing, now
        if presence.missed and presence.missed.until == now:
            self._jobs.put("catch_up", once=now.isoformat())
        self._socket.token_refused = bool(presence.token_refused)
        await self._changes.follow(presence)
        if self._jobs.queue:
            await self._jobs.queue.take_over(self._living)

    @asynccontextmanager
    async def present(self) -> AsyncIterator[None]:
        """Known to the others from before its first job until after its last."""
        presence, name = self._presence, self._name
        await presence.update("", lambda old: {"replicas": old.replicas | {name: self._clock()}, "token_refused": None})
        try:
            yield
        finally:
            with suppress(DBAPIError):
                await presence.update(
                    "", lambda old: {"replicas": {n: at for n, at in old.replicas.items() if n != name}}
                )

    async def _living(self) -> set[str]:
        return {self._name, *(await self._presence.get("")).living(self._clock())}
