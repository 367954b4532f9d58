"""A message taken apart by its format: the sender's own sentences, and the items under a stand-up's headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from memory.domain.episodes import Episode
from memory.domain.words import sentence_spans
from memory.learn.offline.forms import OPENERS
from memory.learn.offline.headings import BULLET, COLON, Heading, bullet_of, find_headings
from memory.learn.offline.marks import BOX, TAGS, split_marks
from memory.learn.offline.relayed import LONGEST_LABEL, is_own_label, own_words

_LINE = re.compile(r"[^\n]+")
_WORDS = re.compile(r"[\w\0#@\[(]")
_ITEM_END = re.compile(r"(?P<stop>\s[/|]\s|; |(?<=[^\W\d]{2}[.!?])\s)|[•◦]|, |$")
_DASH = re.compile(r"\s(?:[-–—→]|[-=]>)\s")
_LABEL_WORDS = 5


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    titled: bool
    """It is under a title that the rules do not know, which may be that of a plan."""


@dataclass(frozen=True)
class Item:
    text: str
    marks: str
    """The boxes, emoji and tags before it, or before its line."""
    end: int
    bulleted: bool
    sure: bool
    """Its place shows that no other heading has come between it and its own."""


@dataclass(frozen=True)
class Part:
    heading: Heading
    items: list[Item]
    closed: bool
    """Today's plan follows, and so is not among these items."""


@dataclass(frozen=True)
class Layout:
    sentences: list[Sentence] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)


def layout_of(episode: Episode) -> Layout:
    text, layout = own_words(episode), Layout()
    headings = find_headings(text)
    layout.sentences.extend(_sentences(text, 0, headings[0].start if headings else len(text), episode))
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        end, closed = following.start if following else len(text), bool(following and following.section == "today")
        items, rest = _items(text, heading, end, episode.text, closed=closed)
        layout.parts.append(Part(heading, items, closed))
        layout.sentences.extend(_sentences(text, rest, end, episode))
    return layout


def _sentences(text: str, start: int, end: int, episode: Episode) -> Iterator[Sentence]:
    """A label that may be a name casts doubt on its paragraph, or on all that follows if it stands alone."""
    titled, doubted, previous = start > 0, start, ""
    for left, right in sentence_spans(text, start, end):
        sentence = text[left:right]
        bullet = BULLET.match(sentence)
        tags = TAGS.match(sentence, len(sentence) - len(sentence[bullet.end() if bullet else 0 :].lstrip(" \1")))
        opening = tags.end() if tags else 0
        colon = COLON.search(sentence, opening, LONGEST_LABEL)
        titled |= bool(tags or (previous and bullet and not BULLET.match(previous)))
        if colon and not OPENERS.fullmatch(f"{sentence[: colon.end()]} "):
            label, rest = sentence[opening : colon.start()], sentence[colon.end() :].strip(" \1")
            titled = True
            quotes = re.match(r"\s*(?:\0|https?://\S+$)", rest or text[right : right + 9])
            if is_own_label(label, episode):
                doubted = doubted if rest else left
            elif not (quotes or rest):
                doubted = end
            elif not quotes and len(label.split()) <= _LABEL_WORDS and left >= doubted:
                gap = text.find("\n\n", right, end)
                doubted = right if bullet else gap if gap >= 0 else end
        if left >= doubted and re.search(r"\w", sentence):
            yield Sentence(left, right, titled)
        previous = sentence


def _items(text: str, heading: Heading, end: int, written: str, *, closed: bool) -> tuple[list[Item], int]:
    """The items under a heading, and where they end: at whatever has the form of another heading."""
    lines = [line for line in _LINE.finditer(text, heading.end, end) if re.search(r"\w", line[0])]
    items: list[Item] = []
    below = [line for line in lines if text[line.start() - 1] == "\n"]
    listed, edge = bullet_of(below[0][0]) if below else "", heading.end
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        inline = line.start() == heading.end
        bullet = "" if inline else bullet_of(line[0])
        outer = not inline and bullet in ("", heading.bullet)
        nests = bool(not inline and following and bullet_of(following[0]) not in (bullet, listed, "", heading.bullet))
        titles = outer and (nests or bullet != listed or bool(following and not bullet and bullet_of(following[0])))
        divided = items and re.search(r"[^\s\0•◦]", text[edge : line.start()])  # by a rule, or an emoji alone
        if titles or divided or (outer and not bullet and items and text.count("\n", edge, line.start()) > 1):
            return items, line.start()
        marked = BULLET.match(text, line.start(), line.end())
        left, edge = marked.end() if marked else line.start(), line.end()
        placed = inline or (bullet == listed and not nests and (not outer or not items or closed))
        # Outside a list, a tag may be another heading.
        marks, _ = split_marks(written[left:edge].lstrip())
        if marks and (BOX.match(marks) or not (outer or inline) or not TAGS.search(f"{marks}_")):
            left = written.index(marks, left) + len(marks)
        else:
            marks = ""
        for stop in _ITEM_END.finditer(text, left, edge):
            if stop[0] == ", " and text.count("(", left, stop.start()) > text.count(")", left, stop.start()):
                continue
            first, colon = _WORDS.search(text, left, stop.start()), COLON.search(text, left, stop.start())
            if (
                colon
                and colon[0] in "]】"
                and not (outer or inline)
                and not text[left:edge].lstrip().startswith(("[", "【"))
            ):
                colon = COLON.search(text, colon.end(), stop.start())  # it closed a note
            labels = colon and not text[colon.end() : stop.start()].strip(" \1")
            short = colon and " " not in text[left : colon.start()].strip()  # "Today: API: add retries"
            tags = inline and not items and (short or heading.section == "blockers")
            if colon and (not nests if labels else (outer or inline) and not tags):
                return items, left
            if first and not labels and re.search(r"\w", words := text[first.start() : stop.start()]):
                sure = placed and not (colon or _DASH.search(words))
                item = written[first.start() : stop.start()].strip(" /\t\r")
                lead = f"{marks} {written[left : first.start()]}"
                items.append(Item(item, lead, stop.start(), not (outer or inline), sure))
            left, placed = stop.end(), placed and (closed or not stop["stop"])
    return items, end
