"""A channel's recent history, straight from Slack: counted for an offer, and read as an import is after a yes."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import batched

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.core.logs import report
from bot.core.models.prices import dollars
from bot.core.places import Destination
from bot.core.store.history_readings import HISTORY_MESSAGES, HistoryReading, Survey, history_readings
from bot.intake.intake import Intake
from bot.intake.stretches import StretchReader
from bot.services import Services
from bot.slack.connection import UNREACHABLE, Slack
from bot.slack.history import History
from bot.slack.messages import Messages, Payload
from bot.transfer.slack_export.importer import as_history
from bot.transfer.slack_export.learn import estimate_texts
from memory.domain.episodes import Episode, Role
from memory.journal.bulk import record_history
from memory.journal.rows import Learning
from memory.learn.reader import MOST_MESSAGES

RATE_WINDOW = timedelta(minutes=1)


async def survey_history(
    slack: Slack,
    messages: Messages,
    price: tuple[float, float] | None,
    services: Services,
    channel: str,
    since: datetime,
) -> Survey | None:
    """None if Slack does not answer. To fetch each thread could take minutes, so a reply counts as its parent does."""
    try:
        listed = await _newest(History(slack.client), channel, since, services.clock())
        found, _ = await _unread(services, messages, channel, (message for message, _ in listed))
    except (SlackApiError, *UNREACHABLE) as error:
        report(error, channel=channel)
        return None
    texts = [episode.text for episode in found if not episode.transient]
    earlier, view = await history_readings(services.channels.database).get(channel), await services.memory.everywhere()
    read_until = earlier.agreed_at.timestamp() if earlier.state == "done" else 0
    threads = {f"{channel}:{m['ts']}": (m, n) for m, n in listed if float(m.get("latest_reply", 0)) > read_until}
    read = [state for state in Learning if state is not Learning.IMPORTED]
    stored = await view.episodes(threads=threads, roles=[Role.STATEMENT, Role.REQUEST], learning=read)
    known = Counter(episode.thread for episode in stored if episode.in_reply)
    for key, (parent, replies) in threads.items():
        ours = slack.bot_user in parent.get("reply_users", ())
        texts += [parent.get("text") or "…"] * min(replies, parent["reply_count"] - known[key] - ours)
    usage = estimate_texts(batched(texts, MOST_MESSAGES))
    cost = dollars(services.reader.model, usage.tokens_in, usage.tokens_out, price) if services.reader else None
    return Survey(len(texts), cost)


class HistoryReader:
    """One channel at a time over all replicas, so that Slack's rate limit holds however many say yes."""

    def __init__(
        self, services: Services, intake: Intake, client: AsyncWebClient, messages: Messages, *, scripted: bool
    ) -> None:
        self._services, self._intake, self._client, self._messages = services, intake, client, messages
        self._readings = history_readings(services.channels.database)
        self._history, self._used_at = History(client), services.clock()
        self._stretches = StretchReader(services, quiet=True)
        self._stretches.scripted = scripted

    async def run(self, _: str) -> None:
        """Each step is recorded, so to resume is to run it again. A channel that fails holds up no other."""
        services, failures = self._services, []
        async with services.locks.hold("recent_history", wait=False) as ours:
            for channel, reading in sorted((await self._readings.all()).items()) if ours else ():
                if reading.state == "running" and not await services.outbox.pending(reading.announcement):
                    try:
                        await self._read(channel, reading)
                    except Exception as error:
                        failures.append(error)
        for failure in failures:
            raise failure

    async def _read(self, channel: str, reading: HistoryReading) -> None:
        services = self._services
        if services.clock() - self._used_at > RATE_WINDOW:
            self._history = History(self._client)  # it allows a burst
        try:
            done = await self._fetch(channel, reading) and await self._learn(channel, reading)
        finally:
            self._history.clear()
            self._used_at = services.clock()
        if done or not services.jobs.stopping:
            state, person = "done" if done else "stopped", (await services.directory.profile(reading.by)).person
            to = Destination(user=reading.by, channel=channel, ephemeral=True)
            await self._intake.press(f"found {reading.announcement}", person, "history_ended", state, to)
            await self._readings.set(channel, state=state)

    async def _fetch(self, channel: str, reading: HistoryReading) -> bool:
        """False if it had to stop."""
        if not await self._may_go_on(channel, reading):
            return False
        history, batch = self._history, list[Payload]()
        listed = await _newest(history, channel, reading.since, reading.agreed_at)
        for message, replies in (pair for pair in listed if float(pair[0]["ts"]) > reading.fetched_until):
            batch.append(message)
            if replies:
                history.clear()
                await history.read_thread(channel, message["ts"])
                if channel in history.failed:
                    raise history.failed.pop(channel)
                batch += [reply for reply in history.shown.values() if reply["ts"] != message["ts"]][:replies]
            if replies or message is listed[-1][0]:
                if not await self._may_go_on(channel, reading):
                    return False
                earlier = (one for one in batch if float(one["ts"]) < reading.agreed_at.timestamp())
                await self._store(channel, earlier)
                await self._readings.set(channel, fetched_until=float(message["ts"]))
                batch = []
        return True

    async def _store(self, channel: str, batch: Iterable[Payload]) -> None:
        services, journal = self._services, self._services.memory.journal
        found, stored = await _unread(services, self._messages, channel, batch)
        ids = {episode.id for episode in found}
        # First, so that a crash leaves nothing that Discard all would miss.
        await self._readings.update(
            channel, lambda old: {"messages": old.messages | ids, "added": old.added | (ids - stored)}
        )
        await record_history(journal, [episode for episode in found if not episode.transient], services.clock())
        for wish in (episode for episode in found if episode.transient and services.reader):
            await journal.record(wish, (), services.clock(), Learning.IMPORTED)

    async def _learn(self, channel: str, reading: HistoryReading) -> bool:
        """False if it had to stop. Where the model is away or the budget is spent, the rules read."""
        own, unread = (await self._readings.get(channel)).messages, self._services.memory.unread
        for stretch in await unread.stretches([Learning.IMPORTED], reading.since, MOST_MESSAGES):
            if not await self._may_go_on(channel, reading):
                return False
            await self._stretches.read_history([key for key in stretch if key in own])
        return True

    async def _may_go_on(self, channel: str, reading: HistoryReading) -> bool:
        """To turn listening on again is no new yes."""
        services = self._services
        options, here = await services.channels.get(channel), (await services.directory.channels()).get(channel)
        listened = options.listen and (options.announced_at or reading.agreed_at) <= reading.agreed_at
        return listened and here is not None and not here.shared and not services.jobs.stopping


