"""Memory: record, review, recall and forget."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import batched

import sqlalchemy as sa

from memory.domain.audience import Viewer
from memory.domain.claims import Claim, Reader, Reading
from memory.domain.episodes import Episode, Role
from memory.graph import GraphError
from memory.graph.index import Index
from memory.graph.store import GraphStore
from memory.journal import erasure
from memory.journal.journal import Journal, Verdict
from memory.journal.rows import Learning
from memory.journal.unread import Unread
from memory.ports import Clock, Embedder
from memory.recall.search import Indexes
from memory.recall.view import View
from memory.sql.database import Database

ERASED_AT_ONCE = 200
_READERS: dict[Role, Reader] = {Role.OBSERVATION: "tracker", Role.NOTE: "model"}


class Memory:
    def __init__(
        self,
        database: Database,
        store: GraphStore,
        clock: Clock,
        embedder: Embedder | None = None,
    ) -> None:
        self.journal, self.unread = Journal(database), Unread(database)
        self.index = Index(self.journal, store, embedder)
        self._search = Indexes(store, self.index, embedder)
        self.clock = clock

    def view(self, viewer: Viewer) -> View:
        """The only way to read: facts, search and episodes, as far as this viewer may see them."""
        return View(self.journal.database, viewer, self._search, self.clock)

    async def everywhere(self) -> View:
        """For upkeep, and to find a person's own words in a channel that they have left. Never for a reply."""
        return self.view(Viewer(frozenset(await self.journal.places())))

    async def record(
        self,
        episode: Episode,
        readings: Sequence[Reading] = (),
        *,
        waits: bool = False,
        to_read: bool = False,
        imported: bool = False,
    ) -> bool:
        """Journal an episode, with the claims of one that needs no reading. False if it is not new.

        A statement waits for the reader, and with `to_read` so does a request. One that is `imported` is history.
        """
        step = self.recording(episode, readings, waits=waits, to_read=to_read, imported=imported)
        return await self.journal.database.transact(step)

    def recording(
        self,
        episode: Episode,
        readings: Sequence[Reading] = (),
        *,
        waits: bool = False,
        to_read: bool = False,
        imported: bool = False,
    ) -> Callable[[sa.Connection], bool]:
        """`record`, as one step of the caller's transaction."""
        now = self.clock()
        episode = replace(episode, text=episode.text.encode(errors="replace").decode())
        claims = [
            Claim.of(reading, episode, position, _READERS.get(episode.role, "person"), now, waits=waits)
            for position, reading in enumerate(readings)
        ]
        waiting = Learning.IMPORTED if imported else Learning.PENDING
        unread = to_read or episode.role is Role.STATEMENT
        learning = waiting if unread else Learning.DONE
        return lambda connection: self.journal.record_in(connection, episode, claims, now, learning)

    async def review(self, claim: Claim, verdict: Verdict, person: str, instead: Claim | None = None) -> bool:
        """Log a person's verdict on a claim, and put `instead` in its place. False if nothing changed."""
        return await self.journal.judge(claim.id, verdict, person, self.clock(), instead)

    async def forget(self, episode_ids: Collection[str], *, forwards: bool = True) -> None:
        for batch in batched(episode_ids, ERASED_AT_ONCE):
            await self.journal.database.transact(erasure.erase_episodes, batch, forwards=forwards)

    async def erase_claims(self, claims: Collection[Claim], *, only: bool = False, forwards: bool = True) -> None:
        await self.journal.database.transact(erasure.erase_claims, claims, only=only, forwards=forwards)

    async def forget_verdicts(self, person: str) -> None:
        await self.journal.database.transact(erasure.forget_verdicts, person)

    async def erase_from_graph(self) -> bool:
        """False if the graph is down. It then erases its copies when it catches up."""
        await self.journal.database.scrub()
        try:
            await self.index.catch_up()
        except GraphError:
            return False
        return True
