"""What a model's tokens cost, at list prices."""

import re
from typing import NamedTuple

from memory.ports import Usage


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float
    cache_read: float


PRICES = {
    "claude-haiku-5-5": Price(0.10, 0.50, 0.01),
    "claude-haiku-4-5": Price(1, 5, 0.10),
    **dict.fromkeys(("claude-sonnet-5-6", "claude-sonnet-5-5", "claude-sonnet-5"), Price(2, 10, 0.20)),
    "claude-sonnet-4-6": Price(3, 15, 0.30),
    "claude-opus-5-6": Price(4, 20, 0.40),
    "claude-opus-5-5": Price(4, 20, 0.20),
    **dict.fromkeys(
        ("claude-opus-5", "claude-opus-4-8", "claude-opus-4-7", "claude-opus-4-6", "claude-opus-4-5"),
        Price(5, 25, 0.50),
    ),
    **dict.fromkeys(("claude-fable-5-1", "claude-mythos-5-1"), Price(10, 50, 0.25)),
    **dict.fromkeys(("claude-fable-5", "claude-mythos-5"), Price(10, 50, 1)),
}
LONG_PROMPT_TOKENS, LONG_PROMPT_PRICES = 100_000, {"claude-haiku-5-5": Price(0.50, 2.50, 0.05)}
UNLISTED = Price(15, 75, 15)
"""The most that a Claude model on general sale has cost, with nothing off for a cache."""
CACHE_WRITE = 1.25
"""Times the price of input."""


def listed(model: str, prompt_tokens: int = 0) -> Price | None:
    name = re.sub(r"-\d{8}$", "", model)  # a dated snapshot
    return (LONG_PROMPT_PRICES.get(name) if prompt_tokens > LONG_PROMPT_TOKENS else None) or PRICES.get(name)


def dollars(
    model: str, input_tokens: int, output_tokens: int, stated: tuple[float, float] | None = None
) -> float | None:
    """An estimate for many short calls. None for a model whose price is unknown."""
    price = listed(model) or (stated and Price(*stated, stated[0]))
    return _cost(price, Usage(input_tokens, output_tokens)) if price else None


def charge(model: str, stated: tuple[float, float] | None, used: Usage) -> float:
    """What one call takes from the budget. `stated` is the operator's price for a model that is not listed."""
    return _cost(listed(model, used.prompt_tokens) or (Price(*stated, stated[0]) if stated else UNLISTED), used)


def _cost(price: Price, used: Usage) -> float:
    fresh = used.input_tokens + used.cache_writes * CACHE_WRITE
    return (fresh * price.input + used.cache_reads * price.cache_read + used.output_tokens * price.output) / 1_000_000
