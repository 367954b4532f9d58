"""A model's prose as rows. Code turns its marks into links and prints the sources, and never cuts a sentence."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from bot.core.places import channel_of
from bot.reply import Row, Span, row
from bot.reply.catalogue import Localizer
from bot.reply.markdown import from_markdown
from bot.reply.plain import author, in_short, note_names
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import shorten
from memory.recall.evidence import Evidence, MessageEvidence, identity, sources_of

ADDRESS = re.compile(r"https?://[!#-&*-;=?-\[\]_a-~]*[\w/=]", re.ASCII)
# A bare number in brackets would pass for one of code's own links, so it counts as a mark that is unknown.
_MARK = re.compile(r" ?\[([EL]\d{1,4}(?:[,;] ?[EL]\d{1,4})*)\]| ?(?<![\w\]])\[(\d{1,3})\](?!\()")
_HELD = re.compile("\ue000(\\w+)\ue001")
"""A mark on its way through the Markdown parser."""
_MAY_COME_ALIVE = re.compile(r"@|://|\w\.[a-z]{2}", re.IGNORECASE)


def marks_in(text: str) -> list[str]:
    return list(dict.fromkeys(label for found in _MARK.finditer(text) for label in _labels(found)))


def without_marks(text: str) -> str:
    return _MARK.sub(lambda found: found[0] if found[2] else "", text).strip()


def is_inert(line: Row) -> bool:
    """Whether it can go out as Markdown, in which Slack may link an address or a name by itself."""
    return not any(_MAY_COME_ALIVE.search(span.text) for span in line.spans if not span.url)


@dataclass
class ProseRenderer:
    i18n: Localizer
    evidence: Mapping[str, Evidence]
    addresses: set[str]
    """The only ones that become links."""
    cited: dict[str, Evidence] = field(default_factory=dict)

    def rows(self, text: str) -> list[Row]:
        def held(found: re.Match[str]) -> str:
            return "".join(f"\ue000{label}\ue001" for label in _labels(found))

        *body, last = _MARK.sub(held, re.sub("[\ue000\ue001]", "", text)).strip().split("\n")
        draft = bool(body) and bool(_HELD.search(last)) and not _HELD.sub("", last).strip()
        lines = from_markdown("\n".join(body if draft else [*body, last]))
        rows = [row(line.style, *(part for span in line.spans for part in self._spans(span))) for line in lines]
        # A draft's marks stand alone on its last line. They name its sources, and are no part of it.
        unsourced = {span for span in self._spans(Span(last)) if span == self._unsourced} if draft else ()
        return [line for line in (*rows, row("note", *unsourced)) if line.text.strip()]

    def sources(self, channels: Mapping[str, str]) -> list[Row]:
        """`channels` has their names by id."""
        numbered = enumerate(self.cited.values(), 1)
        return [row("source", f"{number} ", *_source(item, self.i18n, channels)) for number, item in numbered]

    @property
    def _unsourced(self) -> Span:
        return Span(f" ({self.i18n('source.none')})")

    def _spans(self, span: Span) -> Iterator[Span]:
        for at, part in enumerate(_HELD.split(span.text)):
            if at % 2:
                yield from self._mark(part)
            elif span.url in self.addresses:
                yield replace(span, text=part)
            else:
                for piece in re.split(f"({ADDRESS.pattern})", part, flags=re.ASCII):
                    yield Span(piece, piece if piece in self.addresses else "", span.bold)

    def _mark(self, label: str) -> Iterator[Span]:
        if item := self.evidence.get(label):
            self.cited.setdefault(identity(item), item)
            yield from (Span(" "), Span(f"[{list(self.cited).index(identity(item)) + 1}]", address_of(item)))
        elif not label.startswith("L"):  # a list, which is printed underneath
            yield self._unsourced


def _labels(found: re.Match[str]) -> list[str]:
    return re.findall(r"\w+", found[1] or found[2])


def address_of(item: Evidence) -> str:
    """Of the latest word on it. What is over is cited for what it said, and not for what ended it."""
    if isinstance(item, Fact) and item.valid_to and not item.commitment and item.stated.source.startswith("http"):
        return item.stated.source
    return next((url for url in reversed(sources_of(item)) if url.startswith("http")), "")


def _source(item: Evidence, i18n: Localizer, channels: Mapping[str, str]) -> Iterator[Span | str]:
    if isinstance(item, Task):
        yield from (Span(item.ref, item.url), f" · {shorten(item.title, 120)} · {i18n(f'task.{item.state}')}")
        return
    url = address_of(item)
    said = (
        item.episode.as_written()
        if isinstance(item, MessageEvidence)
        else next((claim for claim in reversed(item.claims) if claim.source == url), item.first)
    )
    channel = channels.get(channel_of(said.place) or "")
    name = author(item.episode, i18n) if isinstance(item, MessageEvidence) else said.speaker.name
    yield i18n("source.in_channel" if channel else "source.by", name=name, channel=channel)
    yield Span(i18n.day(said.said_at), url)
    yield from (f" · {name}" for name in note_names([said.source]))
    if not isinstance(item, Fact):
        yield f" · “{shorten(item.text, 120)}”"
        return
    named = item.first.unowned or item.owner == said.speaker or item.owner.name in item.text
    yield f" · {shorten(item.text, 120)}" + ("" if named else f" — {item.owner.name}")
    yield f" · {stands}" if (stands := in_short(item, i18n)) else ""
    if item.first.source != url and item.first.source.startswith("http"):
        yield from (" · ", Span(i18n("source.first"), item.first.source))
