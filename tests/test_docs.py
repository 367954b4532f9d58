"""The manual matches the product. The walk-through of docs/notes.md runs in `bot/transfer/test_notes.py`."""

import json
import re
import shlex
from pathlib import Path

import pytest
import typer.main
from typer.core import TyperGroup

from bot.api.operations import OPERATIONS
from bot.cli import app
from bot.cli.reference import page
from bot.core.settings import Settings
from bot.phrases.reminders import read_reminder
from bot.reply.catalogue import catalogue
from bot.sandbox.replay.script import read_script
from bot.skills.router import route
from tests.support.team import start

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = {path: path.read_text() for path in (*ROOT.glob("*.md"), *DOCS.rglob("*.md"))}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def examples(pattern):
    """Each match in the manual's code: a span, or a line of a block that shows what to type."""
    found = []
    for path, text in PAGES.items():
        if path.name not in ("CHANGELOG.md", "CONTRIBUTING.md"):  # names of the past, and a command to be added
            blocks = "".join(block for kind, block in FENCED.findall(text) if kind in ("", "sh", "console"))
            spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", FENCED.sub("", text))]
            found += [match for code in (*spans, *blocks.splitlines()) for match in re.findall(pattern, code)]
    assert found
    return sorted(set(found))


def anchors(text):
    titles = re.findall(r"^#+ (.*)", FENCED.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_reference_is_up_to_date():
    assert PAGES[DOCS / "reference.md"].strip() == page(), "run `make format`"


def test_the_reference_marks_an_argument_that_may_be_left_out():
    assert "`daybook context [TOPIC]`" in page() and "`daybook query TEXT`" in page()


def test_every_link_leads_to_a_file_and_to_a_heading_in_it():
    for source, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (source.parent / file).resolve() if file else source
            assert target.exists(), (source, file)
            assert not anchor or anchor in anchors(target.read_text()), (source, file, anchor)


def test_every_path_into_the_source_exists():
    paths = examples(r"^(?:benchmarks|bot|docs|integrations|memory|prompts|tests)/[\w./]*$")
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_every_command_line_parses():
    for line in examples(r"(?:^|^\$ |\$\(|=\S+ |bin/)daybook ([^#>&)]+)"):
        command, words = typer.main.get_command(app), shlex.split(line.replace("[", "").replace("]", ""))
        while isinstance(command, TyperGroup) and words and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        # The parser alone: it runs no option's callback, and lets prose name a command without its arguments.
        _, left_over, _ = command.make_parser(command.context_class(command)).parse_args(words)
        assert left_over == [], line


def test_every_slash_command_reaches_a_skill():
    for line in examples(r"^/(?:daybook |worklog|today).*"):
        found = route(line.replace("[", "").replace("]", ""), start())
        assert found.exact and found.skill != "show_help", line
        assert found.skill != "remind" or read_reminder(found.argument, start()), line


@pytest.mark.parametrize(("guide", "language"), [("guide.md", "en"), ("guide.ko.md", "ko")])
def test_what_a_guide_puts_in_bold_is_a_button_or_a_tab_in_its_language(guide, language):
    labels = {text.rstrip("…") for text in catalogue(language).values()}
    named = set(re.findall(r"\*\*(.+?)\*\*", PAGES[DOCS / guide]))
    assert named and named - labels == set()


def test_every_setting_that_is_named_exists():
    named = examples(r"\b(?:ANTHROPIC|DAYBOOK|GITHUB|OPENAI|SLACK|VOYAGE)_[A-Z_]+")
    assert [name for name in named if name.lower() not in Settings.model_fields] == []


def test_the_api_page_has_every_tool_and_its_calls_are_good_ones():
    text = PAGES[DOCS / "api.md"]
    listed = dict(re.findall(r"^\| `(\w+)` \|(.*?)\|", text, re.MULTILINE))
    assert listed.keys() == OPERATIONS.keys()
    for name, tool in OPERATIONS.items():
        required = {key for key, field in tool.takes.model_fields.items() if field.is_required()}
        assert set(re.findall(r"\*\*`(\w+)`", listed[name])) >= required
        assert all(f"`{key}`" in listed[name] for key in tool.takes.model_fields.keys() - {"true_at", "known_at"})
    calls = re.findall(r"curl \S+/v1/(\w+).*?--json '(.*?)'", text, re.DOTALL)
    assert calls and all(OPERATIONS[name].takes.model_validate(json.loads(body)) for name, body in calls)


def test_the_sample_script_is_a_good_one():
    Path("sample.jsonl").write_text(dict(FENCED.findall(PAGES[DOCS / "replay.md"]))["jsonl"])
    assert len(read_script(Path("sample.jsonl"))) == 5
