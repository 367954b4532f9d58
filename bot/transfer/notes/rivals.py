"""Which value a candidate would replace. The journal is read once, however many candidates there are."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Hashable
from datetime import datetime

from memory.domain.claims import Act, Claim, Reading
from memory.domain.facts import Fact
from memory.domain.fold import PERSONAL, SHARED
from memory.domain.words import keywords
from memory.recall.view import View


class Rivals:
    def __init__(self, view: View) -> None:
        self._view, self._loaded = view, False
        self._values: defaultdict[Hashable, list[Claim]] = defaultdict(list)

    async def of(self, reading: Reading, at: datetime) -> Fact | None:
        if reading.kind not in SHARED | PERSONAL:
            return None
        if not self._loaded:
            self._loaded = True
            for claim in await self._view.claims(kinds=SHARED | PERSONAL):
                self.add(claim)
        values = self._values[_topic(reading)]
        if not (earlier := bisect_right(values, at, key=_since)):
            return None
        last = values[earlier - 1]
        if last.act is Act.DROP or last.text == reading.text:
            return None
        later = await self._view.claims(about=[last.id], until=at)
        ended = any(claim.act not in (Act.REPEAT, Act.MERGE) and not claim.withdrawal for claim in later)
        return None if ended else Fact(kind=last.kind, claims=(last,), valid_from=last.effective_at)

    def add(self, claim: Claim) -> None:
        """What the reader has linked is replaced only through a link."""
        if self._loaded and claim.kept_at and not (claim.withdrawal or claim.linked):
            insort(self._values[_topic(claim)], claim, key=_since)

    def remove(self, claim: Claim) -> None:
        self._values[_topic(claim)] = [other for other in self._values[_topic(claim)] if other.id != claim.id]


def _since(claim: Claim) -> datetime:
    return claim.effective_at


def _topic(reading: Reading) -> Hashable:
    owner = reading.owner.id if reading.kind in PERSONAL else None
    return reading.kind, owner, keywords(reading.subject) or reading.text, reading.facet, reading.starts
