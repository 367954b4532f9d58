"""The local embedder: granite-embedding-107m-multilingual on NumPy, with no torch."""

import asyncio
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from tokenizers import Tokenizer

MODEL = "ibm-granite/granite-embedding-107m-multilingual"
MOST_TOKENS = 256
LAYERS, HEADS, FIRST_POSITION = 6, 12, 2
BATCH_TOKENS = 2048

Floats = NDArray[np.float32]


class LocalEmbedder:
    name = MODEL

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        tensors = _map_tensors(weights)
        # The word table is nine tenths of the model. It stays on disk, and only the rows in use are read.
        self._words = tensors.pop("embeddings.word_embeddings.weight")
        self._weights = {name: _widen(tensor) for name, tensor in tensors.items()}
        self._threads = ThreadPoolExecutor(2, "embedder")

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._embed, texts)

    def _embed(self, texts: Sequence[str]) -> list[list[float]]:
        encoded = [self._tokenizer.encode(text[: MOST_TOKENS * 16]).ids for text in texts]
        waiting = sorted(range(len(texts)), key=lambda position: -len(encoded[position]))
        vectors: dict[int, list[float]] = {}
        while waiting:  # texts of like length go together, so that little is padding
            size = BATCH_TOKENS // len(encoded[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            vectors.update(zip(batch, self._forward([encoded[position] for position in batch]).tolist(), strict=True))
        return [vectors[position] for position in range(len(texts))]

    def _forward(self, batch: list[list[int]]) -> Floats:
        length = len(batch[0])
        ids = np.array([row + [0] * (length - len(row)) for row in batch])
        padding = np.arange(length) >= np.array([len(row) for row in batch])[:, None]
        mask = np.where(padding, np.float32(-1e9), np.float32(0))[:, None, None, :]
        x = _widen(self._words[ids]) + self._weights["embeddings.token_type_embeddings.weight"][0]
        x += self._weights["embeddings.position_embeddings.weight"][FIRST_POSITION : FIRST_POSITION + length]
        x = self._norm(x, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            query, key, value = (
                self._dense(x, f"{layer}.attention.self.{part}").reshape(len(batch), length, HEADS, -1).swapaxes(1, 2)
                for part in ("query", "key", "value")
            )
            scores = query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5 + mask
            attention = np.exp(scores - scores.max(-1, keepdims=True))
            mixed = (attention / attention.sum(-1, keepdims=True) @ value).swapaxes(1, 2).reshape(x.shape)
            x = self._norm(x + self._dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
            h = self._dense(x, f"{layer}.intermediate.dense")
            h *= 0.5 + 0.5 * np.tanh(0.7978845608 * h * (1 + 0.044715 * h * h))  # GELU
            x = self._norm(x + self._dense(h, f"{layer}.output.dense"), f"{layer}.output")
        pooled: Floats = x[:, 0] / np.linalg.norm(x[:, 0], axis=-1, keepdims=True)
        return pooled

    def _dense(self, x: Floats, name: str) -> Floats:
        flat = x.reshape(-1, x.shape[-1]) @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return flat.reshape(*x.shape[:-1], -1)

    def _norm(self, x: Floats, name: str) -> Floats:
        centred = x - x.mean(-1, keepdims=True)
        scaled: Floats = centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + 1e-12)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


@cache
def load_local() -> LocalEmbedder:
    """Downloads 223 MB the first time, with a progress bar. After that it makes no request."""
    return LocalEmbedder(_fetch("tokenizer.json"), _fetch("model.safetensors"))


def _fetch(name: str) -> Path:
    cached = try_to_load_from_cache(MODEL, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(MODEL, name))


def _map_tensors(path: Path) -> dict[str, NDArray[np.uint16]]:
    """The safetensors library cannot hand bfloat16 to NumPy, nor map it, so read its simple layout here."""
    raw = np.memmap(path, np.uint8, "r")
    start = 8 + int(raw[:8].view("<u8")[0])
    header = json.loads(raw[8:start].tobytes())
    return {
        name: raw[start:][slice(*entry["data_offsets"])].view("<u2").reshape(entry["shape"])
        for name, entry in header.items()
        if entry.get("dtype") == "BF16"
    }


def _widen(bfloat16: NDArray[np.uint16]) -> Floats:
    return (np.asarray(bfloat16).astype(np.uint32) << 16).view(np.float32)
