"""The two catalogues are complete."""

import re
import tomllib
from pathlib import Path
from string import Formatter

import bot
from bot.reply.catalogue import catalogue
from bot.skills import registry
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


def test_no_two_texts_or_skills_share_a_name():
    for language in ("en", "ko"):
        files = (Path(bot.__file__).parent / "reply" / "texts" / language).glob("*.toml")
        assert sum(len(texts) for file in files for texts in tomllib.loads(file.read_text()).values()) == len(
            catalogue(language)
        )
    assert len({skill.__name__ for skill in registry._ALL}) == len(registry._ALL)
