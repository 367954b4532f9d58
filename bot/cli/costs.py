"""Stating what a command will cost, and asking before it spends."""

from collections.abc import Iterable
from typing import TextIO

from bot.cli.terminal import read_line
from bot.core.models.prices import dollars


def estimated_cost(calls: Iterable[tuple[str, int, int]]) -> str:
    """Each is a model, with its tokens in and out."""
    costs = [dollars(*call) for call in calls]
    return "unknown" if None in costs else f"about ${max(sum(filter(None, costs)), 0.01):,.2f}"


async def confirmed(statement: str, yes: bool, out: TextIO) -> bool:
    print(statement, file=out, flush=True)
    if not yes:
        print("Go on? [y/N] ", end="", file=out, flush=True)
    return yes or (await read_line("") or "").strip().lower() in ("y", "yes")
