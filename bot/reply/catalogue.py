"""What people read, in their language. The texts themselves are in texts/, one folder a language."""

import re
import tomllib
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Literal

from bot.reply import Button
from memory.domain.claims import Claim, Dated
from memory.domain.episodes import Person
from memory.domain.words import HANGUL

Language = Literal["en", "ko"]
NAMES: dict[Language, str] = {"en": "English", "ko": "Korean"}


@cache
def catalogue(language: Language) -> dict[str, str]:
    return {
        f"{section}.{key}": text
        for file in (Path(__file__).parent / "texts" / language).glob("*.toml")
        for section, texts in tomllib.loads(file.read_text("utf-8")).items()
        for key, text in texts.items()
    }


class _Blanks(Formatter):
    """`{count:reply|replies}` gives the form that agrees with the count."""

    def format_field(self, value: object, format_spec: str) -> str:
        one, bar, many = format_spec.partition("|")
        return (one if value == 1 else many) if bar else format(value, format_spec)


def language_of(text: str, locale: str, chosen: Language | None = None) -> Language:
    """A person's own choice, else the language of their words, else their locale. A command is no sentence."""
    if chosen:
        return chosen
    if HANGUL.search(text):
        return "ko"
    english = not text.startswith("/") and sum(word.isalpha() for word in re.split(r"[\s?!,]+", text)) >= 3
    return "ko" if locale.lower().startswith("ko") and not english else "en"


@dataclass(frozen=True)
class Localizer:
    """The catalogue for one reader at one moment."""

    language: Language
    reader: Person
    now: datetime

    def __call__(self, key: str, /, **values: object) -> str:
        return _Blanks().vformat(catalogue(self.language)[key], (), values)

    @property
    def today(self) -> date:
        return self.reader.local(self.now).date()

    def button(self, name: str, value: str) -> Button:
        return Button(name, self(f"button.{name}"), value)

    def act(self, claim: Claim) -> str:
        return self("act.settled" if claim.cause else f"act.{claim.act}")

    def day(self, day: date | datetime) -> str:
        day = self.reader.local(day).date() if isinstance(day, datetime) else day
        return self(
            "date.day" if day.year == self.today.year else "date.day_and_year",
            weekday=self("date.weekdays").split()[day.weekday()],
            month=self("date.months").split()[day.month - 1],
            day=day.day,
            year=day.year,
        )

    def moment(self, moment: datetime) -> str:
        return f"{self.day(moment)} {self.reader.local(moment):%H:%M}"

    def period(self, first: date, last: date) -> str:
        return self.day(first) if first == last else f"{self.day(first)} – {self.day(last)}"

    def dated(self, when: Dated, owner: Person) -> str:
        """The day as it was understood, with its zone where that is not the reader's."""
        if when.day is None:
            return self("date.words", words=when.words) if when.words else self("date.none")
        text = self.period(when.earliest or when.day, when.day) + (f" {when.at:%H:%M}" if when.at else "")
        if owner.local(self.now).utcoffset() == self.reader.local(self.now).utcoffset():
            return text
        return self("date.zoned", date=text, name=owner.name, zone=owner.zone)
