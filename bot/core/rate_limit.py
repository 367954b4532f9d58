"""A limit on how many costly requests one person makes in a minute."""

from collections import defaultdict, deque
from datetime import datetime, timedelta

from memory.ports import Clock

WINDOW = timedelta(minutes=1)


class RateLimiter:
    def __init__(self, most: int, clock: Clock) -> None:
        self.most, self._clock = most, clock
        self._admitted: defaultdict[str, deque[datetime]] = defaultdict(lambda: deque(maxlen=most))

    def admits(self, person: str) -> bool:
        """Counts the request if it does."""
        admitted, now = self._admitted[person], self._clock()
        if len(admitted) == self.most and now - admitted[0] < WINDOW:
            return False
        admitted.append(now)
        return True
