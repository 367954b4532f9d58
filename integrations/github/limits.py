"""What GitHub has said of its limits: how much is left, and how long to send nothing."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

_UNSTATED_WAIT = 60  # GitHub's advice for a limit that names no time
_LONGEST_WAIT = 24 * 3600
_ALL = ""


class Limits:
    def __init__(self) -> None:
        self.clock: Callable[[], datetime] = lambda: datetime.now(UTC)
        self._closed: dict[str, datetime] = {}
        self._low: dict[str, datetime] = {}

    def wait(self, resource: str) -> float:
        """Seconds until a call may be sent."""
        now = self.clock()
        return max(0, *((self._closed.get(key, now) - now).total_seconds() for key in (resource, _ALL)))

    def have_room(self) -> bool:
        """Whether over half of each hourly limit is left."""
        now = self.clock()
        return all(self._low.get(resource, now) <= now for resource in ("core", "graphql"))

    def note(self, resource: str, headers: Mapping[str, str], *, refused: bool) -> None:
        """An hourly limit closes its own resource. Any other closes them all."""
        left, limit = headers.get("x-ratelimit-remaining", ""), headers.get("x-ratelimit-limit", "")
        if left.isdecimal() and limit.isdecimal() and 2 * int(left) <= int(limit):
            self._low[resource] = self._after(_until_reset(headers))
        if refused and "retry-after" in headers:
            stated = headers["retry-after"]
            self._close(_ALL, int(stated) if stated.isdecimal() else _UNSTATED_WAIT)
        elif left == "0":
            self._close(resource, _until_reset(headers))
        elif refused:
            self._close(_ALL, _UNSTATED_WAIT)

    def _close(self, key: str, seconds: float) -> None:
        self._closed[key] = max(self._closed.get(key, self.clock()), self._after(seconds))

    def _after(self, seconds: float) -> datetime:
        return self.clock() + timedelta(seconds=min(seconds, _LONGEST_WAIT))


def _until_reset(headers: Mapping[str, str]) -> float:
    """By the server's clock, since ours may be off; a second more, as both are rounded."""
    try:
        return max(int(headers["x-ratelimit-reset"]) - parsedate_to_datetime(headers["date"]).timestamp(), 0) + 1
    except (KeyError, ValueError):
        return _UNSTATED_WAIT
