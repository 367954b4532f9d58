"""An asker and a destination become a Viewer, at the time of reading. Where access is in doubt, it is denied."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta

from bot.core.places import Destination, channel_place, repositories_among, repository_place, thread_place, user_place
from bot.core.store.options import ChannelOptions, Options, PersonOptions, WorkspaceOptions
from integrations.cache import TimedCache
from integrations.github import GitHub, GitHubError, Repository
from integrations.slack.directory import Directory
from memory.domain.audience import Viewer
from memory.domain.claims import Kind
from memory.journal.journal import Journal
from memory.learn.people import Colleague
from memory.ports import Clock


@dataclass(frozen=True)
class Audience:
    viewer: Viewer
    github_unchecked: bool
    """Some repositories were left out because GitHub could not say who may read them."""


class Access:
    def __init__(
        self,
        journal: Journal,
        directory: Directory,
        github: GitHub | None,
        people: Options[PersonOptions],
        channels: Options[ChannelOptions],
        workspace: Options[WorkspaceOptions],
        clock: Clock,
    ) -> None:
        self._journal, self._directory, self._github = journal, directory, github
        self._people, self._channels, self._workspace = people, channels, workspace
        self._repositories = TimedCache(clock, timedelta(minutes=10))

    async def audience(self, to: Destination) -> Audience:
        places = await self._conversations(to)
        if to.thread:  # an isolated thread's words, inside that thread alone
            here = places & {channel_place(to.channel), user_place(to.user)}
            places |= {thread_place(place, f"{to.channel}:{to.thread}") for place in here}
        repositories = repositories_among(await self._journal.places())
        answers = await asyncio.gather(*(self.may_read(name, to) for name in repositories), return_exceptions=True)
        places |= {repository_place(name) for name, answer in zip(repositories, answers, strict=True) if answer is True}
        return Audience(
            Viewer(frozenset(places), await self.muted()), any(isinstance(answer, GitHubError) for answer in answers)
        )

    async def people(self, to: Destination) -> list[Colleague]:
        """Whom this audience may know of, a channel's own members first. Guests know only those beside them."""
        everyone, joined = await self._directory.everyone(), await self._directory.channels()
        if to.alone:
            members, outside = {to.user}, (await self._directory.profile(to.user)).outsider
        elif to.channel in joined:
            members, outside = await self._directory.members(to.channel), not await self._is_internal(to.channel)
        else:  # imported history, which shows nowhere until the bot joins
            members, outside = set(), False
        known = (p for user, p in sorted(everyone.items()) if user in members or not (outside or p.outsider))
        found = (Colleague(p.person, p.other_names, p.person.id in members) for p in known if not p.deactivated)
        return sorted(found, key=lambda colleague: not colleague.present)

    async def muted(self) -> frozenset[tuple[str, Kind]]:
        return frozenset(
            (person, kind) for person, options in (await self._people.all()).items() for kind in options.muted
        )

    async def may_read(self, repository: str, to: Destination) -> bool:
        """Whether a reply to this destination may draw on a repository."""
        reader = to.user if to.alone else None
        if not to.alone:
            channel = await self._channels.get(to.channel)
            if repository in channel.repositories:
                if (reader := channel.bound_while_public.get(repository)) is None:
                    return True
            elif not await self._is_internal(to.channel):
                return False
        if (github := self._github) is None:
            return repository in (await self._workspace.get("")).played_repositories
        found = await self._repositories.get(repository, lambda: github.repository(repository))
        if found is None or found.public:
            return found is not None
        account = (await self._people.get(reader)).proven_github if reader else None
        if account is None:
            return False
        return await self._repositories.get((repository, account), lambda: github.can_read(repository, account))

    async def readable_now(self, repository: str, user: str) -> Repository | None:
        """Before an act: asked afresh, and of the person alone. A forbidden repository looks like an unknown one."""
        if self._github is None or (found := await self._github.repository(repository)) is None:
            return None
        account = (await self._people.get(user)).proven_github
        return found if found.public or (account and await self._github.can_read(repository, account)) else None

    def repositories_changed(self) -> None:
        self._repositories.clear()

    async def _conversations(self, to: Destination) -> set[str]:
        joined = await self._directory.channels()
        public = {channel.id for channel in joined.values() if channel.public}
        if not to.alone:
            return set(map(channel_place, {to.channel} | (public if await self._is_internal(to.channel) else set())))
        profile = await self._directory.profile(to.user)
        if profile.deactivated:
            return set()
        own = joined.keys() & (await self._directory.channels(to.user)).keys()
        return {user_place(to.user), *map(channel_place, own | (set() if profile.outsider else public))}

    async def _is_internal(self, channel: str) -> bool:
        found = (await self._directory.channels()).get(channel)
        return found is not None and not found.shared and not await self._directory.has_outsiders(channel)
