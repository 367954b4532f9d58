"""Reads items in full, and stores each as a task. Its history is kept only if it is someone's work, or promised."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import structlog

from bot.core.places import repository_place
from bot.core.store import tracked
from bot.core.store.repository_names import rename
from bot.core.store.tracked import TrackedItem
from bot.intake.github import history
from bot.intake.github.people import People
from bot.intake.github.repositories import Repositories
from bot.intake.github.tasks import holders, task_of
from bot.services import Services
from integrations.github import Details, GitHub, GitHubError
from memory.domain.audience import Viewer
from memory.domain.tasks import Task, split_ref

log = structlog.get_logger()


@dataclass
class Items:
    """For one snapshot."""

    services: Services
    github: GitHub
    repositories: Repositories
    people: People
    rows: dict[str, TrackedItem]
    watched: set[str]
    """What a promise or a reminder names."""
    wanted: list[str] = field(default_factory=list)
    """Those that are yet to be read by name."""
    failed: set[str] = field(default_factory=set)
    """The people whose work could not be read."""
    complete: bool = True
    _members: dict[str, frozenset[int]] = field(default_factory=dict)
    _carried: dict[str, str] = field(default_factory=dict)

    def ref(self, row: TrackedItem) -> str:
        return f"{self.repositories.rows[row.repository].name}#{row.number}"

    def is_kept(self, row: TrackedItem) -> bool:
        return self.repositories.rows[row.repository].standing == "team" or self.ref(row) in self.watched

    def reasons(self, row: TrackedItem) -> frozenset[str]:
        """When these change, the same item has to be stored in another way."""
        repository = self.repositories.rows[row.repository]
        people = self.people.at(repository)
        reasons = [row.reason(account, people[account].id) for account in row.accounts if account in people]
        reasons += [row.reason(account, "opted out") for account in row.accounts & self.people.opted_out if row.open]
        reasons += [row.reason("watched", repository.standing)] if self.ref(row) in self.watched else []
        return frozenset(reasons)

    async def members(self, team: str) -> frozenset[int]:
        if team not in self._members:
            self._members[team] = await self.github.members(team)
        return self._members[team]

    async def put(self, rows: Iterable[TrackedItem]) -> None:
        if new := {row.id: row for row in rows if row != self.rows.get(row.id)}:
            await self.services.people.database.transact(tracked.put, new.values())
            self.rows |= new

    async def read(self, keys: Sequence[str]) -> None:
        """Each key is a row's id or a ref. One that fails stays due, and the others are kept."""
        answers = await self.github.details(keys)
        await self.repositories.meet(found.repository for found in answers.values() if found)
        for key in keys:
            found, row = answers.get(key), self.rows.get(key)
            try:
                if found:
                    await self._store(found, key)
                elif key not in answers:
                    raise GitHubError("down", "it was left out of the answer")
                elif row or "#" in key:
                    await self._lose(self.ref(row) if row else key, row)
            except GitHubError as error:
                if error.cause in ("rate_limit", "auth"):
                    raise
                log.warning("task not read", task=key, cause=error.cause)
                self._fail(_accounts(found) if found else row.accounts if row and row.read_at else None, row)

    def _fail(self, accounts: Collection[int] | None, row: TrackedItem | None) -> None:
        """With no `accounts`, it could be anybody's."""
        people = self.people.linked
        self.complete = self.complete and not row
        self.failed |= {people[one].id for one in people if (bool(row) if accounts is None else one in accounts)}

    async def _store(self, found: Details, asked: str) -> None:
        item, repository = found.item, self.repositories.rows[str(found.repository.id)]
        old = self.rows.get(found.node)
        if found.came_from and not (old and old.read_at):
            await self._find_transferred(str(found.came_from))
        if "#" in asked and asked != item.ref:  # a promise that uses an old name
            await self._move(asked, item.ref)
        for account in (item.author, *item.assignees):
            await self.people.follow_login(self.services, account)
        asks_a_team = item.state == "open" and None in found.requested
        teams = (
            {team: await self.members(team) for team in await self.github.requested_teams(item)} if asks_a_team else {}
        )
        members, people = frozenset[int]().union(*teams.values()), self.people.at(repository)
        row = TrackedItem(
            id=found.node,
            repository=repository.id,
            number=item.number,
            key=self._carried.get(item.ref) or (old.key if old else f"{repository.key}#{item.number}"),
            updated_at=item.updated_at,
            open=item.state == "open",
            due=False,
            read_at=self.services.clock(),
            accounts=_accounts(found) | members,
            teams=teams,
            last_event=found.last_event,
            last_review=found.last_review,
        )
        row, known = row.changed(reasons=self.reasons(row)), await self._known(item.ref)
        task = task_of(found, people, members, known)
        withdrawn = item.author.id in self.people.opted_out
        if withdrawn or (known and not task.author and (known.author or (known.created_at and not known.opener))):
            task = replace(task, opener="")  # they may have asked to be forgotten
        followed = bool(
            holders(task) or found.reviewed_by & people.keys() or item.ref in self.watched or (known and holders(known))
        )
        if not followed:  # so that all of it is read, if it comes to be someone's
            row = row.changed(last_event="-", last_review="-")
        elif self.is_kept(row):
            since = old if old and old.read_at and row.reasons <= old.reasons else None
            events = row.last_event not in ("", since and since.last_event)
            reviews = row.last_review not in ("", since and since.last_review)
            changes = await self.github.changes(item, events=events, reviews=reviews)
            await history.record(self.services.memory, row.key, item, changes, people, task.opener)
        needed = row.open and not (withdrawn and not holders(task) and item.ref not in self.watched)
        if self.is_kept(row) and (task != known or not needed):
            await self.services.memory.journal.put_task(task, only_if_named=not needed)
        await self.put([row])  # last, so that an interrupted update is done again

    async def _known(self, ref: str) -> Task | None:
        return next(iter(await self.services.memory.view(_viewer(ref)).tasks(refs=[ref])), None)

    async def _find_transferred(self, origin: str) -> None:
        """It got a new id as it moved, so the old one is found by its absence."""
        there = [key for key, row in self.rows.items() if row.repository == origin]
        for key, status in (await self.github.statuses(there)).items():
            if status is None:
                await self._lose(self.ref(self.rows[key]), self.rows[key])

    async def _lose(self, ref: str, row: TrackedItem | None) -> None:
        """Transferred, deleted, or no longer readable with this token."""
        known = await self._known(ref)
        moved = await self.github.item(*split_ref(ref)) if known else None
        if known and moved and moved.ref != ref and known.created_at in (None, moved.created_at):
            await self._move(ref, moved.ref)
            self._carried[moved.ref] = row.key if row else ref
            self.wanted.append(moved.ref)
        elif known and known.state == "open":
            await self.services.memory.journal.put_task(replace(known, state="abandoned"), only_if_named=True)
        if row:
            await self.services.people.database.transact(tracked.remove, [self.rows.pop(row.id)])

    async def _move(self, old: str, new: str) -> None:
        await self.services.people.database.transact(rename, {old: new})
        self.watched |= {new} if old in self.watched else set()


def _accounts(found: Details) -> frozenset[int]:
    named = (found.item.author, *found.item.assignees)
    return found.reviewed_by | {account.id for account in named} | set(filter(None, found.requested))


def _viewer(ref: str) -> Viewer:
    return Viewer.of(repository_place(split_ref(ref)[0]))
