"""What the model costs a team of 20 in a month: python -m benchmarks.load.cost

Two days are played through the app, and the second is counted. Input is the real prompts, by Daybook's own estimate of
tokens, with Claude's cache. The scripted model neither writes nor thinks like Claude, so OUTPUT is assumed.
"""

import asyncio
import inspect
import logging
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from importlib import import_module
from itertools import accumulate, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import SecretStr

from benchmarks.experiment.talk import PEOPLE, WORDING, ZONE, chatter
from bot.core import logs
from bot.core.models.prices import charge
from bot.core.settings import Settings
from bot.sandbox.replay.script import parse_step
from bot.sandbox.replay.stage import open_stage
from memory.ports import Usage
from prompts import as_json, tokens
from tests.faults.talk import NO_REVISION
from tests.support.reviews import added, finding
from tests.support.scripted_claude import KEY, ScriptedClaude, tool_use
from tests.support.scripted_reader import read

START, HOURS, WORKING_DAYS = datetime.fromisoformat("2026-03-02T09:00:00+09:00"), 9, 21
USERS, CHANNELS = [f"U0{number:08}" for number in range(20)], ("C1", "C2", "C3", "C4")
# A day.
CONVERSATIONS, MESSAGES_IN_EACH, GAP_SECONDS, PROMISES = 60, 10, 45, 0.1
TOLD, QUESTIONS, WITH_A_TOOL, PLANS, LOGS, REVIEWS = 20, 40, 1 / 3, 20, 5, 8
DIFF_LINES, FILES_READ = 250, ("textwrap", "shlex")
CHANGED = ("bisect", "calendar", "fnmatch", "fractions", "gettext", "glob", "graphlib", "heapq", "queue", "sched")
"""Python's own modules stand in for a team's code."""

OUTPUT = {
    "reading": (300, 700),
    "answers, plans and logs": (250, 500),
    "reviews": (600, 3000),
    "round": (100, 200),
}
"""Tokens of each call: written, and thought."""
PURPOSES = {
    "Reading": "reading",
    "Prose": "answers, plans and logs",
    "Review": "reviews",
    "Check": "reviews",
    "Revision": "round",
}
CACHE_LASTS, SHORTEST_CACHED = timedelta(minutes=5), 1024

type Step = dict[str, Any]


class PromptCache:
    """Claude's: a prefix runs tools, system, messages. It is written at a breakpoint, and each read renews it."""

    def __init__(self) -> None:
        self._expires: dict[str, datetime] = {}

    def usage(self, body: Step, now: datetime) -> Usage:
        head = as_json([body.get("tools"), body["system"], body["output_config"]])
        prefixes = list(accumulate(map(as_json, body["messages"]), initial=head))
        keys = [body["model"] + text + (str(body.get("tool_choice")) if text != head else "") for text in prefixes]
        sizes = list(map(tokens, prefixes))
        marked = {0: isinstance(body["system"], list), len(keys) - 1: "cache_control" in body}
        points = [at for at, is_marked in marked.items() if is_marked and sizes[at] >= SHORTEST_CACHED]
        last = max(points, default=-1)
        hits = [at for at in range(last + 1) if self._expires.get(keys[at], now) > now][-1:]
        self._expires |= {keys[at]: now + CACHE_LASTS for at in (*hits, *points)}
        reads, cached = sum(sizes[at] for at in hits), sizes[last] if points else 0
        return Usage(sizes[-1] - cached, 0, cache_writes=cached - reads, cache_reads=reads)


@dataclass
class Bill:
    calls: list[tuple[str, Usage]] = field(default_factory=list)

    def row(self, name: str) -> str:
        used = [usage for _, usage in self.calls]
        kinds = ("input_tokens", "cache_writes", "cache_reads", "output_tokens")
        counts = [len(used), *(sum(getattr(usage, kind) for usage in used) for kind in kinds)]
        models = ", ".join(sorted({model for model, _ in self.calls}))
        month = WORKING_DAYS * sum(charge(model, None, usage) for model, usage in self.calls)
        output = WORKING_DAYS * sum(charge(model, None, Usage(0, usage.output_tokens)) for model, usage in self.calls)
        return f"| {name} | {models} | {' | '.join(f'{n:,}' for n in counts)} | ${month:.2f} | ${output:.2f} |"


