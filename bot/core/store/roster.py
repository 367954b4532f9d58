"""Who is who and who is where, without Slack: as the newest export, or a replay script, said."""

import locale
from dataclasses import replace
from typing import Any

import tzlocal
from pydantic import BaseModel

from bot.core.places import LOCAL_USER
from bot.core.store.options import Options
from integrations.slack.directory import Channel, Profile
from memory.domain.episodes import Person
from memory.sql.database import Database


class Listed(BaseModel, frozen=True):
    as_of: float | None = None
    """When it was so, as a Slack timestamp. None for what release 0.1 or a replay script left."""


class Member(Listed, frozen=True):
    profile: Profile | None = None


class Conversation(Listed, frozen=True):
    channel: Channel | None = None
    members: frozenset[str] = frozenset()
    workspace: str | None = None


class Workspace(Listed, frozen=True):
    public: frozenset[str] = frozenset()
    """Most exports show that a channel has become private only by leaving it out."""
    members: frozenset[str] | None = None
    """Who may read those, where that is not the whole organisation."""


class Roster:
    """A Directory. The local user is the operator, and so is anyone while it lists nobody."""

    def __init__(self, database: Database) -> None:
        self.users = Options(database, "member", Member)
        self.conversations = Options(database, "conversation", Conversation)
        self.workspaces = Options(database, "listing", Workspace)

    async def profile(self, user: str) -> Profile:
        if listed := (await self.users.get(user)).profile:
            return listed
        zone, language = tzlocal.get_localzone_name() or "UTC", locale.getlocale()[0] or "en-US"
        operator = user == LOCAL_USER or not await self.everyone()
        return Profile(Person(user, user, zone), language, outsider=not operator, admin=operator)

    async def channels(self, user: str | None = None) -> dict[str, Channel]:
        """A channel that is public in one workspace of several counts as a private one, with all of that in it."""
        workspaces, channels = await self.workspaces.all(), {}
        insider = user is not None and not (await self.profile(user)).outsider
        for key, found in (await self.conversations.all()).items():
            if found.channel is None:
                continue
            workspace = None if found.workspace is None else workspaces.get(found.workspace)
            public = found.channel.public and (workspace is None or key in workspace.public)
            readers = workspace.members if public and workspace else None
            reads = insider and readers is not None and (user == LOCAL_USER or user in readers)
            if user is None or user in found.members or reads:
                channels[key] = replace(found.channel, public=public and readers is None)
        return channels

    async def everyone(self) -> dict[str, Profile]:
        return {user: member.profile for user, member in (await self.users.all()).items() if member.profile}

    async def members(self, channel: str) -> set[str]:
        return set((await self.conversations.get(channel)).members)

    async def has_outsiders(self, channel: str) -> bool:
        everyone = await self.everyone()
        return any(user not in everyone or everyone[user].outsider for user in await self.members(channel))

    async def thread(self, channel: str, ts: str) -> list[dict[str, Any]]:
        return []

    async def apps(self, channel: str) -> dict[str, str]:
        return {}

    def changed(self) -> None:
        pass
