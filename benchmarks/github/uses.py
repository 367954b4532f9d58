"""How long a review's `find_uses` takes in a cached repository: `python -m benchmarks.github.uses`.

The repository is real code: the Python files that are installed beside Daybook, repeated if they are too few.
"""

import argparse
import asyncio
import json
import statistics
import sysconfig
import time
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.core.settings import Settings
from bot.sandbox.github import GitHubSandbox
from bot.skills.review.codebase import open_codebase
from bot.skills.review.tools import Looked, Lookups
from integrations.github import GitHub
from integrations.github.copies import Copies

REPO = "acme/large"
# From absent to everywhere. The last two are mostly parts of longer words.
NAMES = ("calc_payout_fee", "create_default_context", "urlparse", "timeout", "self", "ect", "er")
RUNS = 5


def installed_code(count: int) -> dict[str, str]:
    root = Path(sysconfig.get_path("purelib"))
    paths = sorted(root.rglob("*.py"))
    return {
        f"part{number // len(paths)}/{path.relative_to(root)}": path.read_text(errors="replace")
        for number, path in enumerate(islice(cycle(paths), count))
    }


async def measure(files: dict[str, str], folder: Path) -> dict[str, object]:
    clock, settings = partial(datetime.now, UTC), Settings.model_construct()
    each, total = settings.daybook_repository_mb, settings.daybook_repository_cache_mb
    copies = Copies(folder, clock, each_mb=each, total_mb=total, plain_http=True)
    async with GitHubSandbox(clock) as hub:
        hub.put(REPO, 1, files=files)
        with closing(GitHub(hub.token, hub.url)) as github:
            pull = await github.pull(REPO, 1)
            assert pull
            link = await github.tarball_link(REPO, pull.head_sha)
            began = time.perf_counter()
            (await copies.open(REPO, pull.head_sha, partial(asyncio.sleep, 0, link))).close()
            copying, seconds = time.perf_counter() - began, {name: list[float]() for name in NAMES}
            for name in NAMES * RUNS:
                began = time.perf_counter()  # as a new review would: it opens the copy, and has masked nothing yet
                async with open_codebase(copies, github, pull, [next(iter(files))]) as codebase:
                    assert codebase.reach == "repository"
                    (tool,) = (tool for tool in Lookups(codebase, Looked()).tools if tool.name == "find_uses")
                    result = json.loads(await tool.run(tool.arguments(name=name)))
                seconds[name].append(time.perf_counter() - began)
                assert "limited" not in result
    return {
        "files": len(files),
        "megabytes": round(sum(len(text.encode()) for text in files.values()) / 2**20),
        "copying_seconds": round(copying, 1),
        "median_seconds": {name: round(statistics.median(each), 2) for name, each in seconds.items()},
        "slowest_seconds": round(max(map(max, seconds.values())), 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000)
    with TemporaryDirectory(prefix="daybook-") as scratch:
        print(json.dumps(asyncio.run(measure(installed_code(parser.parse_args().files), Path(scratch)))))


if __name__ == "__main__":
    main()
