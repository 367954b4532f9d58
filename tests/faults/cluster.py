"""`daybook serve` as real processes, on SQLite or as replicas on PostgreSQL, between the loopback services."""

import asyncio
import json
import os
import sys
import time
from contextlib import AsyncExitStack
from datetime import timedelta
from pathlib import Path

import aiohttp

from bot.app import open_daybook, wall_clock
from bot.cli.terminal import Terminal
from bot.core.settings import Settings
from bot.sandbox.github import GitHubSandbox
from bot.skills.home.status import read_status
from bot.slack.manifest import EVENTS, SCOPES
from tests.faults.slack import RetryingSlack
from tests.support.loopback_embedder import loopback_embedder
from tests.support.process import DAYBOOK, services
from tests.support.scripted_claude import ScriptedClaude
from tests.support.servers import GraphServer, free_port, new_database

FOREIGN = ("ANTHROPIC_", "SLACK_", "GITHUB_", "OPENAI_", "VOYAGE_", "DAYBOOK_")
SERVE = Path(__file__).with_name("serve.py")


class Replica:
    def __init__(self, folder, env, command):
        self._command = command
        self.folder, self.port, self.log, self.process = folder, free_port(), [], None
        self.env = env | {"DAYBOOK_HOME": str(folder / "home"), "DAYBOOK_HTTP_PORT": str(self.port)}
        folder.mkdir(exist_ok=True)

    async def start(self):
        """Again if it gives up, as under a supervisor: it does when Slack fails its sign-in."""
        for _ in range(20):
            self.process = await asyncio.create_subprocess_exec(
                *self._command, "serve", env=self.env, cwd=self.folder, stderr=asyncio.subprocess.PIPE
            )
            async for line in self.process.stderr:
                self.log.append(line.decode())
                if line.startswith(b"{") and json.loads(line)["event"] == "ready":
                    self._reading = asyncio.create_task(self._read(self.process.stderr))
                    return
            await self.process.wait()
        raise AssertionError(self.log[-3:])

    async def kill(self):
        self.process.kill()
        await self.process.wait()

    async def stop(self):
        if self.process and self.process.returncode is None:
            self.process.terminate()
        return self.process and await self.process.wait()

    async def get(self, path):
        async with aiohttp.request("GET", f"http://127.0.0.1:{self.port}{path}") as response:
            return response.status, await response.text()

    async def _read(self, stream):
        async for line in stream:
            self.log.append(line.decode())


class Cluster:
    """With `servers`, the journal is in PostgreSQL and the graph on a server of its own.

    With `since`, every clock starts at that moment, and the replicas run by `serve.py`, with what `broken` names.
    """

    def __init__(self, folder, *, servers, since=None, broken="", **settings):
        shift = since - wall_clock() if since else timedelta()
        self.clock = lambda: wall_clock() + shift
        self._command = (sys.executable, "-P", SERVE, str(shift.total_seconds()), broken) if since else (DAYBOOK,)
        self.folder, self._servers, self.settings = folder, servers, settings
        self.replicas, self.graph = [], None

    async def __aenter__(self):
        async with AsyncExitStack() as stack:
            self.slack = await stack.enter_async_context(RetryingSlack(self.clock, SCOPES, EVENTS))
            self.hub = await stack.enter_async_context(GitHubSandbox(self.clock))
            self.claude = await stack.enter_async_context(ScriptedClaude())
            usual = {
                "DAYBOOK_PAUSE_SECONDS": "1",
                "DAYBOOK_EMBEDDER": "openai",
                "OPENAI_BASE_URL": await stack.enter_async_context(loopback_embedder()),
            }
            self.settings = services(self.slack, self.hub, self.claude) | usual | self.settings
            if self._servers:
                self.graph = GraphServer(self.folder)
                await self.graph.start()
                stack.push_async_callback(self.graph.kill)
                database = stack.enter_context(new_database())
                self.settings |= {"DAYBOOK_DATABASE_URL": database, "DAYBOOK_GRAPH_URL": self.graph.url}
            stack.push_async_callback(self.stop)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def start(self, count):
        env = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN)} | self.settings
        env["no_proxy"] = "127.0.0.1"
        new = [Replica(self.folder / str(len(self.replicas) + n), env, self._command) for n in range(count)]
        self.replicas += new
        await asyncio.gather(*(replica.start() for replica in new))

    async def stop(self):
        return await asyncio.gather(*(replica.stop() for replica in self.replicas))

    def open(self):
        """The same data in this process, as a terminal command has it."""
        values = {name.lower(): value for name, value in self.replicas[0].env.items() if name.startswith(FOREIGN)}
        return open_daybook(
            Settings(_env_file=None, **{name: value or None for name, value in values.items()}),
            Terminal(),
            clock=self.clock,
        )

    async def settle(self, seconds=400):
        """Until Slack has nothing more to send, and the replicas nothing more to do."""
        await self.slack.delivered()
        async with self.open() as daybook:
            deadline = time.monotonic() + seconds
            while True:
                status = await read_status(daybook.services)
                work = (status.catching_up, status.messages_waiting, status.replies_waiting, status.failures)
                if not any(work) and status.index_lag == 0:
                    return
                assert time.monotonic() < deadline, status
                if status.failures:
                    await daybook.jobs.failures.retry_now()
                await asyncio.sleep(0.5)
