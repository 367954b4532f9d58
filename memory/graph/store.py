"""The connection to the graph: Graphiti's driver, its indexes, and reconnection."""

import asyncio
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from falkordb.asyncio import FalkorDB
from graphiti_core.driver.falkordb_driver import FalkorDriver
from redis.asyncio import Connection
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError

from memory.graph import GraphError, GraphRefusedError
from memory.graph.server import EmbeddedServer, send

LARGE = 20_000
"""In nodes. An embedded server makes its indexes anew at each start, and Graphiti's take most of that time."""
_EDGE, _EPISODE = "()-[e:RELATES_TO]-()", "(e:Episodic)"
UNUSED = {
    ("FULLTEXT INDEX", _EDGE): ("name", "fact", "group_id"),
    ("FULLTEXT INDEX", _EPISODE): ("content", "source", "source_description", "group_id"),
    ("INDEX", _EDGE): ("group_id", "name", "created_at", "expired_at", "valid_at", "invalid_at"),
    # `uuid` is made again at once. While any field is left, FalkorDB would refuse a stock client's stop words.
    ("INDEX", _EPISODE): ("group_id", "created_at", "valid_at", "uuid"),
    ("INDEX", "()-[e:MENTIONS]-()"): ("uuid", "group_id"),
}
"""Those of Graphiti's that Daybook never reads. A stock client makes the full-text ones again as it connects."""
_HAS_UNUSED = "CALL db.indexes() YIELD label WHERE label = 'MENTIONS' RETURN label"
_EPISODE_IDS = f"CREATE INDEX FOR {_EPISODE} ON (e.uuid)"
INDEXES = (
    _EPISODE_IDS,
    "CREATE INDEX FOR ()-[e:RELATES_TO]-() ON (e.episode, e.change, e.vector, e.batch)",
    "CREATE INDEX FOR (n:Entity) ON (n.key, n.plain)",
    "CREATE FULLTEXT INDEX FOR (n:Entity) ON (n.terms)",
)

# Graphiti logs a failed query with its parameters.
logging.getLogger("graphiti_core.driver.falkordb_driver").disabled = True


class GraphStore:
    def __init__(self, home: Path, url: str | None = None, name: str = "daybook") -> None:
        self._server = None if url else EmbeddedServer(home / "graph")
        self.url = self._server.url if self._server else str(url)
        self.name = name
        self.run_id = ""
        """It changes when the server restarts, which may have taken it back to an older snapshot."""
        self._driver: FalkorDriver | None = None
        self._connecting = asyncio.Lock()

    async def driver(self) -> FalkorDriver:
        async with self._connecting:
            if self._driver is None:
                try:
                    self._driver = await self._connect()
                except (RedisError, OSError) as error:
                    raise GraphError(f"FalkorDB could not be reached ({type(error).__name__})") from None
            return self._driver

    async def warm(self) -> None:
        """A large graph takes seconds to load, which it can do while the rest starts."""
        if self._server:
            with suppress(GraphError):
                await self._server.ensure(loaded=False)

    async def run(self, query: str, **parameters: Any) -> list[dict[str, Any]]:
        driver = await self.driver()
        try:
            records: list[dict[str, Any]] = (await driver.execute_query(query, **parameters))[0]
        except ResponseError:
            raise GraphRefusedError("FalkorDB refused a query") from None
        except (RedisError, OSError) as error:
            if driver is self._driver:
                await self._disconnect()
            raise GraphError(f"FalkorDB failed a query ({type(error).__name__})") from None
        return records

    async def lighten(self) -> None:
        """For a graph that may have grown large."""
        with suppress(RedisError, OSError):  # the next start does it
            await self._lightened(await self.driver())

    async def clear(self) -> None:
        with suppress(RedisError, GraphError):
            await (await self.driver()).client.select_graph(self.name).delete()
        await self._disconnect()

    async def scrub(self) -> None:
        """Replace the snapshot on disk, which still holds what was deleted. A remote server has its own policy."""
        if self._server:
            redis = (await self.driver()).client.connection

            async def finished() -> None:
                while (await redis.info("persistence"))["rdb_bgsave_in_progress"]:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)

            try:
                await finished()  # one that is under way began before the deletion
                await redis.execute_command("BGSAVE", "SCHEDULE")
                await finished()
            except (RedisError, OSError) as error:
                raise GraphError(f"FalkorDB could not save ({type(error).__name__})") from None

    async def close(self) -> None:
        await self._disconnect()
        if self._server:
            await self._server.stop()

    async def _connect(self) -> FalkorDriver:
        if self._server:
            await self._server.ensure()
        else:
            await send(self.url, "PING")  # fails at once, where the client's own probe would retry for seconds
        client = await asyncio.to_thread(FalkorDB.from_url, self.url, socket_connect_timeout=3, socket_timeout=120)
        # A write that is sent again could be applied twice. The index redoes its whole batch instead.
        client.connection.connection_pool.connection_kwargs |= {
            "retry": Retry(NoBackoff(), 0),
            "redis_connect_func": self._greet,
        }
        # Made on the event loop, it would build its indexes in a task of its own that nothing can wait for.
        driver = await asyncio.to_thread(FalkorDriver, falkor_db=client, database=self.name)
        if not await self._lightened(driver):
            await driver.build_indices_and_constraints()  # type: ignore[no-untyped-call]
        for index in INDEXES:
            await driver.execute_query(index)
        return driver

    async def _lightened(self, driver: FalkorDriver) -> bool:
        if not self._server or (await driver.execute_query("MATCH (n) RETURN count(n) AS n"))[0][0]["n"] < LARGE:
            return False
        if self._server.is_ours and (await driver.execute_query(_HAS_UNUSED))[0]:
            for (kind, pattern), names in UNUSED.items():
                for name in names:
                    with suppress(ResponseError):  # it has gone already
                        await driver.execute_query(f"DROP {kind} FOR {pattern} ON (e.{name})")
            await driver.execute_query(_EPISODE_IDS)
        return True

    async def _greet(self, connection: Connection) -> None:
        await connection.on_connect()
        await connection.send_command("INFO", "server")
        self.run_id = re.findall(r"run_id:(\w+)", str(await connection.read_response()))[0]

    async def _disconnect(self) -> None:
        driver, self._driver = self._driver, None
        if driver:
            await driver.client.connection.connection_pool.disconnect()
