"""A reply while it is being made, where the surface can show that. The finished reply then takes its place."""

from collections.abc import Sequence
from dataclasses import replace

from bot.core.places import Destination
from bot.reply import Row, Step
from bot.reply.outbox import Outbox, masked


class LiveReply:
    def __init__(self, outbox: Outbox, key: str, to: Destination) -> None:
        self._outbox, self._key, self.to = outbox, key, to
        self.showing = False

    async def begin(self) -> None:
        """A session needs a thread, also in a DM."""
        threaded = replace(self.to, thread=self.to.thread or self.to.message, session=True)
        if self.to.message and await self._outbox.surface.begin_session(threaded):
            self.showing = True
            await self._redirect(threaded)

    async def show(self, rows: Sequence[Row] = (), step: Step | None = None) -> None:
        if self.showing and (rows or step):
            stream = await self._outbox.surface.stream(self.to, masked(rows), step)
            self.showing = stream is not None
            if stream and stream != self.to.stream:
                await self._redirect(replace(self.to, stream=stream))

    async def _redirect(self, to: Destination) -> None:
        """So that after a crash, the reply still ends up in the message that was begun."""
        self.to = to
        await self._outbox.redirect(self._key, to)
