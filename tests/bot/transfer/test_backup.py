"""Backup and restore, across both databases."""

import asyncio
import json
import sqlite3
import stat
from contextlib import ExitStack, closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from bot.app import open_daybook
from bot.cli.commands.backups import backup, restore
from bot.cli.terminal import Terminal
from bot.core.errors import ExpectedError
from bot.core.settings import Settings
from bot.core.store.tracked import TrackedItem
from bot.reply.json_rows import fact_row
from memory.journal.tables import verdicts
from memory.recall.evidence import words_of
from memory.recall.recipes import ANSWER, Query
from tests.support.servers import BOTH, new_database
from tests.support.team import start

pytestmark = pytest.mark.embedded
FILE = Path("saved.zip")


def at(home, url=None):
    return Settings(daybook_home=Path(home), daybook_database_url=url, daybook_embedder="off")


@pytest.fixture(params=BOTH)
def elsewhere(request):
    with ExitStack() as stack:
        yield at("other", stack.enter_context(new_database()) if request.param == "postgresql" else None)


async def memory_of(settings):
    async with open_daybook(settings, Terminal(), clock=lambda: start().replace(year=2027)) as daybook:
        services = daybook.services
        view = await services.memory.everywhere()
        await services.memory.index.catch_up()
        return {
            "episodes": await view.episodes(),
            "facts": [fact_row(fact) for fact in await view.facts(history=True)],
            "tasks": await view.tasks(),
            "verdicts": await services.memory.journal.database.values(
                verdicts.select().with_only_columns(verdicts.c.claim)
            ),
            "github": await TrackedItem.all(services.people.database),
            "channels": await services.channels.all(),
            "found": sorted(map(words_of, (await view.recall(ANSWER, Query(text="kiln 안내"))).evidence)),
        }


async def test_a_backup_moves_everything_to_either_database_and_back(team, elsewhere):
    await team.mention("U1", "I'll book the kiln by Friday")
    await team.mention("U2", "금요일까지 안내 페이지를 공개하겠습니다 \U0001f680\0")
    await team.mention("U3", "I'll sweep the shed")
    await team.click("U3", "undo")
    await team.github(7, title="Add a limiter", author="sam")
    await backup(at(team.home), FILE)
    assert stat.S_IMODE(FILE.stat().st_mode) == 0o600
    original = await memory_of(at(team.home))
    assert all(original.values())

    await restore(elsewhere, FILE, False)
    assert await memory_of(elsewhere) == original
    await backup(elsewhere, FILE)
    await restore(at("back"), FILE, False)
    assert await memory_of(at("back")) == original
    with pytest.raises(ExpectedError, match=r"holds data.*--overwrite"):
        await restore(elsewhere, FILE, False)
    await restore(elsewhere, FILE, True)
    async with open_daybook(elsewhere, Terminal()) as daybook:
        await daybook.services.memory.journal.log_verdict("next", "idea", "U1", "rejected", start())
    assert (await memory_of(elsewhere))["verdicts"] == [*original["verdicts"], "next"]


async def test_a_backup_taken_while_people_talk_is_of_one_moment(team):
    async def talk():
        for number in range(25):
            await team.slack.say("U1", f"I'll book kiln{number} by Friday", channel="C2")

    await team.say("U1", "I'll sweep the shed", "C2")
    talking, files = asyncio.create_task(talk()), []
    while not talking.done():
        files.append(Path(f"{len(files)}.zip"))
        await backup(at(team.home), files[-1])
    for file in files:
        with closing(sqlite3.connect(ZipFile(file).extract("journal.db", file.stem))) as saved:
            claims, read, latest, head = saved.execute(
                """SELECT (SELECT count(*) FROM claims), (SELECT count(*) FROM episodes WHERE learning <> 'pending'),
                (SELECT max(change) FROM episodes), (SELECT change FROM head)"""
            ).fetchone()
        assert (claims, latest) == (read, head)