async def _newest(history: History, channel: str, since: datetime, until: datetime) -> list[tuple[Payload, int]]:
    """Oldest first, each with the number of its replies that the cap has room for."""
    listed, room, before = list[tuple[Payload, int]](), HISTORY_MESSAGES, f"{until.timestamp():f}"
    while room and (page := await history.read_page(channel, before, oldest=f"{since.timestamp():f}")):
        for message in page:
            if room:
                listed.append((message, replies := min(message.get("reply_count", 0), room - 1)))
                room -= 1 + replies
        before = page[-1]["ts"]
    return listed[::-1]


async def _unread(
    services: Services, messages: Messages, channel: str, batch: Iterable[Payload]
) -> tuple[list[Episode], set[str]]:
    """What may be kept and is yet to be read, and the ids of those that the journal has already.

    Old questions and commands to Daybook are left out.
    """
    repository, found = (await services.channels.get(channel)).repository, dict[str, Episode]()
    usual = (await services.workspace.get("")).retention_days
    for message in batch:
        if message.get("text") and await messages.is_a_persons(message):
            said = await messages.episode(channel, message, direct=False, repository=repository)
            if (kept := await as_history(services, said, usual)) and (kept.role is Role.STATEMENT or kept.transient):
                found[kept.id] = kept
    entries = await services.memory.journal.entries(found)
    read = {entry.id for entry in entries if entry.learning != Learning.IMPORTED}
    return [episode for key, episode in found.items() if key not in read], {entry.id for entry in entries} - read
