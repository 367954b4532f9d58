"""A reply, free of any markup: skills build it, and Slack or the terminal renders it."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Span:
    text: str
    url: str = ""
    bold: bool = False


@dataclass(frozen=True)
class Button:
    name: str
    label: str
    value: str


Style = Literal["text", "heading", "bullet", "quote", "code", "note", "source"]


@dataclass(frozen=True)
class Row:
    style: Style
    spans: tuple[Span, ...]
    buttons: tuple[Button, ...] = ()

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    initial: str = ""
    optional: bool = False
    choices: tuple[tuple[str, str], ...] = ()
    """Values with their labels. Without them, the field takes text."""
    multiline: bool = False


@dataclass(frozen=True)
class Form:
    """A question for one person. Their answers come back to the skill `name`, with `value`."""

    name: str
    title: str
    submit: str
    value: str
    fields: tuple[Field, ...]


@dataclass(frozen=True)
class Attachment:
    """A file for the asker alone, wherever the rest of the reply goes."""

    name: str
    text: str


@dataclass(frozen=True)
class Step:
    """A piece of work on the way to a reply."""

    id: str
    title: str
    status: Literal["in_progress", "complete", "error"]


@dataclass(frozen=True)
class Reply:
    rows: tuple[Row, ...] = ()
    shown: tuple[str, ...] = ()
    """The ids of the evidence that it shows, for the record of the run."""
    form: Form | None = None
    attachment: Attachment | None = None
    home: str | None = None
    """Where in the App Home the person is after this."""
    window: str | None = None
    """The id of the window that was opened for its form."""
    erases_request: bool = False
    """It answers a wish to forget, which may itself hold the words."""

    def with_buttons(self, *buttons: Button) -> "Reply":
        """For the reply as a whole, so never beside the buttons of one of its items."""
        *rows, last = self.rows
        if last.spans:
            return self.plus(Row("note", (), buttons))
        return replace(self, rows=(*rows, replace(last, buttons=last.buttons + buttons)))

    def plus(self, *rows: Row) -> "Reply":
        return replace(self, rows=(*self.rows, *rows))


def row(style: Style, *parts: Span | str, buttons: tuple[Button, ...] = ()) -> Row:
    spans = (part if isinstance(part, Span) else Span(part) for part in parts)
    return Row(style, tuple(span for span in spans if span.text), buttons)


def say(text: str, *buttons: Button) -> Reply:
    return Reply((row("text", text, buttons=buttons),))
