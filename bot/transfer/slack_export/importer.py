"""An export's messages become the episodes that they would have been live, with no reply and no model call."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import batched
from pathlib import PurePosixPath

from pydantic import BaseModel

from bot.core.places import LOCAL_USER, channel_of, thread_place
from bot.core.store.channel_ids import former_ids
from bot.core.store.options import ChannelOptions, Options, PersonOptions, ThreadOptions
from bot.core.store.roster import Roster
from bot.people.consent import admitted, hold_thread, wish_of
from bot.phrases.privacy_requests import ASIDE
from bot.services import Services
from bot.skills.router import route_of
from bot.slack.messages import Messages, Payload
from bot.transfer.slack_export.access import update_roster
from bot.transfer.slack_export.archive import File
from bot.transfer.slack_export.export import Export
from integrations.slack.directory import Channel, Profile
from memory.domain.episodes import Episode
from memory.graph import GraphError
from memory.journal.bulk import record_history
from memory.journal.rows import Learning
from memory.sql.database import Database

BATCH = 150
"""Small enough that a running server never waits long for its turn to write, or finds its index far behind."""

Days = list[tuple[PurePosixPath, File]]


@dataclass(frozen=True)
class Origin:
    url: str
    bot_user: str


@dataclass
class Counts:
    stored: int = 0
    duplicates: int = 0
    skipped: int = 0


class _ExportRoster(Roster):
    """The roster, answering from the export while that is read."""

    def __init__(self, database: Database, export: Export) -> None:
        super().__init__(database)
        self._export = export

    async def profile(self, user: str) -> Profile:
        return self._export.profile(user)


class _Snapshot[T: BaseModel](Options[T]):
    """Options as they stood when a batch began. A query for each message would be most of an import's time."""

    def __init__(self, values: dict[str, T], default: T) -> None:
        self._values, self._default = values, default

    async def get(self, key: str) -> T:
        return self._values.get(key, self._default)


class Importer:
    def __init__(self, services: Services, export: Export, origin: Origin) -> None:
        self._services, self._export, self._origin = services, export, origin
        self._roster = _ExportRoster(services.memory.journal.database, export)
        self._messages = Messages(origin, self._roster, services.clock)
        self._new_ids: dict[str, str] = {}

    async def run(self, track: Callable[[Days], Iterable[tuple[PurePosixPath, File]]] = iter) -> Counts:
        """Each batch is one transaction and ids are stable, so to resume is to run it again."""
        await self._prepare()
        counts, before = Counts(), self._export.unreadable
        rows = (row for folder, file in track(self._export.days) for row in self._export.messages(folder, file))
        for batch in batched(rows, BATCH):
            await self._bury(batch)
            episodes = await self._episodes(batch)
            stored = await record_history(self._services.memory.journal, episodes, self._services.clock())
            await self._index()
            counts.stored += stored
            counts.duplicates += len(episodes) - stored
            counts.skipped += len(batch) - len(episodes)
        counts.skipped += self._export.unreadable - before
        return counts

    async def _prepare(self) -> None:
        services, export = self._services, self._export
        self._messages.former_ids = moved = await former_ids(services.memory.journal.database)
        self._new_ids = {old: new for new, olds in moved.items() for old in olds}
        await export.survey(services.clock())
        before = await self._open_channels()
        await update_roster(services.memory, services.directory, export, self._new_ids)
        after = await self._open_channels()
        listed = _public({key: found.channel for key, found in export.conversations.items() if found.channel})
        if closed := (before.keys() | {self._present(key) for key in listed}) - after.keys():
            export.warn(f"Channels that are no longer listed as public, and show only to their members: {len(closed)}.")

    async def _open_channels(self) -> dict[str, Channel]:
        roster = Roster(self._services.memory.journal.database)
        return await roster.channels(LOCAL_USER) | _public(await roster.channels())

    def _present(self, channel: str) -> str:
        return self._new_ids.get(channel, channel)

    async def _index(self) -> None:
        """Batch by batch, so that a running server's own messages do not wait behind the whole import."""
        with suppress(GraphError):  # the journal has it all
            await self._services.memory.index.catch_up()

    async def _bury(self, batch: Iterable[tuple[str, Payload]]) -> None:
        """What the export shows as deleted is forgotten, as it would have been live."""
        memory = self._services.memory
        deleted = {
            self._messages.id_of(self._present(channel), row.get("deleted_ts") or row.get("message", row)["ts"])
            for channel, row in batch
            if row.get("message", row).get("subtype") in ("tombstone", "message_deleted")
        }
        if deleted := deleted - {entry.id for entry in await memory.journal.entries(deleted) if entry.place is None}:
            await memory.forget(deleted)

    async def _episodes(self, batch: Iterable[tuple[str, Payload]]) -> list[Episode]:
        live = self._services
        services = replace(
            live,
            people=_Snapshot(await live.people.all(), PersonOptions()),
            threads=_Snapshot(await live.threads.all(), ThreadOptions()),
            channels=_Snapshot(await live.channels.all(), ChannelOptions()),
        )
        usual, now, kept = (await services.workspace.get("")).retention_days, services.clock(), list[Episode]()
        for exported, row in batch:
            message, channel = row.get("message", row), self._present(exported)
            # With a `bot_id`, only the list of users can tell a person from an app.
            unknown = message.get("bot_id") and message.get("user") not in self._export.people
            if unknown or not message.get("text") or not await self._messages.is_a_persons(message):
                continue
            message["text"] = self._export.with_channel_names(message["text"], exported)
            members = self._export.conversations[exported].members
            direct = exported in self._export.dms and members == {message["user"], self._origin.bot_user}
            repository = (await services.channels.get(channel)).repository
            said = await self._messages.episode(channel, message, direct=direct, repository=repository)
            if said.addressed and await self._restricts(said, kept):
                services = replace(services, threads=_Snapshot(await live.threads.all(), ThreadOptions()))
            if (episode := await as_history(services, said, usual)) and episode.transient:
                await live.memory.journal.record(episode, (), now, Learning.IMPORTED)
            elif episode:
                kept.append(episode)
        return kept

    async def _restricts(self, wish: Episode, kept: list[Episode]) -> bool:
        """Heeds a restriction of its thread that this journal has never heard of, also for what came before it."""
        services, asked = self._services, route_of(wish, wish.said_at)
        if asked.skill not in ("off_record", "isolate") or asked.argument == ASIDE or not wish.in_reply:
            return False
        if await services.threads.get(wish.thread) != ThreadOptions():
            return False
        await hold_thread(services, wish, "isolated" if asked.skill == "isolate" else "off_record")
        await record_history(services.memory.journal, kept, services.clock())
        ids = [said.id for said in await (await services.memory.everywhere()).episodes(threads=[wish.thread])]
        if asked.skill == "isolate":
            await services.memory.journal.relocate(ids, thread_place(wish.place, wish.thread))
        else:
            await services.memory.forget(ids)
        return True


async def as_history(services: Services, said: Episode, usual_retention: int | None) -> Episode | None:
    """What the journal may have of an old message: itself, nothing, or only its wish, which is `transient`."""
    episode = await admitted(services, said, route_of(said, said.said_at).skill)
    days = (await services.channels.get(channel_of(episode.place) or "")).retention_days or usual_retention
    expired = days and episode.said_at < services.clock() - timedelta(days)
    return wish_of(episode) if episode.transient or expired else episode


def _public(channels: dict[str, Channel]) -> dict[str, Channel]:
    return {key: channel for key, channel in channels.items() if channel.public}
