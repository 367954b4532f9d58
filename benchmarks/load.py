"""What a message costs the model, acks under load, and the start of the command: python -m benchmarks.load"""

import asyncio
import json
import logging
import os
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pydantic import SecretStr

from benchmarks.workspace import words
from bot import logs
from bot.app import wall_clock
from bot.replay.script import parse_step
from bot.replay.stage import open_stage
from bot.sandbox.slack import SlackSandbox
from bot.settings import Settings
from bot.slack.manifest import EVENTS, SCOPES
from tests.scripted_claude import KEY, ScriptedClaude, claim

DAYBOOK = Path(sys.executable).with_name("daybook")
RATE, SECONDS, IMPORTED = 50, 20, 50_000


async def model_input() -> dict[str, float]:
    """The next sentence after 50 promises, in characters of the whole request, schema included."""
    chance = random.Random(1)
    with TemporaryDirectory() as home:
        async with ScriptedClaude() as claude:
            settings = Settings.model_construct(
                daybook_home=Path(home), anthropic_api_key=SecretStr(KEY), anthropic_base_url=claude.url
            )
            async with open_stage(settings, wall_clock()) as stage:
                await stage.play(parse_step({"users": [{"id": "U1"}, {"id": "U2"}]}))
                await stage.play(parse_step({"channels": [{"id": "C1", "listen": True}]}))
                for number in range(51):
                    user, work = f"U{1 + number % 2}", f"ship the {words(chance, 3)} export"
                    claude.reads(claim(f"I'll {work}", user, text=work, when="Friday"))
                    await stage.play(parse_step({"user": user, "channel": "C1", "say": f"I'll {work} by Friday"}))
    return {"calls_per_message": len(claude.asked) / 51, "characters": len(claude.asked[-1].text)}


async def acks() -> dict[str, float]:
    """`daybook serve` and `daybook import slack` as processes on one data folder, with the local embedder."""
    chance = random.Random(1)
    with TemporaryDirectory() as folder:
        export = Path(folder, "export")
        (export / "old").mkdir(parents=True)
        (export / "users.json").write_text('[{"id": "U1", "name": "sam"}]')
        (export / "channels.json").write_text('[{"id": "C2", "name": "old", "members": ["U1"]}]')
        for day in range(IMPORTED // 2000):
            rows = [
                {
                    "type": "message",
                    "user": "U1",
                    "ts": f"{1_767_225_600 + day * 86_400 + n}.0",
                    "text": words(chance, 12),
                }
                for n in range(2000)
            ]
            (export / "old" / f"2026-01-{day + 1:02}.json").write_text(json.dumps(rows))
        async with SlackSandbox(wall_clock, SCOPES, EVENTS) as slack:
            await slack.put_user("U1")
            await slack.put_channel("C1")
            env = {
                name: value
                for name, value in os.environ.items()
                if not name.startswith(("ANTHROPIC", "GITHUB", "DAYBOOK", "SLACK"))
            }
            env["DAYBOOK_HOME"] = f"{folder}/home"
            tokens = {
                "SLACK_API_URL": slack.api_url,
                "SLACK_BOT_TOKEN": slack.bot_token,
                "SLACK_APP_TOKEN": slack.app_token,
            }
            quiet = {"cwd": folder, "stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.DEVNULL}
            running = [await asyncio.create_subprocess_exec(DAYBOOK, "serve", env=env | tokens, **quiet)]
            try:
                await slack.connected()
                await slack.command("U1", "/daybook listen on", channel="C1")
                running.append(
                    await asyncio.create_subprocess_exec(DAYBOOK, "import", "slack", export, env=env, **quiet)
                )
                await asyncio.sleep(8)  # until the import is under way

                async def event(number: int) -> float:
                    await asyncio.sleep(number / RATE)
                    start = time.perf_counter()
                    await slack.say("U1", words(chance, 12), channel="C1")
                    return (time.perf_counter() - start) * 1000

                slack.ack_timeout = 120
                times = await asyncio.gather(*map(event, range(RATE * SECONDS)))
            finally:
                for process in reversed(running):
                    if process.returncode is None:
                        process.terminate()
                    await process.wait()
    return {f"ack_p{share}_ms": round(float(np.percentile(times, share))) for share in (50, 99)}


async def help_seconds() -> dict[str, float]:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        await (await asyncio.create_subprocess_exec(DAYBOOK, "--help", stdout=asyncio.subprocess.DEVNULL)).wait()
        times.append(time.perf_counter() - start)
    return {"help_s": round(float(np.median(times)), 2)}


async def main() -> None:
    logs.configure(logging.ERROR)
    print(json.dumps(await help_seconds() | await model_input() | await acks()))


if __name__ == "__main__":
    asyncio.run(main())
