"""The steps of a replay script."""

from datetime import date, time
from typing import Annotated, Any, Literal
from zoneinfo import available_timezones

import holidays
from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints

from memory.domain.tasks import REPOSITORY

_ZONES = {zone.lower(): zone for zone in available_timezones()}
SLACK_CHARACTERS = 40_000


def _zone(name: str) -> str:
    if name.lower() not in _ZONES:
        raise ValueError(f"{name!r} is not a time zone, such as Asia/Seoul")
    return _ZONES[name.lower()]


def _country(code: str) -> str:
    if code.upper() not in holidays.list_supported_countries():
        raise ValueError(f"{code!r} is not a country code, such as KR")
    return code.upper()


Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_]+$")]
Repository = Annotated[str, StringConstraints(pattern=f"^{REPOSITORY.pattern}$", to_lower=True)]
Login = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_\[\]-]*$")]
Text = Annotated[str, StringConstraints(min_length=1, max_length=SLACK_CHARACTERS)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def given(self, *names: str) -> dict[str, Any]:
        return self.model_dump(include=set(names) or None, exclude_unset=True)


class User(Part):
    id: Id
    name: str | None = None
    tz: Annotated[str, AfterValidator(_zone)] | None = None
    locale: str | None = None
    guest: bool | None = None
    admin: bool | None = None
    deactivated: bool | None = None
    github: Login | None = None
    morning: time | None = None
    country: Annotated[str, AfterValidator(_country)] | None = None


class Channel(Part):
    id: Id
    name: str | None = None
    kind: Literal["public", "private", "group", "shared"] | None = None
    members: list[Id] | None = None
    bot: bool | None = None
    inviter: Id | None = None
    listen: bool = False
    repos: list[Repository] = Field(default_factory=list)
    apps: list[Text] = Field(default_factory=list)


class Review(Part):
    by: Login
    state: Annotated[str, StringConstraints(pattern="(?i)^(approved|changes_requested|commented)$", to_lower=True)]
    body: str = ""


class Comment(Part):
    by: Login
    body: str
    path: str | None = None
    line: int | None = None


class Milestone(Part):
    title: Text
    due: date | None = None


class Item(Part):
    repo: Repository
    number: int = Field(gt=0, lt=10**9)
    renamed_from: Repository | None = None
    type: Literal["pr", "issue"] | None = None
    title: str | None = None
    author: Login | None = None
    state: Literal["open", "merged", "closed", "not_planned"] | None = None
    body: str | None = None
    assignees: list[Login] | None = None
    reviewers: list[Login] | None = None
    review: Review | None = None
    comment: Comment | None = None
    diff: str | None = None
    draft: bool | None = None
    labels: list[Text] | None = None
    milestone: Milestone | Literal[False] | None = None
    conflicts: bool | None = None
    checks: dict[str, str] | None = None
    files: dict[str, str] | None = None
    private: bool | None = None
    readers: list[Login] | None = None


class Times(Part):
    true_at: AwareDatetime | None = None
    known_at: AwareDatetime | None = None
    history: bool = False


class Step(Part):
    at: AwareDatetime | None = None
    note: str = ""
    """A caption for whoever reads the transcript."""
    expect: Any = None
    """Ignored, so that a checker can keep its expectations in the script."""


class Users(Step):
    users: list[User]


class Channels(Step):
    channels: list[Channel]


class Placed(Step):
    user: Id
    channel: Id | None = None
    thread: str | None = None


class File(Part):
    name: Text
    text: str


class Written(Step):
    id: str | None = None
    sent: AwareDatetime | None = None
    twice: bool = False


class Say(Placed, Written):
    say: Annotated[str, StringConstraints(max_length=SLACK_CHARACTERS)] = ""
    forward: str | None = None
    file: File | None = None

    @property
    def is_command(self) -> bool:
        return self.say.startswith("/")


class App(Written):
    app: Text
    say: Text
    channel: Id
    thread: str | None = None


class React(Step):
    react: Annotated[str, StringConstraints(pattern=r"^[\w+'-]+(::skin-tone-[2-6])?$")]
    user: Id
    to: str
    remove: bool = False
    channel: Id | None = None


class Click(Placed):
    click: str
    form: dict[str, str] | None = None
    """Answers for the form that the button opens."""


class Facts(Placed):
    facts: Times


class Recall(Placed):
    recall: str
    limit: int = Field(10, gt=0, le=1000)


class Edit(Step):
    edit: str
    say: Text
    user: Id | None = None
    channel: Id | None = None


class Delete(Step):
    delete: str
    user: Id | None = None
    channel: Id | None = None


class GitHub(Step):
    github: Item


class Job(Step):
    job: Literal["github", "compact", "morning", "sweep"]


# `edit` and `app` come before `say`, since they have that key too.
KINDS: dict[str, type[Step]] = {
    kind.__name__.lower(): kind
    for kind in (Users, Channels, Edit, Delete, App, Say, React, Click, Facts, Recall, GitHub, Job)
} | {"forward": Say, "file": Say}
