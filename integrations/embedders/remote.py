"""Voyage, OpenAI, or any server with their embeddings API."""

from collections.abc import Sequence

import aiohttp

from memory.ports import EmbedderDownError

MOST_CHARACTERS = 2000


class RemoteEmbedder:
    def __init__(self, key: str, base_url: str, model: str) -> None:
        self.name = f"{base_url} {model}"
        self._url, self._model = f"{base_url}/embeddings", model
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        body = {"model": self._model, "input": [text[:MOST_CHARACTERS] for text in texts]}
        try:
            async with (
                aiohttp.ClientSession(trust_env=True, timeout=aiohttp.ClientTimeout(60), raise_for_status=True) as http,
                http.post(self._url, json=body, headers=self._headers) as response,
            ):
                vectors = {row["index"]: list(map(float, row["embedding"])) for row in (await response.json())["data"]}
            return [vectors[position] for position in range(len(texts))]
        except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError) as error:
            raise EmbedderDownError(f"{type(error).__name__} {getattr(error, 'status', '')}".strip()) from None