async def test_a_restore_brings_back_nothing_that_was_forgotten_edited_or_switched_off(open_team):
    team = await open_team()
    await team.say("U1", "The locker word is quince", "C2", id="deleted")
    await team.say("U1", "The shed word is medlar", "C2", id="edited")
    await team.say("U3", "I'll order damsons by Friday. The kiln is warm today.")
    await backup(at(team.home), FILE)
    await team.play(delete="deleted")
    await team.play(edit="edited", say="The shed word is pear")
    await team.say("U3", "forget damsons")
    await team.click("U3", "forget")
    await team.say("U2", "/daybook optout")
    await team.say("U1", "This came after the backup", "C2")
    with pytest.raises(ExpectedError, match="Stop it first"):
        await restore(at(team.home), FILE, True)
    await open_team.close()

    await restore(at(team.home), FILE, True)
    assert [team.holds(word) for word in ("quince", "medlar", "damsons", "after the backup")] == [[]] * 4
    team = await open_team()
    assert team.holds("pear") and team.holds("The kiln is warm")
    assert (await team.services.people.get("U2")).opted_out


def rewritten(manifest=None, sql=None):
    with ZipFile(FILE) as archive:
        archive.extractall("parts")
    with closing(sqlite3.connect("parts/journal.db", isolation_level=None)) as journal:
        journal.executescript(sql or "")
    with ZipFile("changed.zip", "w") as archive:
        archive.writestr("daybook.json", json.dumps(manifest or {"format": 1}))
        archive.write("parts/journal.db", "journal.db")
    return Path("changed.zip").read_bytes()


async def test_a_damaged_or_newer_file_changes_nothing(open_team):
    team = await open_team()
    await team.mention("U1", "I'll book the kiln")
    await backup(at(team.home), FILE)
    await team.mention("U1", "I'll sweep the shed")
    await open_team.close()
    before, whole = await memory_of(at(team.home)), FILE.read_bytes()
    middle = len(whole) // 2
    for content, cause in (
        (b"", "damaged"),
        (b"notes", "not a Daybook backup"),
        (whole[:middle], "damaged"),
        (whole[:middle] + bytes(64) + whole[middle + 64 :], "damaged"),
        (rewritten(sql="DROP TABLE claims"), "damaged"),
        (rewritten(sql="DROP TABLE journal_version"), "damaged"),
        (rewritten({"format": 2}), "newer Daybook"),
        (rewritten(sql="UPDATE journal_version SET version_num = '9999'"), "newer Daybook"),
    ):
        Path("bad.zip").write_bytes(content)
        with pytest.raises(ExpectedError, match=cause):
            await restore(at(team.home), Path("bad.zip"), True)
    with pytest.raises(ExpectedError, match="No such file"):
        await restore(at(team.home), Path("missing.zip"), True)
    assert await memory_of(at(team.home)) == before


async def test_a_damaged_journal_is_set_aside_only_when_asked(open_team):
    team = await open_team()
    await team.mention("U1", "I'll book the kiln")
    await backup(at(team.home), FILE)
    await open_team.close()
    before = await memory_of(at(team.home))
    (team.home / "journal.db").write_bytes(b"not a database" * 1000)
    with pytest.raises(ExpectedError, match=r"damaged.*--overwrite"):
        await restore(at(team.home), FILE, False)
    await restore(at(team.home), FILE, True)
    assert await memory_of(at(team.home)) == before
    assert len(list(team.home.glob("damaged-*/journal.db"))) == 1


async def test_a_backup_replaces_no_other_file_and_is_not_made_of_nothing(team):
    await team.mention("U1", "I'll book the kiln")
    Path("notes.md").write_text("mine")
    for home, file, cause in (
        (team.home, "notes.md", "left alone"),
        (team.home, team.home / "journal.db", "left alone"),
        (team.home, "no/such.zip", "folder that exists"),
        ("mistyped", FILE, "is empty"),
    ):
        with pytest.raises(ExpectedError, match=cause):
            await backup(at(home), Path(file))
    assert Path("notes.md").read_text() == "mine" and not FILE.exists()
