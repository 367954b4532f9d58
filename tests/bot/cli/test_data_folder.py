"""`--home`: every command takes it, and none fills or makes a folder by mistake."""

import json
from pathlib import Path

import pytest
import typer.main

from bot.cli import app
from tests.support.process import daybook


async def notes_in(home):
    Path("plan.md").write_text("# 2026-03-02\n- [ ] Dana: write the runbook by Thursday\n")
    assert (await daybook("ingest", "plan.md", "--yes", "--home", home)).status == 0


async def test_the_demo_refuses_a_folder_that_holds_data_and_leaves_it_as_it_was():
    await notes_in("mine")
    before = Path("mine/journal.db").read_bytes()
    ended = await daybook("demo", "--home", "mine")
    assert (ended.status, ended.out) == (2, "") and "mine already holds" in ended.err
    assert Path("mine/journal.db").read_bytes() == before


async def test_a_replay_goes_on_in_a_folder_whose_people_its_script_does_not_have():
    for user in ("U1", "U2"):
        steps = [{"users": [{"id": user, "name": user}]}, {"user": user, "say": "I'll ship the export by Friday"}]
        Path("script.jsonl").write_text("\n".join(map(json.dumps, steps)))
        ended = await daybook("replay", "script.jsonl", "--home", "played")
        assert ended.status == 0, ended.err
    for user in ("U1", "U2"):
        assert "facts: 1" in (await daybook("summary", "--home", "played", "--user", user)).out


def test_every_command_that_uses_the_data_folder_takes_home():
    commands = dict(typer.main.get_group(app).commands)
    commands |= commands.pop("import").commands
    assert {name for name, one in commands.items() if "home" not in [p.name for p in one.params]} == {"init", "eval"}


async def test_a_backup_is_of_the_folder_that_home_names_and_a_restore_goes_to_a_new_one():
    await notes_in("mine")
    assert (await daybook("backup", "mine.zip", "--home", "mine")).status == 0
    assert (await daybook("restore", "mine.zip", "--home", "new")).status == 0
    assert "runbook" in (await daybook("export", "--home", "new")).out
    assert not Path("home").exists()


@pytest.mark.parametrize(
    "command", ["summary", "ask runbook", "viz --out a.html", "backup a.zip", "export", "status", "doctor", "reindex"]
)
async def test_a_mistyped_home_is_refused_and_nothing_is_made(command):
    before = set(Path().iterdir())
    ended = await daybook(*command.split(), "--home", "typo")
    assert (ended.status, ended.out) == (2, "") and "no Daybook data in typo" in ended.err
    assert set(Path().iterdir()) == before
