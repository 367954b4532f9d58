"""What has been set for a person, a channel, a thread or the workspace."""

from collections.abc import Callable
from datetime import date, datetime, time
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel

from bot.core.store.tables import options
from integrations.github import Account
from memory.domain.claims import Kind
from memory.sql.database import Database, atomic

# Built once: each ack reads three of these, and building a statement costs more than running it.
_ONE = (options.c.kind == sa.bindparam("kind")) & (options.c.id == sa.bindparam("key"))
_ALL = sa.select(options.c.id, options.c.body).filter_by(kind=sa.bindparam("kind"))
_GET, _TAKE = sa.select(options.c.body).where(_ONE), options.delete().where(_ONE).returning(options.c.body)

Mode = Literal["off_record", "isolated"]


class Compaction(BaseModel, frozen=True):
    at: datetime
    before: int
    after: int
    tokens_saved: int


class ProfileCode(BaseModel, frozen=True):
    account: Account
    code: str


class Linking(BaseModel, frozen=True):
    """A proof that is under way. Either code completes it."""

    device_code: str | None = None
    profile: ProfileCode | None = None
    expires_at: datetime


class LinkNotice(BaseModel, frozen=True):
    id: str
    what: str
    login: str
    by: str


class PersonOptions(BaseModel, frozen=True):
    language: Literal["en", "ko"] | None = None
    github: Account | None = None
    github_unproven: bool = False
    """The link rests on an admin's word, and so is good for public work only."""
    link_notices: tuple[LinkNotice, ...] = ()
    """What others have done to the link, until the person has been told."""
    github_read_at: datetime | None = None
    github_failed: bool = False
    told_of_no_model: bool = False
    has_used: bool = False
    linking: Linking | None = None
    morning: time | None = None
    morning_from: date | None = None
    country: str | None = None
    asked_about: frozenset[str] = frozenset()
    """The overdue promises that a morning plan has raised already."""
    unasked_on: date | None = None
    """The last day on which they got a DM that they had not asked for."""
    told: dict[str, date] = {}
    """The keys of the news in those DMs."""
    warnings: bool = True
    muted_work: frozenset[str] = frozenset()
    rounds_left: frozenset[str] = frozenset()
    tokens: dict[str, datetime] = {}
    """The SHA-256 of each API token, with when it was made."""
    review_all: bool = False
    muted: frozenset[Kind] = frozenset()
    opted_out: bool = False
    paused: tuple[tuple[datetime, datetime], ...] = ()
    """Each pause and opt-out, from and until. Past ones stay: Slack still has what was said in them."""
    compaction: Compaction | None = None

    @property
    def proven_github(self) -> Account | None:
        return None if self.github_unproven else self.github

    def consents(self, at: datetime) -> bool:
        return not self.opted_out and not any(start <= at < end for start, end in self.paused)


class ThreadOptions(BaseModel, frozen=True):
    holds: dict[str, Mode] = {}
    """What each person has asked for. Each lifts only their own."""
    held_at: dict[str, datetime] = {}
    lifted: dict[Mode, datetime] = {}
    """A mode reaches back to the start of its thread, so its period is told by when it ended."""
    stops: dict[str, int] = {}
    """How often each person has pressed Stop."""

    def covers(self, mode: Mode, at: datetime) -> bool:
        return mode in self.holds.values() or (mode in self.lifted and at < self.lifted[mode])


class WorkspaceOptions(BaseModel, frozen=True):
    retention_days: int | None = None
    compacted_at: datetime | None = None
    reactions_since: datetime | None = None
    """When Daybook first ran with the scope to hear them."""
    github_tried_at: datetime | None = None
    github_read_at: datetime | None = None
    """When the last snapshot began that read everything."""
    github_waits_until: datetime | None = None
    """GitHub asked for a pause, which outlasts this process and holds for every replica."""
    played_repositories: frozenset[str] = frozenset()
    """The public repositories of a replay script, which exist nowhere else to be asked about."""


class Round(BaseModel, frozen=True):
    id: str
    """It stays when the times change, or the channel's id."""
    ask: time
    """On each member's own clock."""
    post: time
    zone: str
    """Of `post`."""
    language: Literal["en", "ko"]
    by: str
    since: datetime


class AllowedApp(BaseModel, frozen=True):
    name: str
    """As it was when the app was allowed. A post can bear any name."""
    zone: str
    since: datetime


class ChannelOptions(BaseModel, frozen=True):
    listen: bool = False
    announced_at: datetime | None = None
    """When the channel was last told that it is listened to, or no longer is."""
    stopped_at: datetime | None = None
    """When someone last asked for listening to be off."""
    repositories: tuple[str, ...] = ()
    bound_while_public: dict[str, str] = {}
    """Who bound each of these. They had no access to prove, so if it turns private, theirs is checked then."""
    apps: dict[str, AllowedApp] = {}
    """Those whose posts are kept while it is listened to, by Slack's id of the app or of its bot."""
    retention_days: int | None = None
    round: Round | None = None

    @property
    def repository(self) -> str | None:
        """What a bare `#42` refers to."""
        return self.repositories[0] if len(self.repositories) == 1 else None


class Options[T: BaseModel]:
    def __init__(self, database: Database, kind: str, model: type[T]) -> None:
        self.database, self._kind, self._model = database, kind, model

    async def get(self, key: str) -> T:
        bodies = await self.database.values(_GET, kind=self._kind, key=key)
        return self._model.model_validate_json(bodies[0] if bodies else "{}")

    async def all(self) -> dict[str, T]:
        rows = await self.database.rows(_ALL, kind=self._kind)
        return {key: self._model.model_validate_json(body) for key, body in rows}

    async def set(self, key: str, **values: object) -> None:
        await self.update(key, lambda old: values)

    async def reset(self, key: str, **values: object) -> None:
        """Back to the defaults, except for these values."""
        await self.update(key, lambda old: dict(self._model()) | values)

    @atomic
    def update(self, connection: sa.Connection, key: str, change: Callable[[T], dict[str, object]]) -> T:
        """Set values that depend on the old ones, with no other write in between."""
        body = connection.scalar(_TAKE, {"kind": self._kind, "key": key})
        old = self._model.model_validate_json(body or "{}")
        new = self._model.model_validate(dict(old) | change(old))
        row = {"kind": self._kind, "id": key, "body": new.model_dump_json(exclude_defaults=True)}
        connection.execute(options.insert(), row)
        return new
