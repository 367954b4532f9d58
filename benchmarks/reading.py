"""What a busy channel costs the reader: python -m benchmarks.reading"""

import asyncio
import json
import logging
import random
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from benchmarks.experiment.talk import PEOPLE, WORDING, chatter
from bot.core import logs
from bot.core.settings import Settings
from bot.sandbox.replay.script import parse_step
from bot.sandbox.replay.stage import open_stage
from tests.support.scripted_claude import KEY, ScriptedClaude

START = datetime.fromisoformat("2026-03-02T09:00:00+09:00")
BEFORE, MESSAGES, MEMBERS = 250, 300, 20
PROMISES, REPLIES = 0.2, 0.15


async def busy_channel(seconds: float) -> dict[str, float]:
    """Gaps are random, `seconds` on average. The first messages only fill memory, and are not counted."""
    chance = random.Random(1)
    works = [f"{area[0]} {artefact[0]}" for area, artefact in product(WORDING["areas"], WORDING["artefacts"])]
    users = [
        {"id": f"U0{number:08}", "name": f"{PEOPLE[number % len(PEOPLE)].name} {number}"} for number in range(MEMBERS)
    ]
    with TemporaryDirectory() as home:
        async with ScriptedClaude() as claude:
            settings = Settings.model_construct(
                daybook_home=Path(home), anthropic_api_key=SecretStr(KEY), anthropic_base_url=claude.url
            )
            async with open_stage(settings, START) as stage:
                await stage.play(parse_step({"users": users}))
                await stage.play(parse_step({"channels": [{"id": "C1", "listen": True}]}))
                at, root = START, None
                for number in range(BEFORE + MESSAGES):
                    if number == BEFORE:
                        await stage.read_overheard()
                        claude.asked.clear()
                    at += timedelta(seconds=0.01 + chance.expovariate(1 / seconds))
                    promise = f"I'll finish the {chance.choice(works)} by Friday"
                    said = {"say": promise if chance.random() < PROMISES else chatter(chance)[1], "id": str(number)}
                    thread = {"thread": root} if root and chance.random() < REPLIES else {}
                    root = root if thread else str(number)
                    who = {"user": chance.choice(users)["id"], "channel": "C1", "at": at.isoformat()}
                    await stage.play(parse_step(said | thread | who))
                await stage.read_overheard()
    return {
        "seconds_between_messages": seconds,
        "messages_per_call": round(MESSAGES / len(claude.asked), 1),
        "characters_per_message": round(sum(len(asked.text) for asked in claude.asked) / MESSAGES),
        "characters_per_call": round(sum(len(asked.text) for asked in claude.asked) / len(claude.asked)),
    }


async def main() -> None:
    logs.configure(logging.ERROR)
    for seconds in (10, 20, 30, 120):
        print(json.dumps(await busy_channel(seconds)), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
