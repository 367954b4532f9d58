"""After an outage, reads from Slack's history what was said meanwhile, and after a restore what was taken back."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from bot.core.errors import ExpectedError
from bot.people.withdrawals import RECEIPT, Withdrawal, apply_withdrawal
from bot.services import Services
from bot.slack.connection import Slack
from bot.slack.history import History, Where
from bot.slack.listeners import history_key
from bot.slack.recheck import Rechecker
from bot.slack.reconcile import END_OF_TIME, Reconciler
from memory.domain.episodes import Episode

MARGIN = timedelta(minutes=1)
"""A connection is dead for a while before anyone notices."""
LOOKBACK = timedelta(days=7)
"""The threads of this long before the outage are read at once, if they have news. The recheck finds the rest."""


class CatchUp:
    def __init__(self, services: Services, slack: Slack, reconciler: Reconciler, rechecker: Rechecker) -> None:
        self._services, self._slack, self._reconciler, self._rechecker = services, slack, reconciler, rechecker

    async def after_a_restore(self) -> None:
        """Nobody may be answered before this has ended."""
        if (await self._services.presence.get("")).restored:
            await self.everywhere("", wait=True)

    async def everywhere(self, _: str, *, wait: bool = False) -> None:
        """A conversation that fails is left to a job of its own, and holds up no other."""
        services = self._services
        async with services.locks.hold("catch_up", wait=wait) as ours:
            presence = await services.presence.get("")
            if not ours or (missed := presence.missed) is None:
                return
            pages = await self._slack.client.users_conversations(
                types="public_channel,private_channel,mpim,im", limit=999
            )
            joined = {channel["id"]: channel.get("user") async for page in pages for channel in page["channels"]}
            for channel, options in (await services.channels.all()).items():
                if options.listen and channel not in joined:
                    await services.channels.set(channel, listen=False)
            history, since, asked_at = History(self._slack.client), missed.since - MARGIN, services.clock()
            for channel in joined:
                await history.read_channel(channel, since - LOOKBACK)
            if presence.restored:
                await self._heed_receipts(history, joined)
            await self._compare(history, joined, since, asked_at)
            for channel, error in history.failed.items():
                await services.jobs.failures.record("history", history_key(channel, since), error)
            services.directory.changed()
            everyone = await services.directory.everyone()
            for user, own in (await services.people.all()).items():
                if (own.tokens or own.morning) and user in everyone and everyone[user].deactivated:
                    await services.deactivate(user)
            await services.presence.update(
                "", lambda old: {"restored": False, "missed": None if old.missed == missed else old.missed}
            )

    async def one(self, key: str) -> None:
        channel, seconds = key.split(":")
        history, since = History(self._slack.client), datetime.fromtimestamp(int(seconds), UTC)
        asked_at = self._services.clock()
        await history.read_channel(channel, since - LOOKBACK)
        await self._compare(history, [channel], since, asked_at)
        for error in history.failed.values():
            raise error

    async def _compare(self, history: History, channels: Collection[str], since: datetime, asked_at: datetime) -> None:
        for channel, parent in sorted(w for w, m in history.shown.items() if self._reconciler.has_news(m, since)):
            await history.read_thread(channel, parent)
        oldest, stored = f"{(since - LOOKBACK).timestamp() + 1:f}", dict[Where, Episode]()
        for channel in channels:
            stored |= await self._reconciler.stored(channel, oldest, END_OF_TIME, asked_at)
        await self._reconciler.compare(history, stored, since, asked_at)
        for channel in channels:
            await self._rechecker.begin(channel, since)
        self._services.jobs.start("recheck")

    async def _heed_receipts(self, history: History, partners: dict[str, str | None]) -> None:
        if history.failed:
            raise ExpectedError(
                f"Slack did not give the history of {min(history.failed)}. After a restore, Daybook has to read what"
                " people have since asked it to forget before it answers anyone. Start it again."
            )
        found = [
            (Withdrawal.model_validate_json(element["value"]), person)
            for (channel, _), message in history.shown.items()
            if (person := partners[channel]) and message.get("user") == self._slack.bot_user
            for block in message.get("blocks", ())
            for element in block.get("elements", ())
            if element.get("action_id", "").startswith(f"{RECEIPT}:")
        ]
        for withdrawal, person in sorted(found, key=lambda pair: pair[0].at):
            if not await self._services.memory.journal.entry(withdrawal.id):
                await apply_withdrawal(self._services, person, withdrawal)
