"""The fault test at full length: python -m benchmarks.faults [--replicas N] [--events N] [--seed N]

More than one replica needs PostgreSQL, so run that under .ci/servers.
"""

import argparse
import asyncio
import json
import logging
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.core import logs
from tests.faults.storm import storm


async def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("replicas", 1), ("events", 20_000), ("rate", 16), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    logs.configure(logging.ERROR)
    with TemporaryDirectory(prefix="daybook-") as folder:
        figures = await storm(Path(folder), **vars(given))
    print(json.dumps(figures, ensure_ascii=False))
    return any(figures["faults"].values())


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
