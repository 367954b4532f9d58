"""Who is who and who is where in Slack."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Protocol
from zoneinfo import available_timezones

from slack_sdk.web.async_client import AsyncWebClient

from integrations.recent import Recent
from memory.domain.episodes import Person
from memory.ports import Clock

ZONES = available_timezones()


@dataclass(frozen=True)
class Profile:
    person: Person
    locale: str = "en-US"
    outsider: bool = False
    """A guest, or a member of another organisation."""
    admin: bool = False
    deactivated: bool = False
    other_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    public: bool
    shared: bool


class Directory(Protocol):
    async def profile(self, user: str) -> Profile: ...

    async def channels(self, user: str | None = None) -> dict[str, Channel]:
        """The channels and group DMs that the bot is in; with `user`, those that this person is in."""

    async def everyone(self) -> dict[str, Profile]:
        """The workspace's people, without its bots."""

    async def members(self, channel: str) -> set[str]: ...

    async def has_outsiders(self, channel: str) -> bool: ...

    async def thread(self, channel: str, ts: str) -> list[dict[str, Any]]: ...

    def changed(self) -> None:
        """Something about people or channels has changed: ask again."""


class SlackDirectory:
    """Events clear what is remembered here. The short lives bound the harm of an event that was lost."""

    def __init__(self, client: AsyncWebClient, team: str, clock: Clock) -> None:
        self._client, self._team = client, team
        self._people = Recent(clock, timedelta(minutes=10))
        self._places = Recent(clock, timedelta(minutes=1))

    async def profile(self, user: str) -> Profile:
        async def look_up() -> Profile:
            return profile_from((await self._client.users_info(user=user, include_locale=True))["user"], self._team)

        return await self._people.get(user, look_up)

    async def channels(self, user: str | None = None) -> dict[str, Channel]:
        async def look_up() -> dict[str, Channel]:
            pages = await self._client.users_conversations(
                user=user, types="public_channel,private_channel,mpim", limit=999
            )
            return {found["id"]: channel_from(found) async for page in pages for found in page["channels"]}

        return await self._places.get(("channels", user), look_up)

    async def everyone(self) -> dict[str, Profile]:
        async def look_up() -> dict[str, Profile]:
            pages = await self._client.users_list(limit=999)
            users = [user async for page in pages for user in page["members"]]
            people = (user for user in users if not user.get("is_bot") and user["id"] != "USLACKBOT")
            return {user["id"]: profile_from(user, self._team) for user in people}

        return await self._people.get("everyone", look_up)

    async def members(self, channel: str) -> set[str]:
        async def look_up() -> set[str]:
            pages = await self._client.conversations_members(channel=channel, limit=999)
            return {member async for page in pages for member in page["members"]}

        return await self._places.get(("members", channel), look_up)

    async def has_outsiders(self, channel: str) -> bool:
        """Slack has no flag for a channel with guests, so its members are joined with the users."""

        async def look_up() -> bool:
            insiders = {user for user, profile in (await self.everyone()).items() if not profile.outsider}
            for member in await self.members(channel) - insiders:
                profile = await self.profile(member)
                if profile.outsider and not profile.deactivated:
                    return True
            return False

        return await self._places.get(("outsiders", channel), look_up)

    async def thread(self, channel: str, ts: str) -> list[dict[str, Any]]:
        pages = await self._client.conversations_replies(channel=channel, ts=ts, limit=200)
        return [message async for page in pages for message in page["messages"]]

    def changed(self) -> None:
        self._people.clear()
        self._places.clear()


def profile_from(user: dict[str, Any], team: str) -> Profile:
    names = user.get("profile", {})
    name = names.get("display_name") or names.get("real_name") or user.get("name") or user["id"]
    foreign = user.get("is_stranger") or user.get("team_id", team) != team
    return Profile(
        Person(user["id"], name, user["tz"] if user.get("tz") in ZONES else "UTC"),
        locale=user.get("locale") or "en-US",
        outsider=bool(foreign or user.get("is_restricted") or user.get("is_ultra_restricted")),
        admin=bool(user.get("is_admin") or user.get("is_owner")),
        deactivated=bool(user.get("deleted")),
        other_names=(real,) if (real := names.get("real_name")) and real != name else (),
    )


def channel_from(found: dict[str, Any]) -> Channel:
    shared = bool(found.get("is_ext_shared") or found.get("is_pending_ext_shared"))
    return Channel(
        found["id"],
        found.get("name", found["id"]),
        public=not (shared or found.get("is_private") or found.get("is_mpim")),
        shared=shared,
    )
