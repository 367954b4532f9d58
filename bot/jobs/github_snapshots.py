"""The GitHub snapshot: each linked person's todos and work, as small episodes at their real times."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import timedelta

import structlog

from bot.core.places import repository_place
from bot.core.store.options import PersonOptions
from bot.jobs.team_repositories import STRANGER, TeamRepositories
from bot.people.reminders import Reminders
from bot.services import Services
from integrations.github import Account, Change, GitHub, GitHubError, Item
from memory.domain.claims import OUTCOMES, Act, Kind, Reading
from memory.domain.episodes import Episode, Person, Role, digest, scope
from memory.domain.graph.network import task_entity
from memory.domain.tasks import Task, closed_by, split_ref
from memory.redact import redact
from prompts import as_json

BACKFILL = timedelta(days=14)
OVERLAP = timedelta(hours=6)
"""GitHub's search index lags, so each snapshot looks back past the one before."""
WATCH = timedelta(days=90)

log = structlog.get_logger()


@dataclass
class Seen:
    """What one snapshot has found so far."""

    team: TeamRepositories
    people: dict[int, Person] = field(default_factory=dict)
    unproven: set[int] = field(default_factory=set)
    searched: dict[str, str] = field(default_factory=dict)
    items: dict[str, Item] = field(default_factory=dict)
    requested: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    concerns: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    new: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)

    async def people_in(self, repository: str) -> dict[int, Person]:
        """Who may be credited with work there."""
        if await self.team.is_outside(repository):
            return {}
        if self.unproven and not await self.team.is_public(repository):
            return {key: person for key, person in self.people.items() if key not in self.unproven}
        return self.people


class Snapshots:
    def __init__(self, services: Services, added: Collection[str]) -> None:
        self._services, self._added = services, added
        self._turn = asyncio.Lock()

    async def take(self, only: str) -> None:
        """For everyone, or only for the person who has just been linked."""
        if self._services.github:
            async with self._turn:
                await Snapshot(self._services, self._services.github, self._added).take(only)
            self._services.jobs.start("unblocked")
            self._services.jobs.start("reminders", "events")


