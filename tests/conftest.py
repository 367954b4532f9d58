import asyncio
import gc
import logging
import os
import shutil
from contextlib import AsyncExitStack
from functools import cache

import httpcore2
import pytest
import sqlalchemy as sa

from bot.core import logs
from bot.core.data_folder import open_database
from bot.core.settings import Settings
from bot.sandbox.replay.stage import open_stage
from memory.sql import engine
from tests.support.faulty import FaultyGitHub, FaultySlack
from tests.support.scripted_claude import KEY, ScriptedClaude
from tests.support.team import CHANNELS, MONDAY, PEOPLE, Team, start


def pytest_addoption(parser):
    parser.addoption("--servers", action="store_true", help="run the app on the PostgreSQL and FalkorDB of .ci/servers")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all that was imported
    gc.set_threshold(100_000, 20, 100)


@pytest.fixture(scope="session", autouse=True)
def _no_needless_waits():
    """No test cuts the power. Each app would read the system's certificates anew, and compile the same SQL."""
    dialects, shared = {}, {"compiled_cache": {}}

    def open_engine(home, url, schema):
        own = engine.open_engine(home, url, schema)
        if url:
            return own
        dialect = dialects.setdefault(own.name, own.dialect)  # it is part of a statement's key
        return sa.Engine(own.pool, dialect, own.url, hide_parameters=own.hide_parameters, execution_options=shared)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "SQLITE_SESSION", [*engine.SQLITE_SESSION, "PRAGMA synchronous=OFF"])
        patch.setattr(httpcore2, "default_ssl_context", cache(httpcore2.default_ssl_context))
        patch.setattr("memory.sql.database.open_engine", open_engine)
        yield


@pytest.fixture(scope="session")
def empty_home(tmp_path_factory):
    """To copy it takes far less time than to run the migrations."""

    async def migrate(home):
        async with open_database(Settings.model_construct(daybook_home=home)):
            return home

    return asyncio.run(migrate(tmp_path_factory.mktemp("empty")))


@pytest.fixture(autouse=True)
def _no_real_services(monkeypatch, tmp_path):
    """No key, `.env` or proxy of the developer's can reach a test."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "SLACK_", "GITHUB_", "OPENAI_", "VOYAGE_", "DAYBOOK_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    logs.configure(logging.INFO)


@pytest.fixture
async def claude():
    async with ScriptedClaude() as scripted:
        yield scripted


@pytest.fixture
async def open_team(tmp_path, claude, request, empty_home):
    servers = {}
    if request.config.getoption("servers"):
        if request.node.get_closest_marker("embedded"):
            pytest.skip("it needs its data in the folder")
        servers = {
            "daybook_database_url": os.environ["TEST_DATABASE_URL"],
            "daybook_graph_url": os.environ["TEST_GRAPH_URL"],
        }
    async with AsyncExitStack() as stack:

        async def open_(*, model=True, **values):
            usual = {"daybook_home": tmp_path / "home", "daybook_embedder": "off", "anthropic_base_url": claude.url}
            settings = Settings(**usual | servers | ({"anthropic_api_key": KEY} if model else {}) | values)
            if not (servers or settings.daybook_home.exists()):
                shutil.copytree(empty_home, settings.daybook_home)
            stage = await stack.enter_async_context(open_stage(settings, start(), FaultySlack, FaultyGitHub))
            team = Team(stage, claude, settings.daybook_home)
            await team.play(users=PEOPLE, at=MONDAY)
            await team.play(channels=CHANNELS)
            return team

        open_.close = stack.aclose
        yield open_


@pytest.fixture
async def team(open_team):
    """The app with the scripted Claude, as teams run it."""
    return await open_team()


@pytest.fixture
async def offline(open_team):
    """The app with no model."""
    return await open_team(model=False)
