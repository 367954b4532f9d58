"""A real Memory in a scratch folder, and the peers that are measured beside it."""

import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.core.store import migrate
from memory.domain.episodes import Episode
from memory.graph.store import GraphStore
from memory.journal.bulk import record_history
from memory.memory import Memory
from memory.ports import Embedder
from memory.sql.database import Database


@asynccontextmanager
async def open_memory(
    embedder: Embedder | None, now: datetime, home: Path | None = None
) -> AsyncIterator[tuple[Memory, GraphStore]]:
    with TemporaryDirectory(prefix="daybook-") as scratch:
        async with Database(home or Path(scratch)) as database:
            await migrate(database)
            store = GraphStore(home or Path(scratch))
            try:
                yield Memory(database, store, lambda: now, embedder=embedder), store
            finally:
                await store.close()


async def store_all(memory: Memory, episodes: Sequence[Episode], now: datetime) -> None:
    """As an import does."""
    for batch in batched(episodes, 500):
        await record_history(memory.journal, batch, now)


def open_mem0(folder: str, embed: Callable[[str], list[float]], size: int) -> Any:
    """Open-source mem0 on Qdrant in memory, storing raw text, with our embedder. None if it is not installed."""
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}
    try:
        import mem0
        from qdrant_client import QdrantClient
    except ImportError:
        return None

    class Ours:
        def embed(self, text: str, *_: object, **__: object) -> list[float]:
            return embed(text)

        def embed_batch(self, texts: list[str], *_: object, **__: object) -> list[list[float]]:
            return list(map(embed, texts))

    unused = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:1"}}
    store = {
        "provider": "qdrant",
        "config": {"client": QdrantClient(":memory:"), "path": folder, "embedding_model_dims": size},
    }
    memory = mem0.Memory.from_config(
        {"llm": unused, "embedder": unused, "vector_store": store, "history_db_path": ":memory:"}
    )
    memory.embedding_model = Ours()
    return memory
