"""What a Slack export says: its people, its conversations, and each day's messages."""

import asyncio
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, ValidationError

from bot.core.errors import BadInputError
from bot.core.store.roster import Conversation, Workspace
from bot.slack.messages import Payload
from bot.transfer.slack_export.archive import File, UnreadableError
from integrations.slack.directory import Profile, channel_from, profile_from
from memory.domain.episodes import Person

CONVERSATIONS = ("channels.json", "groups.json", "mpims.json", "dms.json")
BOT_NAME = "daybook"
_UNNAMED_CHANNEL = re.compile(r"<#([\w-]+)\|?>")

Id = Annotated[str, StringConstraints(pattern=r"^[\w-]+$")]
Stamp = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,10}(\.[0-9]+)?$")]
MOST_CHARACTERS = 200_000
"""Slack's 40,000, each escaped."""

# JSON can hold half an emoji, which nothing can store.
Text = Annotated[
    str,
    AfterValidator(lambda text: unicodedata.normalize("NFC", text.encode(errors="replace").decode())),
    Field(max_length=MOST_CHARACTERS),
]


class _Names(BaseModel):
    display_name: Text | None = None
    real_name: Text | None = None
    name: Text | None = None


class _User(BaseModel, extra="allow"):
    id: Id
    name: Text | None = None
    profile: _Names | None = None
    team_id: str | None = None
    tz: str | None = None
    locale: Text | None = None


class _Conversation(BaseModel, extra="allow"):
    id: Id
    name: Text | None = None
    members: list[Id] | None = None


class _Edit(BaseModel):
    ts: Stamp


class _Message(BaseModel):
    ts: Stamp
    subtype: str | None = None
    user: Id | None = None
    bot_id: str | None = None
    text: Text | None = None
    thread_ts: Stamp | None = None
    deleted_ts: Stamp | None = None
    edited: _Edit | None = None
    message: "_Message | None" = None


