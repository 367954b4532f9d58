"""A channel's recent history, straight from Slack: counted for an offer, and read as an import is after a yes."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import batched

from slack_sdk.errors import SlackApiError

from bot.core.logs import report
from bot.core.models.prices import dollars
from bot.core.places import Destination
from bot.core.store.history_readings import HISTORY_MESSAGES, HistoryReading, Survey, history_readings
from bot.intake.intake import Intake
from bot.intake.stretches import StretchReader
from bot.phrases.privacy_requests import says_off_the_record
from bot.services import Services
from bot.slack.connection import UNREACHABLE, Slack
from bot.slack.contents.enclosures import Enclosures, enclosed_in, expected_texts
from bot.slack.contents.forwards import forwards_in, thread_of
from bot.slack.contents.reactions import Reactions
from bot.slack.history import History
from bot.slack.messages import Messages, Payload
from bot.transfer.old_wishes import heed_old_wishes
from bot.transfer.slack_export.importer import as_history
from bot.transfer.slack_export.learn import estimate_texts
from memory.domain.episodes import Episode, Role
from memory.journal.bulk import record_history
from memory.journal.rows import Learning
from memory.learn.reader import MOST_MESSAGES

RATE_WINDOW = timedelta(minutes=1)

type Said = tuple[Episode, Payload]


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
        said = await _said(services, messages, channel, (message for message, _ in listed))
        found, _ = await _unread(services, said, {message["ts"] for message, _ in listed})
    except (SlackApiError, *UNREACHABLE) as error:
        report(error, channel=channel)
        return None
    texts = [episode.text for episode, _ in found if not episode.transient]
    shown = [message for episode, message in found if not episode.transient]
    enclosed = [text for message in shown for text in expected_texts(message)]
    reactions = sum(
        len({*one["users"]} - {slack.bot_user}) for message in shown for one in message.get("reactions", ())
    )
    earlier, view = await history_readings(services.channels.database).get(channel), await services.memory.everywhere()
    read_until = earlier.agreed_at.timestamp() if earlier.state == "done" else 0
    threads = {f"{channel}:{m['ts']}": (m, n) for m, n in listed if float(m.get("latest_reply", 0)) > read_until}
    read = [state for state in Learning if state is not Learning.IMPORTED]
    stored = await view.episodes(threads=threads, roles=[Role.STATEMENT, Role.REQUEST], learning=read)
    known = Counter(episode.thread for episode in stored if episode.in_reply)
    for key, (parent, replies) in threads.items():
        ours = slack.bot_user in parent.get("reply_users", ())
        texts += [parent.get("text") or "…"] * min(replies, parent["reply_count"] - known[key] - ours)
    usage = estimate_texts(batched([*texts, *enclosed], MOST_MESSAGES))
    cost = dollars(services.reader.model, usage.tokens_in, usage.tokens_out, price) if services.reader else None
    return Survey(len(texts), len(enclosed), reactions, cost)


class HistoryReader:
    """One channel at a time over all replicas, so that Slack's rate limit holds however many say yes."""

    def __init__(self, services: Services, intake: Intake, slack: Slack, messages: Messages, *, scripted: bool) -> None:
        self._services, self._intake, self._client, self._messages = services, intake, slack.client, messages
        self._enclosures = Enclosures(services, slack, messages, imported=True)
        self._reactions = Reactions(services, slack, messages)
        self._readings = history_readings(services.channels.database)
        self._history, self._used_at = History(slack.client), services.clock()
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
            done = (reading.fetched or await self._fetch(channel, reading)) and await self._learn(channel, reading)
        finally:
            self._history.clear()
            self._used_at = services.clock()
        if done or not services.jobs.stopping:
            state, person = "done" if done else "stopped", (await services.directory.profile(reading.by)).person
            to = Destination(user=reading.by, channel=channel, ephemeral=True)
            await self._intake.press(f"found {reading.announcement}", person, "history_ended", state, to)
            await self._readings.set(channel, state=state)

    async def _fetch(self, channel: str, reading: HistoryReading) -> bool:
        """False if it had to stop. Nothing is stored until all is fetched, since a last line may restrict the rest."""
        if not await self._may_go_on(channel, reading):
            return False
        history, wanted = self._history, list[Payload]()
        for message, room in await _newest(history, channel, reading.since, reading.agreed_at):
            wanted.append(message)
            # A reply that was also sent to the channel may be all that shows of an older thread.
            parent = message.get("thread_ts") or message["ts"]
            if message.get("reply_count") or (channel, parent) not in history.shown:
                await history.read_thread(channel, parent)
                if channel in history.failed:
                    raise history.failed.pop(channel)
                if not await self._may_go_on(channel, reading):
                    return False
                replies = (one for one in history.shown.values() if one.get("thread_ts") == message["ts"] != one["ts"])
                wanted += sorted(replies, key=lambda reply: float(reply["ts"]))[:room]
        said = await _said(self._services, self._messages, channel, list(history.shown.values()))
        await heed_old_wishes(self._services, [episode for episode, _ in said])
        earlier = {one["ts"] for one in wanted if float(one["ts"]) < reading.agreed_at.timestamp()}
        found, stored = await _unread(self._services, said, earlier)
        return await self._store(channel, reading, found, stored)

    async def _store(self, channel: str, reading: HistoryReading, found: Sequence[Said], stored: set[str]) -> bool:
        services, journal, ids = self._services, self._services.memory.journal, {episode.id for episode, _ in found}
        # First, so that a crash leaves nothing that Discard all would miss.
        await self._add(channel, ids, ids - stored)
        kept, whole, failure = list[Said](), True, None
        for said, message in (pair for pair in found if not pair[0].transient):
            episode, failure = await self._enclosures.keep(said, message)
            kept.append((episode, message))
            if failure or (episode.encloses and not (whole := await self._may_go_on(channel, reading))):
                break
        await record_history(journal, [episode for episode, _ in kept], services.clock())
        for wish in (episode for episode, _ in found if episode.transient and services.reader):
            await journal.record(wish, (), services.clock(), Learning.IMPORTED)
        parts = await (await services.memory.everywhere()).episodes(parts_of=ids, learning=[Learning.IMPORTED])
        added = {*(part.id for part in parts), *await self._reactions.put_old(kept)}
        await self._add(channel, added, added)
        if failure:
            raise failure
        await self._readings.set(channel, fetched=whole)
        return whole

    async def _add(self, channel: str, messages: set[str], added: set[str]) -> None:
        await self._readings.update(
            channel, lambda old: {"messages": old.messages | messages, "added": old.added | added}
        )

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


