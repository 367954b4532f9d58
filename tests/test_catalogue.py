"""The two catalogues are complete."""

import re
from pathlib import Path
from string import Formatter

import bot
from bot.reply.catalogue import catalogue
from memory.domain.claims import Act, Kind
from memory.domain.commitments import Status


def test_both_languages_have_the_same_texts_with_the_same_blanks():
    def blanks(language):
        return {
            key: {part[1] for part in Formatter().parse(text)} - {None} for key, text in catalogue(language).items()
        }

    assert blanks("en") == blanks("ko")


def test_every_text_that_the_code_names_exists():
    source = "".join(path.read_text() for path in Path(bot.__file__).parent.rglob("*.py"))
    named = {
        *re.findall(r'voice\(\s*"([\w.]+)"', source),
        *(f"note.{key}" for key in re.findall(r'\.note\(\s*"(\w+)"', source)),
        *(f"button.{key}" for key in re.findall(r'\.button\(\s*"(\w+)"', source)),
        *(f"{type(member).__name__.lower()}.{member}" for member in (*Act, *Kind, *Status)),
    }
    assert named - catalogue("en").keys() == set()
