"""What a Slack export says: its people, its conversations, and each day's messages."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, ValidationError

from bot.errors import BadInputError
from bot.history.archive import File, UnreadableError
from bot.slack.messages import Payload
from bot.store.roster import Conversation
from integrations.directory import Profile, channel_from, profile_from

USERS = ("org_users.json", "users.json")
CONVERSATIONS = ("channels.json", "groups.json", "mpims.json", "dms.json")
BOT_NAME = "daybook"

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
    def __init__(self, files: dict[PurePosixPath, File], warn: Callable[[str], None]) -> None:
        self._warn = warn
        self.unreadable = 0
        """How many day files and rows have been reported and left out."""
        roots = {name.parent for name in files if name.name in CONVERSATIONS}
        if len(roots) != 1:
            fault = "holds several exports; import one at a time" if roots else "has no channels.json"
            raise BadInputError(f"This is not one Slack export: it {fault}.")
        (root,) = roots
        self.people: dict[str, Profile] = {}
        self.bot_user = ""
        self.conversations: dict[str, Conversation] = {}
        self.dms: set[str] = set()
        self._folders: dict[str, str] = {}
        for name in (*USERS, *CONVERSATIONS):
            if file := files.get(root / name):
                try:
                    (self._add_people if name in USERS else self._add_conversations)(file, name)
                except UnreadableError as error:  # to go on would be to guess who may see what
                    raise BadInputError(f"{file.name}: {error}") from None
        self.days = [
            (name.parent.name, files[name]) for name in sorted(files) if name.parent.parent == root != name.parent
        ]

    def messages(self, folder: str, file: File) -> Iterator[tuple[str, Payload]]:
        """One day's rows, each with the id of its conversation."""
        if (channel := self._folders.get(folder)) is None:
            self._skip(file, "the export does not list this conversation, so its audience is unknown")
            return
        try:
            yield from ((channel, message) for message in self._rows(file, _Message))
        except UnreadableError as error:
            self._skip(file, str(error))

    def _add_people(self, file: File, name: str) -> None:
        users = list(self._rows(file, _User))
        teams = Counter(user.get("team_id", "") for user in users)
        home = max(teams, key=teams.__getitem__, default="")
        for user in users:
            # An organisation's list spans its workspaces, and none of them is foreign.
            profile = profile_from(user, user.get("team_id", "") if name == "org_users.json" else home)
            self.people[user["id"]] = profile
            if user.get("is_bot") and profile.person.name.casefold() == BOT_NAME and not profile.deactivated:
                self.bot_user = user["id"]

    def _add_conversations(self, file: File, name: str) -> None:
        for found in self._rows(file, _Conversation):
            channel = channel_from(found if name == "channels.json" else found | {"is_private": True})
            self.conversations[channel.id] = Conversation(channel=channel, members=found.get("members", ()))
            if self._folders.get(channel.name, channel.id) != channel.id:
                raise UnreadableError(f"two conversations share the folder {channel.name!r}")
            self._folders |= {channel.id: channel.id, channel.name: channel.id}
            if name == "dms.json":
                self.dms.add(channel.id)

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
        self._warn(f"Skipped in {file.name!r}: {cause}")
