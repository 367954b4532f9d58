"""A stand-up round for 200 fictional people, against the stand-in's limits: python -m benchmarks.load.round"""

import asyncio
import json
import logging
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from bot.core import logs
from bot.core.settings import Settings
from bot.sandbox.replay.script import parse_step
from bot.sandbox.replay.stage import Stage, open_stage
from bot.sandbox.slack import Shown
from bot.sandbox.slack.blocks import Json
from bot.sandbox.slack.limits import Refusal
from tests.support.faulty import FaultySlack

PEOPLE, LATE = 200, 50
PRESS_EVERY = timedelta(seconds=2)
TICK_SECONDS = 0.05


class CountingSlack(FaultySlack):
    refused: ClassVar[Counter[str]] = Counter()

    async def _call(self, method: str, args: Json, token: str) -> Json:
        try:
            answer: Json = await super()._call(method, args, token)  # type: ignore[no-untyped-call]
        except Refusal as refusal:
            self.refused[f"{method} {refusal}"] += 1
            raise
        return answer


async def play(stage: Stage, **step: object) -> list[Shown]:
    """The clock jumps between steps, and runs in real time within one, so that a wait counts."""

    async def tick() -> None:
        while True:
            before = time.monotonic()
            await asyncio.sleep(TICK_SECONDS)
            stage.clock.now += timedelta(seconds=time.monotonic() - before)

    ticking = asyncio.create_task(tick())
    try:
        return (await stage.play(parse_step(step))).replies
    finally:
        ticking.cancel()


async def prepare(stage: Stage, users: list[str]) -> None:
    """Each has finished one thing and promised two, and one in ten is blocked."""
    await play(stage, users=[{"id": user, "name": f"Person {user}", "tz": "UTC"} for user in users])
    await play(stage, channels=[{"id": "C1", "name": "all", "listen": True}])
    for number, user in enumerate(users):
        words = (
            f"I finished the audit of ledger {number}. I'll migrate the billing tables of shard {number} by Friday. "
            f"I'll write the runbook for region {number} by Thursday."
        )
        blocked = "" if number % 10 else f" I'm blocked by the certificate of cluster {number}."
        await play(stage, user=user, channel="C1", say=words + blocked)
    await play(stage, user=users[0], channel="C1", say="/daybook round 09:30 10:30")


async def measure(stage: Stage) -> dict[str, object]:
    users, slack, figures = [f"U{number:03}" for number in range(PEOPLE)], stage.slack, dict[str, object]()
    assert isinstance(slack, CountingSlack)
    await prepare(stage, users)
    slack.rate_limits = True
    slack.calls.clear()

    async def sweep(name: str, at: str) -> list[Shown]:
        start, before = time.perf_counter(), len(slack.calls)
        shown = await play(stage, job="sweep", at=f"2026-03-03T{at}:00Z")
        figures[f"{name}_s"] = round(time.perf_counter() - start, 1)
        figures[f"{name}_calls"] = Counter(method for method, _ in slack.calls[before:])
        return shown

    async def press(user: str) -> list[Shown]:
        return await play(stage, user=user, click="post", at=(stage.clock.now + PRESS_EVERY).isoformat())

    asked = await sweep("ask", "09:30")
    assert sorted(one.user or "" for one in asked) == users, "each is asked once"
    for user in users[:-LATE]:
        await press(user)
    shown, before = await sweep("digest", "10:30"), len(slack.calls)
    for user in users[-LATE:]:
        shown += await press(user)
    shown += await play(stage, job="sweep", at=(stage.clock.now + timedelta(minutes=1)).isoformat())
    pages = {one.message: one for one in shown if one.to == "channel"}.values()
    whole = "\n".join(page.text for page in pages)
    assert all(whole.count(f"region {number} ") == 1 for number in range(PEOPLE)), "each is in the digest once"
    return figures | {
        "late_updates": sum(method == "chat.update" for method, _ in slack.calls[before:]),
        "in_channel": sum(not page.thread for page in pages),
        "in_thread": sum(bool(page.thread) for page in pages),
        "most_characters": max(len(page.text) for page in pages),
        "most_blocks": max(len(args.get("blocks", ())) for _, args in slack.calls),
        "refused": slack.refused,
    }


async def main() -> None:
    logs.configure(logging.ERROR)
    with TemporaryDirectory() as folder:
        settings = Settings.model_construct(daybook_home=Path(folder), daybook_embedder="off")
        async with open_stage(settings, datetime.fromisoformat("2026-03-02T12:00:00Z"), CountingSlack) as stage:
            print(json.dumps(await measure(stage)))


if __name__ == "__main__":
    asyncio.run(main())
