"""The fictional team's people, and their everyday talk."""

import random
import tomllib
from pathlib import Path
from typing import Any

from memory.domain.episodes import Person

WORDING: dict[str, Any] = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))
ZONE = "Asia/Seoul"
LANGUAGES = ("en", "ko")
SPEAKS = {Person(f"U{n}", name, ZONE): language for n, (name, language) in enumerate(WORDING["people"], 1)}
PEOPLE = list(SPEAKS)
BRIEF_SHARE = 0.1

_SLOTS = WORDING["slots"] | {
    "area": WORDING["areas"],
    "artefact": WORDING["artefacts"],
    "subject": [decision["subject"] for decision in WORDING["decisions"]],
}


def side(person: Person) -> int:
    """Which half of an [English, Korean] pair this person uses."""
    return LANGUAGES.index(SPEAKS[person])


def chatter(rng: random.Random, *, brief: bool = True) -> tuple[Person, str]:
    speaker, other = rng.sample(PEOPLE, 2)

    def pick(pairs: list[list[str]]) -> str:
        return rng.choice(pairs)[side(speaker)]

    talk = WORDING["talk"]
    if brief and rng.random() < BRIEF_SHARE:
        return speaker, pick(talk["brief"])
    line = pick(talk["lines"])
    template = pick(talk["openers"]) + line + (pick(talk["closers"]) if line.endswith("?") else "")
    text = template.format(name=other.name, n=rng.randint(5, 40), **{slot: pick(_SLOTS[slot]) for slot in _SLOTS})
    return speaker, text[0].upper() + text[1:]
