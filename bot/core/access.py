"""An asker and a destination become a Viewer, at the time of reading. Where access is in doubt, it is denied."""

from dataclasses import dataclass

from bot.core.places import Destination, channel_place, repositories_among, repository_place, thread_place, user_place
from bot.core.repository_access import Reader, RepositoryAccess
from bot.core.store.options import ChannelOptions, Options, PersonOptions, WorkspaceOptions
from bot.core.store.tracked import TrackedRepository
from integrations.github import GitHub, Repository
from integrations.github.errors import Cause
from integrations.slack.directory import Directory
from memory.domain.audience import Viewer
from memory.domain.claims import Kind
from memory.journal.journal import Journal
from memory.learn.people import Colleague
from memory.ports import Clock


@dataclass(frozen=True)
class Audience:
    viewer: Viewer
    github_unchecked: Cause | None
    """Why GitHub did not say who may read some repositories, which were therefore left out."""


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
        self._journal, self._directory = journal, directory
        self._people, self._channels = people, channels
        self._repositories = RepositoryAccess(github, people, workspace, clock)

    async def audience(self, to: Destination) -> Audience:
        places = await self._conversations(to)
        if to.thread:  # an isolated thread's words, inside that thread alone
            here = places & {channel_place(to.channel), user_place(to.user)}
            places |= {thread_place(place, f"{to.channel}:{to.thread}") for place in here}
        names = repositories_among(await self._journal.places())
        allowed, doubt = await self._repositories.among(names, await self._reader(to), live=False)
        places |= set(map(repository_place, allowed))
        return Audience(Viewer(frozenset(places), await self.muted()), doubt.cause if doubt else None)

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
        """Whether a reply to this destination may draw on what GitHub has under this name. Raises in doubt."""
        allowed, doubt = await self._repositories.among([repository], await self._reader(to), live=True)
        if doubt:
            raise doubt
        return repository in allowed

    async def team_repositories(self, to: Destination) -> list[str]:
        """Those that may be searched on GitHub for this destination."""
        rows = await TrackedRepository.all(self._people.database)
        names = sorted(row.name for row in rows.values() if row.standing == "team")
        allowed, doubt = await self._repositories.among(names, await self._reader(to), live=True)
        if doubt and not allowed:
            raise doubt
        return sorted(allowed)

    async def readable_now(self, repository: str, user: str) -> Repository | None:
        """Before an act: asked afresh, and of the person alone. A forbidden repository looks like an unknown one."""
        return await self._repositories.afresh(repository, user)

    def repositories_changed(self) -> None:
        self._repositories.clear()

    async def _reader(self, to: Destination) -> Reader:
        if to.alone:
            return Reader(user=to.user)
        channel = await self._channels.get(to.channel)
        bound = {name: channel.bound_while_public.get(name) for name in channel.repositories}
        return Reader(bound=bound, bound_only=not await self._is_internal(to.channel))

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
