"""The local embedder: granite-embedding-97m-multilingual-r2 on ONNX Runtime, with no torch."""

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

from integrations.embedders.network import MOST_TOKENS, Floats, Network

MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
START, END = 179_934, 179_938


class LocalEmbedder:
    name = MODEL

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        self._tokenizer = _read_tokenizer(tokenizer)
        with weights.open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        tensors = _map_tensors(self._file)
        # The word table is most of the model. It stays on disk, and only the rows in use are read.
        self._words = tensors.pop("embeddings.tok_embeddings.weight")
        self._network = Network(lambda name: _widen(tensors[f"{name}.weight"]))
        self._file.madvise(mmap.MADV_DONTNEED)
        self._threads = ThreadPoolExecutor(2, "embedder")

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._embed, texts)

    def _embed(self, texts: Sequence[str]) -> list[list[float]]:
        pieces = (self._tokenizer.encode_ordinary(text[: MOST_TOKENS * 16]) for text in texts)
        encoded = [[START, *[token for token in ids if token < START][: MOST_TOKENS - 2], END] for ids in pieces]
        vectors = [self._network.vector(_widen(self._words[ids])).tolist() for ids in encoded]
        self._file.madvise(mmap.MADV_DONTNEED)  # or every page that was ever read would stay in this process
        return vectors


@cache
def load_local() -> LocalEmbedder:
    """Downloads 220 MB the first time, with a progress bar. After that it makes no request."""
    threadpool_limits(1, "blas")  # a search's products are small, and more threads would only spin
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
