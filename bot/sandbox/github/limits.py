"""Counts calls and points as GitHub does, and refuses past its limits if asked to."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

LIMITS = {"core": (5000, 3600), "search": (30, 60), "graphql": (5000, 3600)}  # how many, in how many seconds


def resource_of(path: str) -> str:
    return "graphql" if path == "/graphql" else "search" if path.startswith("/search/") else "core"


class Limits:
    def __init__(self, now: Callable[[], datetime]) -> None:
        self._now = now
        self.spent = Counter[str]()
        """By resource, since the start."""
        self._windows: dict[str, tuple[int, int]] = {}  # when each resets, and what has been used

    def exhausted(self, resource: str) -> bool:
        return self._window(resource)[1] >= LIMITS[resource][0]

    def spend(self, resource: str, cost: int) -> None:
        reset, used = self._window(resource)
        self._windows[resource] = reset, used + cost
        self.spent[resource] += cost

    def headers(self, resource: str) -> dict[str, str]:
        (reset, used), limit = self._window(resource), LIMITS[resource][0]
        quota = {"Limit": limit, "Remaining": max(limit - used, 0), "Used": used, "Reset": reset, "Resource": resource}
        return {f"X-RateLimit-{name}": str(value) for name, value in quota.items()}

    def _window(self, resource: str) -> tuple[int, int]:
        now = int(self._now().timestamp())
        reset, used = self._windows.get(resource, (now, 0))
        return (reset, used) if now < reset else (now + LIMITS[resource][1], 0)
