"""No command replaces a file that is not its own earlier output."""

import os
from pathlib import Path

import pytest

from bot.cli.commands.backups import backup
from bot.cli.commands.viz import viz
from bot.core.data_folder import data_folder
from bot.core.errors import BadInputError
from bot.core.settings import Settings

pytestmark = pytest.mark.embedded


async def draw(settings, file):
    await viz(settings, file, "local")


@pytest.mark.parametrize("command", [draw, backup])
async def test_only_earlier_output_is_replaced(offline, command):
    await offline.say("U1", "I'll book the kiln")
    settings, notes = Settings(daybook_home=offline.home, daybook_embedder="off"), Path("out.partial")
    notes.write_text("<!doctype html><title>Mine</title>")
    Path("link").symlink_to(offline.home / "journal.db")
    for file in (notes, Path("link"), *(offline.home / name for name in ("journal.db", "journal.db-wal", "graph/x"))):
        with pytest.raises(BadInputError, match="left alone"):
            await command(settings, file)
    for _ in range(2):
        await command(settings, Path("out"))
    assert "Mine" in notes.read_text() and sorted(map(str, Path().glob("out*"))) == ["out", "out.partial"]
    assert (await offline.promise())["text"] == "book the kiln"


def test_a_read_only_home_gets_one_clear_line(tmp_path, monkeypatch):
    (tmp_path / "journal.db").touch()
    monkeypatch.setattr(os, "access", lambda path, _: path.name != "journal.db")  # modes do not bind the superuser
    with pytest.raises(BadInputError, match=r"journal\.db is read-only"):
        data_folder(Settings(daybook_home=tmp_path))
