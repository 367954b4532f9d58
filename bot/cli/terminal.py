"""Replies in a terminal. Buttons are numbered, and typing the number presses one."""

import asyncio
import io
import re
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from rich.console import Console
from rich.text import Text

from bot.core.places import Destination
from bot.reply import Button, Form, Reply, Row, Step, row
from bot.reply.outbox import Board, Page
from memory.domain.episodes import Episode

_PREFIXES = {"bullet": "• ", "quote": "> "}
_STYLES = {"heading": "bold", "note": "dim", "source": "dim"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """People's text must not steer the terminal."""
    return _CONTROL.sub("", text)


class Terminal:
    def __init__(self) -> None:
        self.console = Console(highlight=False, soft_wrap=True)
        self.buttons: list[Button] = []
        self.form: Form | None = None

    async def working(self, to: Destination, busy: bool) -> None:
        if busy and self.console.is_terminal:
            self.console.print("…", style="dim", end="\r")

    async def open_window(self, to: Destination, text: str) -> str | None:
        return None

    async def begin_session(self, to: Destination) -> bool:
        return False

    async def stream(self, to: Destination, rows: Sequence[Row], step: Step | None) -> str | None:
        return None

    async def mark_kept(self, episode: Episode) -> None:
        pass

    async def post(self, key: str, to: Destination, reply: Reply, *, again: bool) -> None:
        self.buttons, self.form = [], reply.form
        for line in reply.rows:
            self.print(line)
        if reply.attachment:
            self.print(row("code", reply.attachment.text))

    async def show(self, key: str, to: Destination, board: Board, pages: Sequence[Page]) -> list[Page]:
        return []

    def print(self, line: Row) -> None:
        text = Text(_PREFIXES.get(line.style, ""), _STYLES.get(line.style, ""))
        for span in line.spans:
            text.append(
                printable(span.text),
                f"blue link {span.url}" if span.url else "bold" if span.bold else None,
            )
            if span.url and not self.console.is_terminal:
                text.append(f" <{span.url}>")
        for button in line.buttons:
            self.buttons.append(button)
            text.append(f" [{len(self.buttons)} {button.label}]", "dim")
        self.console.print(text)


async def aside[T](work: Callable[[], T]) -> T:
    """A wait, or long work that stores nothing. Its thread is a daemon, so a signal need not wait for it."""
    done: Future[T] = Future()

    def run() -> None:
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)

    done.set_running_or_notify_cancel()
    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(done)


async def read_line(prompt: str) -> str | None:
    """None at the end of input."""
    try:
        return await aside(lambda: input(prompt) if sys.stdin.isatty() else _piped_line())
    except (EOFError, UnicodeDecodeError):
        return None


def _piped_line() -> str | None:
    """Unbuffered, since Python aborts at exit if a daemon thread holds a buffer's lock."""
    line = io.FileIO(sys.stdin.fileno(), closefd=False).readline()
    return line.decode("utf-8-sig", errors="replace").rstrip("\r\n") if line else None
