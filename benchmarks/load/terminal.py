"""The CPU time of each terminal read, beside that of importing anthropic, graphiti_core and slack_bolt.

python -m benchmarks.load.terminal [--rounds 5] [--json]

Each is a whole process, with the FalkorDB that it starts, on the demo's memory and the local embedder. They take turns,
and the median counts. Bytecode is cached for both sides, as it is after an install.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory

PEER = "import anthropic, graphiti_core, slack_bolt"
DAYBOOK = (sys.executable, "-c", "from bot.cli import main; main()")
READS = (
    ("summary",),
    ("context",),
    ("plan",),
    ("worklog",),
    ("about", "Maya"),
    ("path", "Maya", "Theo"),
    ("query", "what does the pilot need"),
)
SETTINGS = ("ANTHROPIC_", "SLACK_", "GITHUB_", "OPENAI_", "VOYAGE_", "DAYBOOK_", "PYTHONDONTWRITEBYTECODE")


def cpu_seconds(command: tuple[str, ...], folder: str) -> float:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS)}
    environment |= {"GRAPHITI_TELEMETRY_ENABLED": "false", "PYTHONPATH": os.pathsep.join(sys.path)}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    commands = {PEER: (sys.executable, "-c", PEER)}
    commands |= {read[0]: (*DAYBOOK, *read, "--home", "home", "--user", "U1") for read in READS}
    with TemporaryDirectory(prefix="daybook-") as folder:
        cpu_seconds((*DAYBOOK, "demo", "--home", "home"), folder)
        cpu_seconds(commands["query"], folder)  # it leaves the graph and the vectors up to date
        rounds = [{name: cpu_seconds(one, folder) for name, one in commands.items()} for _ in range(options.rounds)]
    seconds = {name: median(taken[name] for taken in rounds) for name in commands}
    figures = {name: {"cpu_s": round(s, 2), "ratio": round(s / seconds[PEER], 2)} for name, s in seconds.items()}
    table = (f"{one['cpu_s']:5.2f} s  {one['ratio']:.2f}  {name}" for name, one in figures.items())
    print(json.dumps(figures) if options.json else "\n".join(table))


if __name__ == "__main__":
    main()