def day(chance: random.Random, start: datetime) -> Iterator[tuple[datetime, Step]]:
    def moment() -> datetime:
        return start + timedelta(hours=chance.uniform(0.6, HOURS))

    def work() -> str:
        area, artefact = chance.choice(list(product(WORDING["areas"], WORDING["artefacts"])))
        return f"{area[0]} {artefact[0]}"

    for _ in range(CONVERSATIONS):
        at, channel, speakers = moment(), chance.choice(CHANNELS), chance.sample(USERS, 3)
        for _ in range(MESSAGES_IN_EACH):
            at += timedelta(seconds=chance.expovariate(1 / GAP_SECONDS))
            text = f"I'll finish the {work()} by Friday" if chance.random() < PROMISES else chatter(chance)[1]
            yield at, {"user": chance.choice(speakers), "channel": channel, "say": text}
    for count, text in (
        (TOLD, "I'll review the {} by Thursday"),
        (QUESTIONS, "what is the state of the {}?"),
        (PLANS, "/today"),
        (LOGS, "/worklog"),
    ):
        for _ in range(count):
            yield moment(), {"user": chance.choice(USERS), "say": text.format(work())}
    for number in range(start.day * REVIEWS, (start.day + 1) * REVIEWS):
        at, module = moment(), CHANGED[number % len(CHANGED)]
        diff = added(f"{module}.py", *(_source(module) * 3).splitlines()[:DIFF_LINES])
        files = {f"{name}.py": _source(name) for name in FILES_READ}
        item = {"repo": "acme/web", "number": number, "title": work(), "author": "sam", "diff": diff, "files": files}
        yield at, {"github": item}
        yield at, {"user": chance.choice(USERS), "channel": "C1", "say": f"@daybook review #{number}"}
    yield start + timedelta(minutes=30), {"job": "sweep"}
    for number, user in enumerate(USERS):
        yield start + timedelta(minutes=31, seconds=number), {"user": user, "click": "post"}
    yield start + timedelta(minutes=90), {"job": "sweep"}


def _source(module: str) -> str:
    return inspect.getsource(import_module(module))


def script(claude: Any, chance: random.Random) -> None:
    def answer(asked: Any) -> object:
        if not asked.results and chance.random() < WITH_A_TOOL:
            return tool_use("search", query=asked.data["request"])
        return " ".join(chatter(chance, brief=False)[1] for _ in range(6))

    def review(asked: Any) -> object:
        if len(asked.results) < len(FILES_READ):
            return tool_use("read_file", path=f"{FILES_READ[len(asked.results)]}.py")
        path = next(f"{name}.py" for name in CHANGED if f"{name}.py" in as_json(asked.data))
        quote = _source(path.removesuffix(".py")).splitlines()[0]
        return {"summary": "Adds a module.", "findings": [finding(line=1, path=path, quote=quote)]}  # type: ignore[no-untyped-call]

    outputs = {"Reading": partial(read, scripted=[]), "Prose": answer, "Review": review, "Revision": NO_REVISION}
    for schema, output in outputs.items():
        claude.will(schema, *[output] * 10_000)


async def measure() -> dict[str, Bill]:
    chance, cache, bills = random.Random(1), PromptCache(), defaultdict[str, Bill](Bill)
    names = (f"{PEOPLE[number % len(PEOPLE)].name} {number}" for number in range(len(USERS)))
    opening: list[Step] = [
        {
            "users": [
                {"id": user, "name": name, "tz": ZONE, "admin": True} for user, name in zip(USERS, names, strict=True)
            ]
        },
        {"channels": [{"id": channel, "listen": True, "repos": ["acme/web"]} for channel in CHANNELS]},
        {"user": USERS[0], "channel": "C1", "say": "/daybook round 09:30 10:30"},
    ]
    with TemporaryDirectory() as home:
        async with ScriptedClaude() as claude:
            script(claude, chance)
            settings = Settings.model_construct(
                daybook_home=Path(home), anthropic_api_key=SecretStr(KEY), anthropic_base_url=claude.url
            )
            async with open_stage(settings, START) as stage:
                for step in opening:
                    await stage.play(parse_step(step))
                for start in (START, START + timedelta(days=1)):
                    bills.clear()
                    steps = sorted(day(chance, start), key=lambda pair: pair[0])
                    for at, step in (*steps, (start + timedelta(hours=HOURS + 1), {"job": "sweep"})):
                        await stage.play(parse_step(step | {"at": at.isoformat()}))
                        for asked in claude.asked:
                            purpose, used = PURPOSES[asked.schema], cache.usage(asked.body, at)
                            used.output_tokens = sum(OUTPUT[purpose])
                            bills[purpose].calls.append((asked.body["model"], used))
                        claude.asked.clear()
    return bills


async def main() -> None:
    logs.configure(logging.ERROR)
    bills = await measure()
    print(
        f"A day: {CONVERSATIONS * MESSAGES_IN_EACH} messages overheard, {TOLD} told, {QUESTIONS} questions, "
        f"{PLANS} plans, {LOGS} logs, a round, and {REVIEWS} reviews of {DIFF_LINES} lines."
    )
    print(f"A month is {WORKING_DAYS} such days.")
    print("Assumed for each call:", "; ".join(f"{k} {v[0]} written, {v[1]} thought" for k, v in OUTPUT.items()), "\n")
    print("| | model | calls a day | input | cache writes | cache reads | output | a month | of which output |")
    print("|---" * 9 + "|")
    for name, bill in (*bills.items(), ("all", Bill([call for one in bills.values() for call in one.calls]))):
        print(bill.row(name))


if __name__ == "__main__":
    asyncio.run(main())
