"""Every skill, by the name that a route, a button or a form gives. To add one, decorate it in any module here."""

import importlib
import pkgutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache

import bot.skills
from bot.reply import Reply
from bot.skills.request import Request

type Run = Callable[[Request], Awaitable[Reply]]


@dataclass(frozen=True)
class Skill:
    name: str
    """Stored in the journal and in posted buttons, so it never changes. As "undo reminder", it is for the presses of
    `undo` whose value begins with `reminder:`."""
    run: Run
    command: str
    """A pattern for its names after `/daybook`, or after a mention."""
    arguments: str
    """A pattern for the arguments with which a bare mention means it too."""
    rated: bool
    """Its reply gets a thumbs up and down."""
    costly: bool
    """It counts towards a person's limit for the minute. Statements, settings and erasure never do."""
    up_to_date: bool
    """What was overheard is read before it runs."""
    opens_form: bool
    keeps_its_run: bool
    """It records its reply itself."""


_skills: dict[str, Skill] = {}


def skill(
    *names: str,
    command: str = "",
    arguments: str = "",
    rated: bool = False,
    costly: bool = False,
    up_to_date: bool = False,
    opens_form: bool = False,
    keeps_its_run: bool = False,
) -> Callable[[Run], Run]:
    """A rated skill is costly and up to date too."""

    def register(run: Run) -> Run:
        if taken := _skills.keys() & names:
            raise ValueError(f"two skills are named {min(taken)}")
        found = Skill(
            names[0], run, command, arguments, rated, costly or rated, up_to_date or rated, opens_form, keeps_its_run
        )
        _skills.update(dict.fromkeys(names, found))
        return run

    return register


def skills() -> dict[str, Skill]:
    _discover()
    return _skills


@cache
def _discover() -> None:
    for module in pkgutil.walk_packages(bot.skills.__path__, "bot.skills."):
        importlib.import_module(module.name)
