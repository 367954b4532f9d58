"""A seeded, synthetic workspace: Zipf words, clustered vectors, 100 equal channels, 50 people, and some promises."""

import random
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import accumulate, product

import numpy as np

from bot.core.places import channel_place
from integrations.embedders.local import MODEL
from memory.domain.episodes import Episode, Person, Role, scope

NOW = datetime(2026, 6, 3, 9, tzinfo=UTC)
CHANNELS = [f"C{number}" for number in range(100)]
PEOPLE = [Person(f"U{number}", f"person{number}") for number in range(50)]
PROMISES = 0.02
WORDS = ["".join(parts) for parts in product(*[[c + v for c in "bdgkmprz" for v in "aiou"]] * 3)][:20_000]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=_ZIPF, k=count))


def messages(count: int) -> Iterator[Episode]:
    """One every five minutes up to now, so a larger workspace has a longer past. Most promises are reported done."""
    chance, due = random.Random(1), dict[int, tuple[Person, str, str]]()
    for number in range(count):
        speaker, channel, text = chance.choice(PEOPLE), CHANNELS[number % 100], words(chance, 12)
        if number in due:
            speaker, channel, text = due.pop(number)
        elif chance.random() < PROMISES:
            work = " ".join(chance.sample(WORDS, 2))
            text = f"I'll ship the {work} by Friday"
            if chance.random() < 0.8:
                due[number + 500] = speaker, channel, f"I finished the {work}"
        yield Episode(
            id=f"m{number}", role=Role.STATEMENT, place=channel_place(channel), scope=scope("channel", channel),
            speaker=speaker, said_at=NOW - timedelta(minutes=5 * (count - number)), text=text, source=str(number),
            thread=f"{channel}:{number}",
        )  # fmt: skip


class Clustered:
    """Stands in for the embedder, whose time is left out: 384 dimensions round 200 centres."""

    name = MODEL  # so that a real server keeps these vectors
    _centres = np.random.default_rng(1).standard_normal((200, 384), np.float32)

    def vector(self, text: str) -> np.ndarray:
        seed = zlib.crc32(text.encode())
        vector = self._centres[seed % 200] + np.random.default_rng(seed).standard_normal(384, np.float32)
        return vector / np.linalg.norm(vector)

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return [self.vector(text).tolist() for text in texts]
