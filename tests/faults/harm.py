"""What can go wrong: a service that misbehaves, a process that is killed, and a disk that is full."""

import asyncio
import os
import resource
import signal
from collections import Counter
from contextlib import contextmanager, suppress

import psycopg
from aiohttp import web
from redis.asyncio import Redis
from redis.exceptions import RedisError

from memory.graph.server import EmbeddedServer

SLOW_SECONDS = 4
NONSENSE = ("<html>Bad gateway</html>", '{"ok": tr', "[]", "null", '{"what": 1}')


class Weather:
    """Makes a share of the calls to the loopback services go wrong."""

    def __init__(self, chance):
        self.share, self.counts, self._chance = 0, Counter(), chance

    def over(self, name, service):
        server = service._runner.server
        serve = server.request_handler

        async def handle(request):
            if request.path == "/socket" or self._chance.random() >= self.share:
                return await serve(request)
            fault = self._chance.choice(("429", "5xx", "5xx after the effect", "slow", "nonsense"))
            self.counts[f"{name} {fault}"] += 1
            if fault == "429":
                return web.json_response(
                    {"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": "1"}
                )
            if fault == "nonsense":
                return web.Response(text=self._chance.choice(NONSENSE), content_type="application/json")
            if fault == "slow":
                await asyncio.sleep(SLOW_SECONDS)
                return await serve(request)
            if fault != "5xx":
                await serve(request)
            return web.Response(status=self._chance.choice((500, 502, 503)))

        server.request_handler = handle


async def kill_app(cluster, replica):
    await replica.kill()
    await replica.start()


async def kill_graph(cluster, replica):
    if cluster.graph:
        await cluster.graph.kill()
        await asyncio.sleep(1)
        await cluster.graph.start()
    else:
        os.kill(await _embedded_graph(replica, save=True), signal.SIGKILL)


async def drop_socket(cluster, replica):
    await cluster.slack.drop_socket()


async def fail_posts(cluster, replica):
    for after_effect in (True, False) * 2:
        cluster.slack.fail("chat.postMessage", after_effect=after_effect)


async def fill_disk(cluster, replica):
    if url := cluster.settings.get("DAYBOOK_DATABASE_URL"):
        await asyncio.to_thread(_refuse_writes, url, True)
        await asyncio.sleep(2)
        await asyncio.to_thread(_refuse_writes, url, False)
    else:
        with _no_room(replica.process.pid, await _embedded_graph(replica)):
            await asyncio.sleep(2)


async def _embedded_graph(replica, save=False):
    """The id of the replica's child. With `save` it is left with a snapshot that lacks its last second."""
    while True:
        with suppress(RedisError, OSError):
            async with Redis.from_url(EmbeddedServer(replica.folder / "home" / "graph").url) as client:
                if save:
                    await client.execute_command("BGSAVE", "SCHEDULE")
                    await asyncio.sleep(1)
                return (await client.info("server"))["process_id"]
        await asyncio.sleep(0.2)


@contextmanager
def _no_room(*processes):
    """With a file size limit of zero, the kernel fails each of their writes to a file."""
    limits = {pid: resource.prlimit(pid, resource.RLIMIT_FSIZE) for pid in processes}
    for pid, (_, hard) in limits.items():
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, hard))
    try:
        yield
    finally:
        for pid, limit in limits.items():
            with suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, limit)


def _refuse_writes(url, full):
    """Each write to the journal or the queue raises the error that PostgreSQL gives for a full disk."""
    body = "RAISE disk_full;" if full else "RETURN NULL;"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(
            f"CREATE OR REPLACE FUNCTION public.disk() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {body} END'"
        )
        tables = admin.execute("SELECT schemaname, tablename FROM pg_tables WHERE schemaname LIKE 'daybook%'")
        for schema, table in tables.fetchall() if full else ():
            admin.execute(
                f"CREATE OR REPLACE TRIGGER disk BEFORE INSERT OR UPDATE OR DELETE ON {schema}.{table} "
                "EXECUTE FUNCTION public.disk()"
            )


HARMS = (kill_app, kill_graph, drop_socket, fail_posts, fill_disk)
