"""Where things are said, and where a reply goes."""

from dataclasses import dataclass
from datetime import datetime

LOCAL_USER = "local"
"""Whoever sits at the terminal."""


def user_place(user: str) -> str:
    return f"user:{user}"


def channel_place(channel: str) -> str:
    return f"channel:{channel}"


def thread_place(place: str, thread: str) -> str:
    """Where an isolated thread's words are kept. `thread` is the channel and the first message's `ts`."""
    return ":".join([*place.split(":")[:2], thread])


def repository_place(repository: str) -> str:
    return f"repository:{repository}"


def repositories_among(places: set[str]) -> list[str]:
    return sorted(place.removeprefix("repository:") for place in places if place.startswith("repository:"))


def channel_of(place: str) -> str | None:
    return place.split(":")[1] if place.startswith("channel:") else None


def user_of(place: str) -> str | None:
    return place.split(":")[1] if place.startswith("user:") else None


@dataclass(frozen=True, kw_only=True)
class Destination:
    user: str
    channel: str = ""
    """Empty for a DM that has yet to be opened, and for the terminal."""
    alone: bool = True
    """Whether only `user` will see the reply."""
    thread: str | None = None
    message: str | None = None
    """The message that is being answered."""
    response_url: str | None = None
    """Set for commands and buttons, whose replies are ephemeral."""
    ephemeral: bool = False
    """For a notice that nobody asked for, and so has no `response_url`."""
    home: str | None = None
    """Set when the reply is the App Home: where in it the person is."""
    trigger: str | None = None
    due_at: datetime | None = None
    """Set for a reminder, which is sent however late."""
    session: bool = False
    """The thread is a session of Slack's agent surface."""
    stream: str | None = None
    """The message in which the reply has begun to show."""
    terminal: bool = False
    """Owed by a terminal, so a server on the same data folder must leave it alone."""
