"""Task-list lines, such as `- [ ] Dana: write the runbook by Thursday`. They are a format, and need no model."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from datetime import date, datetime

from markdown_it import MarkdownIt

from bot.transfer.notes.note import Note, squeeze
from memory.domain.dates import find_dates
from memory.domain.words import HANGUL
from prompts.notes import Proposal

_MARKDOWN = MarkdownIt().disable("code")  # people indent a list as they like
_BULLET = re.compile(r"^([ \t>]*)[-*+•][^\S\n]*(?=\[[^\]\n]?\])", re.MULTILINE)
_BOX = re.compile(r"\[([ xX]?)\] ?+(?![(]http|~~)(.+)")
_NAME = r"[^\W\d_][\w.'’-]*"
_OWNER = re.compile(rf"^@?({_NAME}(?: (?:[A-Z]{_NAME}|님))?) ?(?:: |：|:(?=[가-힣]))|^@({_NAME}) | @({_NAME})$")
_LABELS = ("todo", "action", "action item", "task", "bug", "fix", "note", "follow-up", "할일", "버그", "참고")
_BEFORE = r"(?:\b(?:by|due(?: date| on| by)?|before|until|deadline)\b|기한|마감|[📅✅~]):? ?"
_AFTER = r" ?(?:까지|전까지|마감)"


@dataclass(frozen=True)
class Item:
    owner: str
    work: str
    ticked: bool
    excerpt: str
    """Only a ticked one's holds its box. So a tick leaves the promise in the note, and unticking ends the report."""

    def proposal(self, now: datetime, holidays: Container[date]) -> Proposal:
        text, when = _split_deadline(self.work, now, holidays)
        return Proposal(
            kind="commitment",
            subject=text,
            text=text,
            excerpt=self.excerpt,
            confidence="high",
            owner=self.owner,
            when=when,
        )

    @property
    def line(self) -> str:
        """Without its box."""
        return self.excerpt.partition("]")[2].strip() if self.ticked else self.excerpt


def task_items(note: Note) -> Iterator[Item]:
    tokens = _MARKDOWN.parse(_BULLET.sub(r"\1- ", note.text))
    for opening, inline in zip(tokens, tokens[2:], strict=False):
        if opening.type != "list_item_open" or not (box := _BOX.fullmatch(squeeze(inline.content))):
            continue
        parts = _MARKDOWN.parseInline(box[2])[0].children or ()
        work = re.sub(r"\[\[|\]\]", "", "".join(part.content for part in parts if part.type != "html_inline")).strip()
        owner, ticked = "", bool(box[1].strip())
        if found := _OWNER.search(work):
            owner, work = found[1] or found[2] or found[3], work.replace(found[0], "", 1).strip()
        yield Item(
            "" if owner.casefold() in _LABELS else owner.removesuffix("님").strip(),
            work,
            ticked,
            box[0] if ticked else box[2],
        )


def _split_deadline(work: str, now: datetime, holidays: Container[date]) -> tuple[str, str]:
    """The work, and the words of its deadline: a date that is marked as one, or else one that the line ends with.

    In Korean it may also lead. Any other date is a part of the work, as in "prepare the Monday sync".
    """
    dates = [when.words for when in reversed(find_dates(re.sub(r"(?<!\w)~", "by ", work), now, holidays=holidays))]
    leading = "^{0} " if HANGUL.search(work) else "(?!)"
    for shape in (f"{_BEFORE}{{0}}(?:{_AFTER})?|{{0}}{_AFTER}", r"(?:\bon )?{0}(?=[).\s]*$)", leading):
        for words in dates:
            rest, found = re.subn(shape.format(re.escape(words)), " ", work, count=1, flags=re.IGNORECASE)
            if found:
                return squeeze(re.sub(r"\(\s+\)", "", rest)).strip(" ,.-–—") or work, words
    return work, ""