async def _said(services: Services, messages: Messages, channel: str, shown: Iterable[Payload]) -> list[Said]:
    repository = (await services.channels.get(channel)).repository
    return [
        (await messages.episode(channel, message, direct=False, repository=repository), message)
        for message in shown
        if (message.get("text") or enclosed_in(message)) and await messages.is_a_persons(message)
    ]


async def _unread(services: Services, said: Sequence[Said], wanted: Container[str]) -> tuple[list[Said], set[str]]:
    """Of those whose `ts` is wanted, what may be kept and is yet to be read, and the ids that the journal has already.

    Old questions and commands to Daybook are left out. So is each thread in which someone said "off the record".
    """
    usual, found = (await services.workspace.get("")).retention_days, dict[str, Said]()
    closed = {episode.thread for episode, _ in said if says_off_the_record(episode.text)}
    for episode, message in (pair for pair in said if pair[1]["ts"] in wanted):
        kept = await as_history(services, replace(episode, encloses=bool(enclosed_in(message))), usual)
        if kept and (kept.transient or (kept.role is Role.STATEMENT and kept.thread not in closed)):
            open_cards = [card for card in forwards_in(message) if thread_of(card) not in closed]
            found[kept.id] = kept, message | {"attachments": open_cards}
    entries = await services.memory.journal.entries(found)
    read = {entry.id for entry in entries if entry.learning != Learning.IMPORTED}
    return [pair for key, pair in found.items() if key not in read], {entry.id for entry in entries} - read