class Snapshot:
    def __init__(self, services: Services, github: GitHub, added: Collection[str] = ()) -> None:
        """`added` are the owners and repositories that the operator has named."""
        self._services, self._github, self._added = services, github, added

    async def take(self, only: str) -> None:
        services, started = self._services, self._services.clock()
        try:
            team = await TeamRepositories.read(services.channels, self._github, self._added)
        except GitHubError as error:
            log.warning("snapshot failed", cause=error.cause)
            for user, options in (await services.people.all()).items():
                if options.github and only in ("", user):
                    await services.people.set(user, github_failed=True)
            services.access.repositories_changed()
            return
        miscredited = await team.shelve(services.memory)
        everything = await services.memory.everywhere()
        seen = await self._search(only, team)
        promised = await everything.claims(kinds=[Kind.COMMITMENT, Kind.STATE], since=started - WATCH)
        watched = {ref for claim in promised for ref in (*claim.tasks, *claim.blockers)}
        schedules = (reminder.schedule for reminder in await Reminders(services.memory).everyones())
        watched |= {one.watch.task for one in schedules if one.watch and one.watch.task and not one.ended_at}
        tasks = [
            *await everything.tasks(states=["open"]),
            *await everything.tasks(refs={*seen.items, *watched}),
        ]
        known = {task.ref: task for task in tasks}
        # What has dropped out of someone's open list is looked up: search does not say why it left.
        linked = {user for user, options in (await services.people.all()).items() if options.github}
        for task in tasks:
            if task.state == "open" and task.place == repository_place(split_ref(task.ref)[0]):
                relinked = {user for user in seen.new if user == task.author}
                holders = task.reviewers | (relinked if task.is_change else task.assignees)
                seen.concerns[task.ref] |= holders - seen.failed
                if task.author and task.author not in linked and task.ref not in seen.items:
                    await services.memory.journal.put_task(replace(task, author=None))
        watched -= {task.ref for task in tasks if task.state == "merged"}
        for ref in sorted(watched | miscredited | {ref for ref, people in seen.concerns.items() if people}):
            try:
                await self._update(ref, known.get(ref), seen)
            except GitHubError as error:
                log.warning("task not read", task=ref, cause=error.cause)
                seen.failed |= seen.concerns[ref]
        for person in (person for person in seen.people.values() if only in ("", person.id)):
            result = (
                {"github_failed": True}
                if person.id in seen.failed
                else {"github_failed": False, "github_read_at": started, "github_searched": seen.searched[person.id]}
            )
            await services.people.set(person.id, **result)
        services.access.repositories_changed()

    async def _search(self, only: str, team: TeamRepositories) -> Seen:
        seen = Seen(team)
        for user, options in (await self._services.people.all()).items():
            if options.github is None or options.opted_out:
                continue
            profile = await self._services.directory.profile(user)
            if profile.deactivated:
                await self._services.deactivate(user)
                continue
            seen.people[options.github.id] = profile.person
            if options.github_unproven:
                seen.unproven.add(options.github.id)
            if only not in ("", user):
                seen.failed.add(user)  # their share of each task stays as it was
                continue
            seen.searched[user] = digest(str(options.github.id), str(options.github_unproven), *sorted(team.names))
            if options.github_read_at is None or options.github_searched != seen.searched[user]:
                seen.new.add(user)
            try:
                await self._search_for(user, options.github, options, seen)
            except GitHubError as error:
                log.warning("snapshot failed", person=user, cause=error.cause)
                seen.failed.add(user)
        return seen

    async def _search_for(self, user: str, account: Account, options: PersonOptions, seen: Seen) -> None:
        current = await self._github.account_by_id(account.id)  # a login can be renamed, and then reused
        if current is None:
            raise GitHubError("refused", "the linked account is gone")
        if current != account:
            await self._services.people.update(user, lambda now: {"github": current} if now.github == account else {})
        login, starts = current.login, [options.github_read_at - OVERLAP] if options.github_read_at else []
        starts += [self._services.clock() - BACKFILL] if user in seen.new else []
        since = min(starts).isoformat(timespec="seconds")
        requested = f"is:pull-request is:open review-requested:{login}"
        for query in (
            requested,
            f"is:issue is:open assignee:{login}",
            f"is:issue is:closed assignee:{login} updated:>={since}",
            f"is:pull-request author:{login} updated:>={since}",
            f"is:pull-request reviewed-by:{login} updated:>={since}",
            *([f"is:pull-request is:open author:{login}"] if user in seen.new else []),
        ):
            for item in await seen.team.search(query, private=not options.github_unproven):
                seen.items[item.ref] = item
                seen.concerns[item.ref].add(user)
                if query is requested:
                    seen.requested[item.ref].add(user)

    async def _update(self, ref: str, known: Task | None, seen: Seen) -> None:
        journal = self._services.memory.journal
        item = seen.items.get(ref) or await self._github.item(*split_ref(ref), patient=True)
        if item is None:
            if known and known.state == "open":  # deleted, or no longer readable with this token
                await journal.put_task(replace(known, state="abandoned"))
            return
        item = replace(item, title=redact(item.title))
        people = await seen.people_in(item.repo)
        assignees = [people[account.id] for account in item.assignees if account.id in people]
        author = people.get(item.author.id)
        reviewers = seen.requested[ref] | (known.reviewers & seen.failed if known else set())
        task = Task(
            ref=item.ref,
            place=repository_place(item.repo),
            title=item.title,
            url=item.url,
            is_change=item.is_pr,
            state=item.state,
            draft=item.draft,
            updated_at=item.updated_at,
            author=author.id if author else None,
            assignees=frozenset(person.id for person in assignees),
            reviewers=frozenset(person.id for person in people.values() if person.id in reviewers),
        )
        if (
            task == known
            and seen.new.isdisjoint(seen.concerns[ref])
            and item.updated_at < self._services.clock() - timedelta(seconds=1)
        ):
            return
        for change in await self._github.changes(item, patient=True):
            for owner in _credited(item, change, assignees, people):
                await self._record(item, change, owner)
        if task != known:
            await journal.put_task(task)  # last, so that an interrupted update is done again

    async def _record(self, item: Item, change: Change, owner: Person) -> None:
        text = f"{change.what.replace('_', ' ')} {item.ref}: {item.title}"
        episode = Episode(
            id=digest("github", item.ref, change.key, owner.id),
            role=Role.OBSERVATION,
            place=repository_place(item.repo),
            scope=scope("task", item.ref),
            speaker=owner,
            said_at=change.at,
            text=as_json(
                {"task": item.ref, "change": change.what, "title": item.title, "detail": redact(change.detail)}
            ),
            source=item.url,
        )
        reading = Reading(
            kind=Kind.EVENT,
            act=Act(change.what),
            text=text,
            excerpt=item.title,
            owner=owner,
            tasks=(item.ref,),
            entities=tuple(map(task_entity, closed_by(item.body, item.repo))) if item.is_pr else (),
        )
        await self._services.memory.record(episode, [reading])


def _credited(item: Item, change: Change, assignees: list[Person], people: dict[int, Person]) -> list[Person]:
    """Whose work a change is. What settles a task is kept even if it is nobody's whom Daybook knows."""
    if change.what in OUTCOMES and not item.is_pr and assignees:
        return assignees
    who = item.author if item.is_pr and change.what in OUTCOMES else change.who
    if who and who.id in people:
        return [people[who.id]]
    who = who or item.author
    return [Person(f"{STRANGER}{who.id}", who.login)] if change.what in (*OUTCOMES, "opened", "renamed") else []
