"""Task-list lines, such as `- [ ] Dana: write the runbook by Thursday`. They are a format, and need no model."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from datetime import date, datetime

from markdown_it import MarkdownIt

from bot.transfer.notes.note import Note, squeeze
from memory.domain.dates import find_dates
from memory.domain.dates.when import View
from memory.domain.words import HANGUL
from memory.learn.offline.dating import own_dates
from prompts.notes import Proposal

_MARKDOWN = MarkdownIt().disable("code")  # people indent a list as they like
_INDENT = re.compile(r"[ \t>]*")
_BULLET = re.compile(r"^([ \t>]*)(?:[-*+•·ㆍ][^\S\n]*(?=\[[^\]\n]?\]|[☐☑☒])|(?=\[[ xX]?\] |[☐☑☒]))", re.MULTILINE)
_BOX = re.compile(r"(?:\[ ?\]|☐|(\[[xX]\]|[☑☒]))\ufe0f? ?+(?![(]http|~~)(.+)")
_NAME = r"[^\W\d_][\w.'’-]*"
_PERSON = rf"(?:[가-힣] [가-힣]{{2,3}}|{_NAME}(?: (?:[A-Z]{_NAME}|님))?)"
_OWNERS = (
    re.compile(rf"(?:^|(?<=[(,|] )|(?<=\())(?i:담당자?|owner|assignee) ?[:：] ?@?({_PERSON})(?: ?[,|]|(?=\))|$)"),
    re.compile(rf"^@?({_PERSON}(?: ?[,/&] ?@?{_PERSON}){{0,4}}) ?(?:: |：|:(?=[가-힣]))"),
    re.compile(rf"^@({_NAME}) "),
    re.compile(rf" @({_NAME})$"),
)
_LABELS = ("todo", "action", "action item", "task", "bug", "fix", "note", "follow-up", "할일", "버그", "참고")
_BEFORE = r"(?:\b(?:by|due(?: date| on| by)?|before|until|deadline)\b|기한|마감|[📅✅~]):? ?"
_AFTER = r"\.? ?(?:까지|전까지|마감|(?:중|내|안)(?:으?로|에)?\b)"


@dataclass(frozen=True)
class Item:
    owner: str
    work: str
    ticked: bool
    line: str
    """Without its box."""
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


def task_items(note: Note) -> Iterator[Item]:
    lines = _BULLET.sub(r"\1- ", "\n".join(note.text.splitlines())).split("\n")
    tokens, indents = _MARKDOWN.parse("\n".join(lines)), [len(_INDENT.findall(line)[0]) for line in lines]
    for opening, inline in zip(tokens, tokens[2:], strict=False):
        if opening.type != "list_item_open" or not inline.map:
            continue
        # To Markdown, a line that follows is part of the item even if it is not indented. To its writer, it is not.
        first, *more = indents[slice(*inline.map)]
        length = next((number for number, indent in enumerate(more, 1) if indent <= first), None)
        if not (box := _BOX.fullmatch(squeeze(" ".join(inline.content.split("\n")[:length])))):
            continue
        parts = _MARKDOWN.parseInline(box[2])[0].children or ()
        work = re.sub(r"\[\[|\]\]", "", "".join(part.content for part in parts if part.type != "html_inline")).strip()
        owner, ticked = "", bool(box[1])
        if found := next(filter(None, (form.search(work) for form in _OWNERS)), None):
            owner, work = found[1], _tidy(work.replace(found[0], "", 1))
        yield Item(
            "" if owner.casefold() in _LABELS else owner.removesuffix("님").strip(),
            work,
            ticked,
            box[2],
            box[0] if ticked else box[2],
        )


def without_box(line: str) -> str:
    return box[2] if (box := _BOX.search(line)) else ""


def _tidy(work: str) -> str:
    """After a part has been taken out of it."""
    return squeeze(re.sub(r"(?<!\w)\([\s,]*\)|[\s,]+(?=\))|(?<=\()[\s,]+", "", work)).strip(" ,-–—")


def _split_deadline(work: str, now: datetime, holidays: Container[date]) -> tuple[str, str]:
    """The work, and the words of its deadline: a date that is marked as one, or else one that the line ends with.

    In Korean it may also lead. Any other date is a part of the work, as in "prepare the Monday sync".
    """
    spelled = re.sub(r"(?<!\w)~", "by ", work)
    dates = find_dates(spelled, now, holidays=holidays)
    sure = own_dates(spelled, dates, View(now, "future", holidays))
    leading = "^{0} " if HANGUL.search(work) else "(?!)"
    marked, last = f"{_BEFORE}{{0}}(?:{_AFTER})?|{{0}}{_AFTER}", r"(?:\bon )?{0}(?=[).\s]*$)"
    for shape, possible in ((marked, dates), (last, sure), (leading, sure)):
        for words in (when.words for when in reversed(possible)):
            rest, found = re.subn(shape.format(re.escape(words)), " ", work, count=1, flags=re.IGNORECASE)
            if found:
                return _tidy(rest).strip(" .") or work, words
    return work, ""
