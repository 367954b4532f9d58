"""PostgreSQL and a FalkorDB server for tests. `.ci/servers` starts the shared ones."""

import asyncio
import os
import socket
import uuid
from contextlib import contextmanager
from importlib.metadata import distribution

import psycopg
import pytest
import sqlalchemy as sa

DATABASE_URL, GRAPH_URL = os.environ.get("TEST_DATABASE_URL"), os.environ.get("TEST_GRAPH_URL")
needs_postgresql = pytest.mark.skipif(not DATABASE_URL, reason="run it under .ci/servers")
BOTH = ["sqlite", pytest.param("postgresql", marks=needs_postgresql)]


@contextmanager
def new_database():
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(DATABASE_URL, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield str(sa.make_url(DATABASE_URL).set(database=name).render_as_string(hide_password=False))
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class GraphServer:
    """One of a test's own, which it may kill. It saves often, so that it comes back with a part of its past."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    async def start(self):
        binaries = distribution("falkordblite").locate_file("redislite/bin")
        self.process = await asyncio.create_subprocess_exec(
            *(binaries / "redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--dir", self.folder),
            *("--save", "7 1", "--loadmodule", binaries / "falkordb.so"),
            stdout=asyncio.subprocess.DEVNULL,
        )

    async def kill(self):
        self.process.kill()
        await self.process.wait()
