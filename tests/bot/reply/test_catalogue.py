"""The two catalogues are complete."""

import re
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from string import Formatter

import pytest

import bot
from bot.reply.catalogue import Localizer, catalogue
from bot.skills import registry
from memory.domain.claims import Act, Kind
from memory.domain.commitments import Status
from memory.domain.episodes import Person


def test_both_languages_have_the_same_texts_with_the_same_blanks():
    def blanks(language):
        return {
            key: {part[1] for part in Formatter().parse(text)} - {None} for key, text in catalogue(language).items()
        }

    assert blanks("en") == blanks("ko")


def test_every_text_that_the_code_names_exists():
    source = "".join(path.read_text() for path in Path(bot.__file__).parent.rglob("*.py"))
    named = {
        *re.findall(r'i18n\(\s*"([\w.]+)"', source),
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
    assert "today" in registry.skills()
    with pytest.raises(ValueError, match="two skills are named today"):
        registry.skill("today")(None)


def test_every_name_that_the_first_release_put_in_a_button_or_the_journal_still_has_its_skill():
    released = """
        accept add added answer bind blocked catch_up clean_up compact confirm context convention country
        destination destined dismiss dismiss_words dismissed done drop due edit edit_report edited export_mine
        forget forget_words helpful home isolate language lateness link linked listen markdown masked merge merged
        more morning morning_hour move moved off_record on_record opt_in opt_out out pause pick post post_report
        reject remember report_edited retention retry_failed review review_all search searched share show_help
        standup today token translate unbind unblocked undo unhelpful unlink use waiting waiting_on_me welcome why
        worklog
    """
    assert set(released.split()) <= registry.skills().keys()


def test_a_noun_agrees_with_its_count():
    i18n = Localizer("en", Person("U1", "Dana"), datetime(2026, 3, 2, tzinfo=UTC))
    assert i18n("operations.queue", messages=1, replies=2) == "Queue: 1 message to learn from, 2 replies to send"
