"""Who is who and who is where, without Slack: as an export or a replay script last said."""

import locale
from typing import Any

import tzlocal
from pydantic import BaseModel

from bot.store.options import Options
from integrations.directory import Channel, Profile
from memory.domain.episodes import Person
from memory.journal.database import Database


class Member(BaseModel, frozen=True):
    profile: Profile | None = None


class Conversation(BaseModel, frozen=True):
    channel: Channel | None = None
    members: frozenset[str] = frozenset()


class Roster:
    """A Directory. Someone whom it does not list is the operator at their own terminal, and in no channel."""

    def __init__(self, database: Database) -> None:
        self.users = Options(database, "member", Member)
        self.conversations = Options(database, "conversation", Conversation)

    async def profile(self, user: str) -> Profile:
        listed = (await self.users.get(user)).profile
        zone, language = tzlocal.get_localzone_name() or "UTC", locale.getlocale()[0] or "en-US"
        return listed or Profile(Person(user, user, zone), language, admin=True)

    async def channels(self, user: str | None = None) -> dict[str, Channel]:
        listed = await self.conversations.all()
        return {
            key: found.channel
            for key, found in listed.items()
            if found.channel and (user is None or user in found.members)
        }

    async def everyone(self) -> dict[str, Profile]:
        return {user: member.profile for user, member in (await self.users.all()).items() if member.profile}

    async def members(self, channel: str) -> set[str]:
        return set((await self.conversations.get(channel)).members)

    async def has_outsiders(self, channel: str) -> bool:
        everyone = await self.everyone()
        return any(user not in everyone or everyone[user].outsider for user in await self.members(channel))

    async def thread(self, channel: str, ts: str) -> list[dict[str, Any]]:
        return []

    def changed(self) -> None:
        pass
