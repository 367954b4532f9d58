"""What the replicas tell each other: who is alive, and when none of them was hearing Slack."""

from datetime import datetime, timedelta

from pydantic import BaseModel

SILENCE = timedelta(seconds=20)
"""A replica that has not been heard from for this long is dead, and a gap this long is an outage."""


class Outage(BaseModel, frozen=True):
    since: datetime
    until: datetime


class Presence(BaseModel, frozen=True):
    replicas: dict[str, datetime] = {}
    heard_until: datetime | None = None
    missed: Outage | None = None
    """Until its messages have been read from Slack's history."""
    restored: bool = False
    """Until Slack has told what people took back after the backup was made."""
    directory_changes: int = 0
    people_changes: int = 0
    """Slack tells only one replica that a channel or a person has changed."""
    token_refused: str | None = None
    """Slack's word for why the bot's token no longer works."""

    def living(self, now: datetime) -> dict[str, datetime]:
        return {name: seen for name, seen in self.replicas.items() if now - seen < SILENCE}
