"""The manual matches the product."""

import re
from pathlib import Path

from bot.cli.reference import page
from bot.sandbox.replay.script import read_script

ROOT = Path(__file__).parent.parent


def test_the_reference_is_up_to_date():
    assert (ROOT / "docs" / "reference.md").read_text().strip() == page(), "run `make format`"


def test_every_link_between_pages_leads_to_a_file():
    for source in (*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")):
        targets = re.findall(r"\]\((?!https?:)([^)#]+)", source.read_text())
        assert [target for target in targets if not (source.parent / target).exists()] == [], source.name


def test_the_sample_script_is_a_good_one():
    Path("sample.jsonl").write_text(
        re.search(r"```jsonl\n(.*?)```", (ROOT / "docs" / "replay.md").read_text(), re.DOTALL)[1]
    )
    assert len(read_script(Path("sample.jsonl"))) == 5
