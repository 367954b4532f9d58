"""Progress of long work. It is drawn on standard error if that is a terminal, and nowhere otherwise."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from bot.cli.terminal import printable
from memory.graph.index import Index


def bars() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


@contextmanager
def working(what: str) -> Iterator[Progress]:
    """For work whose length is not known."""
    with bars() as progress:
        progress.add_task(printable(what), total=None)
        yield progress


async def indexing(index: Index, write: Callable[[], Awaitable[None]]) -> None:
    """Follows `write`, which brings the graph up to the journal."""
    with bars() as progress:
        bar, work, most = progress.add_task("Indexing", total=None), asyncio.ensure_future(write()), 0
        try:
            while not progress.disable and not (await asyncio.wait([work], timeout=1))[0]:
                most = max(most, behind := await index.lag())
                progress.update(bar, total=most or None, completed=most - behind)
            await work
        finally:
            work.cancel()
