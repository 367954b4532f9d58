"""The local embedder, whose download or loading can fail, and is then tried again."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from integrations.embedders.local import MODEL, LocalEmbedder, load_local
from memory.ports import Clock, EmbedderDownError

RETRY_AFTER = timedelta(minutes=1)


class LoadingEmbedder:
    name = MODEL

    def __init__(self, clock: Clock) -> None:
        self._clock, self._failed_at = clock, clock()
        self.loading = asyncio.create_task(self._load())
        """It ends with the embedder, or with the kind of failure."""

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """No search waits for a download."""
        loaded = self.loading.result() if self.loading.done() else "it is being loaded"
        if isinstance(loaded, LocalEmbedder):
            return await loaded.embed(texts)
        if self.loading.done() and self._clock() - self._failed_at >= RETRY_AFTER:
            self.loading = asyncio.create_task(self._load())
        raise EmbedderDownError(loaded)

    async def _load(self) -> LocalEmbedder | str:
        try:
            return await asyncio.to_thread(load_local)
        except Exception as error:  # the hub's client raises many kinds
            self._failed_at = self._clock()
            return type(error).__name__
