"""Who is who and who is where in Slack."""

from dataclasses import astuple, dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Protocol
from zoneinfo import available_timezones

from integrations.cache import TimedCache
from memory.domain.episodes import Person
from memory.ports import Clock

if TYPE_CHECKING:
    from slack_sdk.web.async_client import AsyncWebClient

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
    bot: bool = False
    foreign: bool = False
    """A member of another organisation."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.person.name, *self.other_names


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

    async def apps(self, channel: str) -> dict[str, str]:
        """The names of the other apps that may post there, by Slack's id of each."""

    def changed(self) -> None:
        """Something about people or channels has changed: ask again."""


class SlackDirectory:
    """Events correct what is remembered here. The short lives bound the harm of an event that was lost."""

    def __init__(self, client: "AsyncWebClient", team: str, clock: Clock, bot_user: str = "") -> None:
        self._client, self._team, self._bot_user = client, team, bot_user
        self._people = TimedCache(clock, timedelta(minutes=10))
        self._places = TimedCache(clock, timedelta(minutes=1))
        self.last_seen: dict[str, Profile] = {}
        """However old. It gives a message its speaker with no call to Slack, and never decides access."""
        self.public_names: dict[str, str] = {}

    async def profile(self, user: str) -> Profile:
        async def look_up() -> Profile:
            return self._seen((await self._client.users_info(user=user, include_locale=True))["user"])

        listed = user in (self._people.peek("everyone") or ())  # and so seen as lately as that list
        return (self.last_seen.get(user) if listed else None) or await self._people.get(user, look_up)

    async def channels(self, user: str | None = None) -> dict[str, Channel]:
        async def look_up() -> dict[str, Channel]:
            pages = await self._client.users_conversations(
                user=user, types="public_channel,private_channel,mpim", limit=999
            )
            channels = {found["id"]: channel_from(found) async for page in pages for found in page["channels"]}
            if user is None:
                self.public_names.clear()
                self.public_names |= {key: channel.name for key, channel in channels.items() if channel.public}
            return channels

        return await self._places.get(("channels", user), look_up)

    async def everyone(self) -> dict[str, Profile]:
        async def look_up() -> dict[str, Profile]:
            pages = await self._client.users_list(limit=999, include_locale=True)
            users = [self._seen(user) async for page in pages for user in page["members"]]
            return {user.person.id: user for user in users if not user.bot}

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

    async def apps(self, channel: str) -> dict[str, str]:
        """A webhook has no user, so it is found by its recent posts. It goes by its bot, since many share one app."""
        pages = await self._client.users_list(limit=999)
        bots = [user async for page in pages for user in page["members"] if user.get("is_bot")]
        installed = {key: user for user in bots if (key := user.get("profile", {}).get("api_app_id"))}
        found = {
            post["bot_id"]: _storable(post.get("bot_profile", {}).get("name") or post.get("username") or post["bot_id"])
            for post in (await self._client.conversations_history(channel=channel, limit=200))["messages"]
            if post.get("subtype") == "bot_message" and "bot_id" in post and post.get("app_id") not in installed
        }
        return found | {
            key: profile_from(user, self._team).person.name
            for key, user in installed.items()
            if user["id"] != self._bot_user and not user.get("deleted")
        }

    def changed(self) -> None:
        self._people.clear()
        self._places.clear()

    def places_changed(self) -> None:
        self._places.clear()

    def user_changed(self, user: dict[str, Any]) -> bool:
        """False for a change that is nothing to Daybook, such as a status or a huddle."""
        old = self.last_seen.get(user["id"])
        new = self._seen(({"locale": old.locale} if old else {}) | user)
        if old and astuple(old) == astuple(new):
            return False
        self._people.revise(user["id"], lambda _: new)
        self._people.revise("everyone", lambda everyone: everyone if new.bot else everyone | {user["id"]: new})
        self._places.clear()
        return True

    def _seen(self, user: dict[str, Any]) -> Profile:
        profile = self.last_seen[user["id"]] = profile_from(user, self._team)
        return profile


def profile_from(user: dict[str, Any], team: str) -> Profile:
    names = user.get("profile", {})
    name = names.get("display_name") or names.get("real_name") or user.get("name") or user["id"]
    # On Enterprise Grid, `team_id` is only one of a person's workspaces.
    teams = (user.get("team_id", team), *((user.get("enterprise_user") or {}).get("teams") or ()))
    foreign = user.get("is_stranger") or team not in teams
    return Profile(
        Person(user["id"], _storable(name), user["tz"] if user.get("tz") in ZONES else "UTC"),
        locale=user.get("locale") or "en-US",
        outsider=bool(foreign or user.get("is_restricted") or user.get("is_ultra_restricted")),
        admin=bool(user.get("is_admin") or user.get("is_owner")),
        deactivated=bool(user.get("deleted")),
        other_names=(_storable(real),) if (real := names.get("real_name")) and real != name else (),
        bot=bool(user.get("is_bot")) or user["id"] == "USLACKBOT",
        foreign=bool(foreign),
    )


def _storable(name: str) -> str:
    """Slack can cut a name in the middle of an emoji."""
    return name.encode(errors="replace").decode()


def channel_from(found: dict[str, Any]) -> Channel:
    shared = bool(found.get("is_ext_shared") or found.get("is_pending_ext_shared"))
    return Channel(
        found["id"],
        found.get("name", found["id"]),
        public=not (shared or found.get("is_private") or found.get("is_mpim")),
        shared=shared,
    )
