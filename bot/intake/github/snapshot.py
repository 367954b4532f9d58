"""One pass over GitHub: find what changed, read it, and note for whom that worked."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from datetime import datetime, timedelta
from functools import partial

import structlog

from bot.core.places import repository_place
from bot.core.store.options import PersonOptions
from bot.core.store.tracked import TrackedItem
from bot.intake.github.changes import BACKFILL, OVERLAP, notice_people, notice_statuses, notice_updates
from bot.intake.github.items import Items
from bot.intake.github.people import People
from bot.intake.github.repositories import Repositories
from bot.intake.github.shelf import shelve
from bot.people.reminders import Reminders
from bot.services import Services
from integrations.github import GitHub, GitHubError
from integrations.github.graph.calls import DETAILS_AT_ONCE
from memory.domain.claims import Kind
from memory.domain.tasks import split_ref

WATCH = timedelta(days=90)
FRESH = timedelta(minutes=1)
REFRESH = "refresh"
"""The key of the job that a question starts. With an item's ref for a key, the job reads only that."""
MOST_IN_A_REFRESH = 100

log = structlog.get_logger()


class Snapshot:
    def __init__(self, services: Services, github: GitHub, added: Collection[str] = ()) -> None:
        """`added` are the owners and repositories that the operator has named."""
        self._services, self._github, self._added = services, github, added

    async def take(self, key: str = "") -> None:
        services = self._services
        async with services.locks.hold("github"):
            started, tried = services.clock(), (await services.workspace.get("")).github_tried_at
            if "#" in key:
                await self._attempt(partial(self._read_one, key))
            elif key != REFRESH:
                people = await People.read(services)
                items = await self._attempt(partial(self._read_all, people, started, whole=True))
                await self._report(people, items, started)
                if items:  # or else the answers that are still fresh are all there is
                    services.access.repositories_changed()
            elif tried and started - tried >= FRESH and self._github.limits.have_room():
                await self._attempt(partial(self._read_all, await People.read(services), started, whole=False))

    async def _attempt(self, read: Callable[[], Awaitable[Items]]) -> Items | None:
        services = self._services
        if (until := (await services.workspace.get("")).github_waits_until) and services.clock() < until:
            return None
        try:
            return await read()
        except GitHubError as error:
            log.warning("snapshot failed", cause=error.cause)
            if error.wait:
                await services.workspace.set("", github_waits_until=services.clock() + timedelta(seconds=error.wait))
            return None

    async def _open(self, people: People, repositories: Repositories) -> Items:
        services = self._services
        everything = await services.memory.everywhere()
        promised = await everything.claims(kinds=[Kind.COMMITMENT, Kind.STATE], since=services.clock() - WATCH)
        watched = {ref for claim in promised for ref in (*claim.tasks, *claim.blockers)}
        schedules = (reminder.schedule for reminder in await Reminders(services.memory).everyones())
        watched |= {one.watch.task for one in schedules if one.watch and one.watch.task and not one.ended_at}
        rows = await TrackedItem.all(services.people.database)
        return Items(services, self._github, repositories, people, rows, watched)

    async def _read_one(self, ref: str) -> Items:
        services = self._services
        items = await self._open(await People.read(services), await Repositories.load(services, self._github))
        items.watched.add(ref)
        await items.read([ref])
        return items

    async def _read_all(self, people: People, started: datetime, *, whole: bool) -> Items:
        """A refresh is not `whole`: it looks for no new repository, and reads only so much."""
        services = self._services
        await services.workspace.set("", github_tried_at=started)
        repositories = await Repositories.load(services, self._github)
        if whole:
            await repositories.discover(self._added)
        items = await self._open(people, repositories)
        miscredited = await shelve(services.memory, repositories.rows.values(), items.watched) if whole else set()

        options = await services.people.all()
        covered = (at - OVERLAP for person in people.linked.values() if (at := options[person.id].github_read_at))
        listed = await notice_updates(items, started, min([started - BACKFILL, *covered]))
        await notice_people(items, started)
        everything = await services.memory.everywhere()
        stored = (*await everything.tasks(states=["open"]), *await everything.tasks(refs=items.watched))
        tasks = {task.ref: task for task in stored if task.place == repository_place(split_ref(task.ref)[0])}
        checked = await notice_statuses(items, tasks, started)

        unknown = {ref for ref in (*items.watched, *tasks) if ref not in tasks or tasks[ref].state != "merged"}
        items.wanted += sorted((unknown | miscredited) - set(map(items.ref, items.rows.values())))
        if not (await self._read_due(items, whole=whole) and listed and checked):
            items.complete, items.failed = False, {person.id for person in people.linked.values()}
        if items.complete:
            await services.workspace.set("", github_read_at=started)
        return items

    async def _read_due(self, items: Items, *, whole: bool) -> bool:
        """What is promised first, then the newest. False if some must wait: half of each limit is left to people."""
        rows = [row for row in items.rows.values() if row.due and (row.read_at or items.is_kept(row))]
        rows.sort(key=lambda row: (items.ref(row) not in items.watched, -row.updated_at.timestamp(), items.ref(row)))
        due, count = [row.id for row in rows], 0
        while waiting := [*items.wanted[:DETAILS_AT_ONCE], *due[:DETAILS_AT_ONCE]]:
            if count and not (self._github.limits.have_room() and (whole or count < MOST_IN_A_REFRESH)):
                return False
            del items.wanted[:DETAILS_AT_ONCE], due[:DETAILS_AT_ONCE]
            await items.read(waiting)
            count += len(waiting)
        return True

    async def _report(self, people: People, items: Items | None, started: datetime) -> None:
        def result(account: int, user: str, now: PersonOptions) -> dict[str, object]:
            if not now.github or now.github.id != account:
                return {}
            if items is None or user in items.failed:
                return {"github_failed": True}
            return {"github_failed": False, "github_read_at": started}

        update = self._services.people.update
        await asyncio.gather(*(update(p.id, partial(result, account, p.id)) for account, p in people.linked.items()))
