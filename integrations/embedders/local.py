"""The local embedder: granite-embedding-97m-multilingual-r2 on NumPy, with no torch."""

import asyncio
import json
import mmap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from tiktoken import Encoding

MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
MOST_TOKENS, BATCH_TOKENS = 256, 1024
# From the model's config.json.
LAYERS, HEADS, GLOBAL_EVERY, WINDOW = 12, 12, 3, 64
GLOBAL_THETA, LOCAL_THETA = 150_000, 160_000
START, END = 179_934, 179_938

Floats = NDArray[np.float32]


class LocalEmbedder:
    name = MODEL

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        self._tokenizer = _read_tokenizer(tokenizer)
        with weights.open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        tensors = _map_tensors(self._file)
        # The word table is most of the model. It stays on disk, and only the rows in use are read.
        self._words = tensors.pop("embeddings.tok_embeddings.weight")
        self._weights = {name: _widen(tensor) for name, tensor in tensors.items()}
        self._threads = ThreadPoolExecutor(2, "embedder")

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._embed, texts)

    def _embed(self, texts: Sequence[str]) -> list[list[float]]:
        pieces = (self._tokenizer.encode_ordinary(text[: MOST_TOKENS * 16]) for text in texts)
        encoded = [[START, *[token for token in ids if token < START][: MOST_TOKENS - 2], END] for ids in pieces]
        waiting = sorted(range(len(texts)), key=lambda position: -len(encoded[position]))
        vectors: dict[int, list[float]] = {}
        while waiting:  # texts of like length go together, so that little is padding
            size = BATCH_TOKENS // len(encoded[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            vectors.update(zip(batch, self._forward([encoded[position] for position in batch]).tolist(), strict=True))
        self._file.madvise(mmap.MADV_DONTNEED)  # or every page that was ever read would stay in this process
        return [vectors[position] for position in range(len(texts))]

    def _forward(self, batch: list[list[int]]) -> Floats:
        """ModernBERT, pooled at its first token. onnxruntime would need an export, and none could be had to measure."""
        positions = np.arange(len(batch[0]))
        ids = np.array([row + [0] * (len(positions) - len(row)) for row in batch])
        padding = (positions >= np.array([len(row) for row in batch])[:, None])[:, None, None, :]
        far = abs(positions[:, None] - positions) > WINDOW
        x = self._norm(_widen(self._words[ids]), "embeddings.norm")
        for number in range(LAYERS):
            layer, local = f"layers.{number}", number % GLOBAL_EVERY > 0
            parts = self._dense(self._norm(x, f"{layer}.attn_norm") if number else x, f"{layer}.attn.Wqkv")
            parts = parts.reshape(*ids.shape, 3, HEADS, -1).transpose(2, 0, 3, 1, 4)
            query, key = _rotate(parts[:2], LOCAL_THETA if local else GLOBAL_THETA)
            scores = np.where(padding | (far & local), -1e9, query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5)
            attention = np.exp(scores - scores.max(-1, keepdims=True))
            mixed = (attention / attention.sum(-1, keepdims=True) @ parts[2]).swapaxes(1, 2).reshape(x.shape)
            x += self._dense(mixed, f"{layer}.attn.Wo")
            h, gate = np.split(self._dense(self._norm(x, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi"), 2, -1)
            h *= gate * (0.5 + 0.5 * np.tanh(h / 2))  # SiLU, free of overflow
            x += self._dense(h, f"{layer}.mlp.Wo")
        pooled = self._norm(x[:, 0], "final_norm")
        pooled /= np.linalg.norm(pooled, axis=-1, keepdims=True)
        return pooled

    def _dense(self, x: Floats, name: str) -> Floats:
        return (x.reshape(-1, x.shape[-1]) @ self._weights[f"{name}.weight"].T).reshape(*x.shape[:-1], -1)

    def _norm(self, x: Floats, name: str) -> Floats:
        centred = x - x.mean(-1, keepdims=True)
        scaled: Floats = centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + 1e-5)
        return scaled * self._weights[f"{name}.weight"]


@cache
def load_local() -> LocalEmbedder:
    """Downloads 220 MB the first time, with a progress bar. After that it makes no request."""
    threadpool_limits(1, "blas")  # embedding a history must leave a core for the bot
    return LocalEmbedder(_fetch("tokenizer.json"), _fetch("model.safetensors"))


def _fetch(name: str) -> Path:
    cached = try_to_load_from_cache(MODEL, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(MODEL, name))


def _read_tokenizer(path: Path) -> Encoding:
    """The same ids as the `tokenizers` library gives, in 79 MB and 1.1 s against its 280 MB and 1.8 s."""
    text = path.read_text("utf-8")

    def value(key: str) -> Any:  # the whole file would parse to far more than is kept
        return json.JSONDecoder().raw_decode(text, text.index(f'"{key}": ') + len(key) + 4)[0]

    # The file spells each unprintable byte as a letter from U+0100 on.
    unprintable = dict(enumerate([*range(33), *range(127, 161), 173], 256))
    ranks = {token.translate(unprintable).encode("latin-1"): rank for token, rank in value("vocab").items()}
    # tiktoken needs a rank for every byte. Those that the model lacks get one past its words, and are dropped.
    ranks |= {bytes([byte]): START + byte for byte in range(256) if bytes([byte]) not in ranks}
    return Encoding(MODEL, pat_str=value("Regex"), mergeable_ranks=ranks, special_tokens={})


def _rotate(x: Floats, theta: int) -> Floats:
    """Rotary position embedding."""
    first, second = np.split(x, 2, -1)
    angles = np.arange(x.shape[-2])[:, None] * theta ** -np.linspace(0, 1, first.shape[-1], endpoint=False)
    cos, sin = np.cos(angles, dtype=np.float32), np.sin(angles, dtype=np.float32)
    return np.concatenate([first * cos - second * sin, second * cos + first * sin], -1)


def _map_tensors(file: mmap.mmap) -> dict[str, NDArray[np.uint16]]:
    """The safetensors library keeps each page that it has read (133 MB more), or if reopened is twice as slow."""
    raw = np.frombuffer(file, np.uint8)
    start = 8 + int(raw[:8].view("<u8")[0])
    header = json.loads(raw[8:start].tobytes())
    return {
        name: raw[start:][slice(*entry["data_offsets"])].view("<u2").reshape(entry["shape"])
        for name, entry in header.items()
        if entry.get("dtype") == "BF16"
    }


def _widen(bfloat16: NDArray[np.uint16]) -> Floats:
    return (np.asarray(bfloat16).astype(np.uint32) << 16).view(np.float32)