class Export:
    """Of one workspace, or of an Enterprise Grid organisation, which has a folder in `teams` for each of its own."""

    def __init__(self, files: dict[PurePosixPath, File], warn: Callable[[str], None]) -> None:
        self.warn = warn
        self.unreadable = 0
        """How many day files and rows have been reported and left out."""
        roots = {name.parent for name in files if name.name in CONVERSATIONS}
        tops = {root.parent.parent if root.parent.name == "teams" else root for root in roots}
        if len(tops) != 1:
            fault = "holds several exports; import one at a time" if roots else "has no channels.json"
            raise BadInputError(f"This is not one Slack export: it {fault}.")
        (top,) = tops
        self.people: dict[str, Profile] = {}
        self.bot_user = ""
        self.conversations: dict[str, Conversation] = {}
        self.workspaces: dict[str, Workspace] = {}
        self.dms: set[str] = set()
        self.as_of = 0.0
        """The newest moment that it records, once it has been surveyed. A file's own time changes with each copy."""
        self._moments: list[float] = []
        self._names: dict[str, str] = {}
        self._unnamed: set[str] = set()
        self._folders: dict[PurePosixPath, str] = {}
        self._add_people(files.get(top / "org_users.json"), whole_organisation=True)
        for root in (top, *sorted(roots - {top})):
            team, members = self._add_people(files.get(root / "users.json"))
            workspace = team if root == top else f"teams/{root.name}"
            listed = {name: self._add_conversations(files, root / name, workspace) for name in CONVERSATIONS}
            if root / "channels.json" in files:
                readers = None if root == top else members
                self.workspaces[workspace] = Workspace(public=listed["channels.json"], members=readers)
        self.days = [
            (name.parent, files[name])
            for name in sorted(files)
            if name.parent.parent in roots and name.parent not in roots
        ]

    async def survey(self, now: datetime) -> None:
        """A first pass, for what has to be known before any message is stored: its age, and the names in it."""
        latest = (now + timedelta(days=1)).timestamp()  # one wrong clock must not outrank every later export
        self.as_of = max((at for at in self._moments if at <= latest), default=0)
        for _, file in self.days:
            await asyncio.sleep(0)
            with suppress(UnreadableError):  # the second pass reports it
                for row in file.rows():
                    self.as_of = max([self.as_of, *(at for at in _moments(row) if at <= latest)])
                    self._add_name(row)

    def profile(self, user: str) -> Profile:
        profile = self.people.get(user) or Profile(Person(user, user), outsider=True)
        name = self._names.get(user)
        return replace(profile, person=replace(profile.person, name=name)) if name else profile

    def messages(self, folder: PurePosixPath, file: File) -> Iterator[tuple[str, Payload]]:
        """One day's rows, each with the id of its conversation."""
        if (channel := self._folders.get(folder, folder.name)) not in self.conversations:
            self._skip(file, "the export does not list this conversation, so its audience is unknown")
            return
        try:
            yield from ((channel, message) for message in self._rows(file, _Message))
        except UnreadableError as error:
            self._skip(file, str(error))

    def with_channel_names(self, text: str, here: str) -> str:
        """A private channel is named only inside itself."""

        def named(link: re.Match[str]) -> str:
            channel = self.conversations.get(link[1], Conversation()).channel
            return f"<#{link[1]}|{channel.name}>" if channel and (channel.public or link[1] == here) else link[0]

        return _UNNAMED_CHANNEL.sub(named, text)

    def _add_name(self, row: Any) -> None:
        if isinstance(row, dict) and isinstance(user := row.get("user"), str) and "user_profile" in row:
            if user in self.people and user not in self._unnamed:
                return
            with suppress(ValidationError):
                names = _Names.model_validate(row["user_profile"])
                if name := names.display_name or names.real_name or names.name:
                    self._names[user] = name

    def _add_people(self, file: File | None, *, whole_organisation: bool = False) -> tuple[str, set[str]]:
        """Returns the workspace's id, and its full members."""
        users, members = self._list(file, _User), set()
        teams = Counter(user.get("team_id", "") for user in users)
        home = max(teams, key=teams.__getitem__, default="")
        for user in users:
            # An organisation's list spans its workspaces, and none of them is foreign.
            first = self.people.get(key := user["id"])
            own = whole_organisation or (first and not first.outsider)
            profile = profile_from(user, user.get("team_id", "") if own else home)
            self.people[key] = replace(first, outsider=first.outsider or profile.outsider) if first else profile
            if not first and not any(user.get("profile", {}).values()):
                self._unnamed.add(key)
            if not (profile.outsider or profile.deactivated):
                members.add(key)
            if user.get("is_bot") and profile.person.name.casefold() == BOT_NAME and not profile.deactivated:
                self.bot_user = key
        return home, members

    def _add_conversations(self, files: dict[PurePosixPath, File], path: PurePosixPath, workspace: str) -> set[str]:
        """Returns the public ones."""
        public = set()
        for found in self._list(files.get(path), _Conversation):
            channel = channel_from(found if path.name == "channels.json" else found | {"is_private": True})
            if channel.id not in self.conversations or not channel.public:
                members = found.get("members", ())
                self.conversations[channel.id] = Conversation(channel=channel, members=members, workspace=workspace)
            if self._folders.setdefault(path.parent / channel.name, channel.id) != channel.id:
                raise BadInputError(f"{path}: two conversations share the folder {channel.name!r}")
            if channel.public:
                public.add(channel.id)
            if path.name == "dms.json":
                self.dms.add(channel.id)
        return public

    def _list(self, file: File | None, shape: type[BaseModel]) -> list[Payload]:
        if file is None:
            return []
        try:
            rows = list(self._rows(file, shape))
        except UnreadableError as error:  # to go on would be to guess who may see what
            raise BadInputError(f"{file.name}: {error}") from None
        self._moments += (at for row in rows for at in _moments(row))
        return rows

    def _rows(self, file: File, shape: type[BaseModel]) -> Iterator[Payload]:
        for number, row in enumerate(file.rows(), 1):
            try:
                yield shape.model_validate(row).model_dump(exclude_none=True)
            except ValidationError as error:
                field = ".".join(map(str, error.errors()[0]["loc"]))
                cause = f"has no valid `{field}`" if field else "is not an object"
                too_long = error.errors()[0]["type"].endswith("too_long")
                self._skip(
                    file, f"entry {number} " + (f"is over {MOST_CHARACTERS:,} characters" if too_long else cause)
                )

    def _skip(self, file: File, cause: str) -> None:
        self.unreadable += 1
        self.warn(f"Skipped in {file.name!r}: {cause}")


def _moments(row: Any) -> Iterator[float]:
    """When a message, a person or a conversation was made or changed."""
    if not isinstance(row, dict):
        return
    for part in (row, row.get("edited"), row.get("topic"), row.get("purpose")):
        for key in ("ts", "created", "updated", "last_set"):
            if isinstance(part, dict) and key in part:
                with suppress(TypeError, ValueError, OverflowError):
                    at = float(part[key])
                    yield at / 1000 if at > 1e11 else at  # a channel's `updated` is in milliseconds
