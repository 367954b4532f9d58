"""What a release stored must open, whole, in every later one. Never regenerate a folder of `releases`.

Each is the fictional team of its `daybook demo`: the data folder, a backup of it, and what that release read from both.
"""

import json
import shutil
import sqlite3
from contextlib import closing, nullcontext
from datetime import datetime
from pathlib import Path

import pytest

from bot.app import open_daybook
from bot.cli.commands.backups import restore
from bot.cli.terminal import Terminal
from bot.core.errors import ExpectedError
from bot.core.settings import Settings
from bot.reply.json_rows import fact_row
from bot.sandbox.replay.stage import open_stage
from bot.sandbox.replay.steps import Say, User, Users
from memory.recall.evidence import words_of
from memory.recall.recipes import ANSWER, Query
from tests.support.servers import BOTH, new_database

RELEASES = Path(__file__).parent / "releases"
RELEASE = RELEASES / "0.1"
WORDS = {"0.1": "쿠폰", "0.2": "픽업"}
LATER = datetime.fromisoformat("2026-04-01T09:00:00+09:00")


async def held(services):
    view = await services.memory.everywhere()
    return {
        "episodes": {episode.id: episode.text for episode in await view.episodes()},
        "claims": {claim.id: claim.excerpt for claim in await view.claims()},
        "facts": {fact.id: fact_row(fact) for fact in await view.facts(history=True)},
        "tasks": {task.ref: task.state for task in await view.tasks()},
        "logins": {user: o.github and o.github.login for user, o in (await services.people.all()).items()},
        "listening": {channel: options.listen for channel, options in (await services.channels.all()).items()},
        "rounds": {channel: o.round and str(o.round.post) for channel, o in (await services.channels.all()).items()},
        "apps": {channel: sorted(options.apps) for channel, options in (await services.channels.all()).items()},
    }


async def check(services, release):
    expected, found = json.loads((RELEASES / release / "expected.json").read_text("utf-8")), await held(services)
    for key, row in found["facts"].items():  # a later release may add fields
        found["facts"][key] = {name: row[name] for name in expected["facts"][key]}
    assert json.loads(json.dumps({key: found[key] for key in expected})) == expected
    await services.memory.index.catch_up()
    recalled = await (await services.memory.everywhere()).recall(ANSWER, Query(text=WORDS[release]))
    assert WORDS[release] in words_of(recalled.evidence[0])


@pytest.mark.parametrize("release", WORDS)
async def test_a_releases_data_folder_opens_and_serves(release):
    home = shutil.copytree(RELEASES / release / "home", Path("home"))
    async with open_stage(Settings(daybook_home=home, daybook_embedder="off"), LATER) as stage:
        await check(stage.daybook.services, release)
        await stage.play(Users(users=[User(id="U9", name="Robin")]))
        (reply,) = (await stage.play(Say(user="U9", say="I'll book the kiln"))).replies
        assert "Noted" in reply.text


@pytest.mark.parametrize("database", BOTH)
@pytest.mark.parametrize("release", WORDS)
async def test_a_releases_backup_restores(database, release):
    with new_database() if database == "postgresql" else nullcontext() as url:
        settings = Settings(daybook_home=Path("home"), daybook_database_url=url, daybook_embedder="off")
        await restore(settings, RELEASES / release / "backup.zip", False)
        async with open_daybook(settings, Terminal(), clock=lambda: LATER) as daybook:
            await check(daybook.services, release)


@pytest.mark.parametrize("history", ["journal_version", "application_version"])
async def test_a_newer_data_folder_is_refused(history):
    home = shutil.copytree(RELEASE / "home", Path("home"))
    with closing(sqlite3.connect(home / "journal.db", isolation_level=None)) as journal:
        journal.execute(f"UPDATE {history} SET version_num = '9999'")
    with pytest.raises(ExpectedError, match="newer Daybook"):
        async with open_daybook(Settings(daybook_home=home, daybook_embedder="off"), Terminal()):
            pass


async def test_what_the_first_release_held_only_to_answer_it_is_still_not_for_keeping():
    home = shutil.copytree(RELEASE / "home", Path("home"))
    with closing(sqlite3.connect(home / "journal.db", isolation_level=None)) as journal:
        (key,) = journal.execute("SELECT id FROM episodes WHERE role = 'request'").fetchone()
        journal.execute("UPDATE episodes SET body = json_set(body, '$.passing', json('true')) WHERE id = ?", (key,))
    async with open_daybook(Settings(daybook_home=home, daybook_embedder="off"), Terminal()) as daybook:
        held = await (await daybook.services.memory.everywhere()).episodes()
    assert [episode.id for episode in held if episode.transient] == [key]


async def test_the_first_releases_claims_get_the_fields_that_it_found_in_their_words():
    home = shutil.copytree(RELEASE / "home", Path("home"))
    said = {
        ("state", "on leave"): ("away",),
        ("state", "오후 반차"): ("half_day",),
        ("state", "blocked on the cert"): ("blocked",),
        ("state", "working on the holiday banner"): (),
        ("preference", "prefer short answers in Korean"): ("korean", "short"),
        ("commitment", "review #5"): ("review",),
        ("commitment", "fix #5"): ("merge_finishes",),
    }
    with closing(sqlite3.connect(home / "journal.db", isolation_level=None)) as journal:
        rows = journal.execute("SELECT id, body FROM claims ORDER BY id").fetchall()
        for (key, body), (kind, text) in zip(rows, said, strict=False):
            stored = json.loads(body) | {"kind": kind, "text": text, "excerpt": text, "subject": text}
            journal.execute("UPDATE claims SET body = ? WHERE id = ?", (json.dumps(stored), key))
        standup = "UPDATE episodes SET body = json_set(body, '$.text', 'Today: the kiln') WHERE id = ?"
        (key,) = journal.execute("SELECT id FROM episodes WHERE role = 'statement'").fetchone()
        journal.execute(standup, (key,))
    async with open_daybook(Settings(daybook_home=home, daybook_embedder="off"), Terminal()) as daybook:
        view = await daybook.services.memory.everywhere()
        assert {(c.kind, c.text): c.traits for c in await view.claims() if (c.kind, c.text) in said} == said
        assert (await view.episodes(ids=[key]))[0].standup
