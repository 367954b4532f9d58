"""A played script, for a person to read or as JSON lines."""

import html
import json
import re
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from bot.sandbox.replay import steps
from bot.sandbox.replay.play import Played
from bot.sandbox.slack import Shown

_ON_EVERY_REPLY = ("helpful", "unhelpful", "forget")
_LINK = re.compile(r"<(https?://[^|>]+)\|([^>]*)>")


def print_json(played: Played) -> None:
    outcome = played.outcome
    replies = [
        {key: getattr(reply, key) for key in ("to", "channel", "user", "text", "buttons")} for reply in outcome.replies
    ]
    asked = {key: rows for key, rows in (("facts", outcome.facts), ("hits", outcome.hits)) if rows is not None}
    print(json.dumps({"step": played.number, "replies": replies, **asked}, ensure_ascii=False), flush=True)


class Transcript:
    def __init__(self) -> None:
        self._console = Console(highlight=False, soft_wrap=not sys.stdout.isatty())
        self._names: dict[str, str] = {}
        self._zones: dict[str, str] = {}

    def show(self, played: Played) -> None:
        step, outcome = played.step, played.outcome
        if step.note:
            self._console.print(Text(f"\n── {step.note}", "bold cyan"))
        if line := self._line(step, played.at):
            self._console.print(Text.assemble("\n", *line))
        for reply in outcome.replies:
            text = Text(end="").append(f"Daybook{self._whither(step, reply)}: ", "bold green")
            for number, part in enumerate(_LINK.split(reply.text)):
                if number % 3 == 1:
                    url = html.unescape(part)
                else:
                    text.append(html.unescape(part), f"blue link {url}" if number % 3 else None)
            text.append(
                "".join(f" ‹{name}›" for name in dict.fromkeys(reply.buttons) if name not in _ON_EVERY_REPLY), "dim"
            )
            self._indented(text)
        for row in outcome.facts or outcome.hits or ():
            self._indented(Text(json.dumps({key: value for key, value in row.items() if value}, ensure_ascii=False)))

    def _indented(self, text: Text) -> None:
        if self._console.is_terminal:
            self._console.print(Padding(text, (0, 0, 0, 2)))
        else:
            print("\n".join(f"  {line}" for line in text.plain.splitlines()))

    def _whither(self, step: steps.Step, reply: Shown) -> str:
        """Nothing, if the reply is where the step took place."""
        if reply.to == "ephemeral":
            return " (only you)"
        place = reply.user or reply.channel
        if isinstance(step, steps.Placed) and place == (step.channel or step.user):
            return ""
        return f" to {self._names.get(place, place)}"

    def _line(self, step: steps.Step, at: datetime) -> list[tuple[str, str]]:
        match step:
            case steps.Users():
                self._names |= {user.id: user.name for user in step.users if user.name}
                self._zones |= {user.id: user.tz for user in step.users if user.tz}
            case steps.Channels():
                self._names |= {channel.id: f"#{channel.name}" for channel in step.channels if channel.name}
            case steps.Say():
                shared = f" [forwards {step.forward}]" if step.forward else ""
                shared += f" [{step.file.name}]" if step.file else ""
                return [*self._who(step, at), (step.say.replace("\n", " "), ""), (shared, "italic")]
            case steps.App():
                return [(f"{self._names.get(step.channel, step.channel)} · {step.app} (app): {step.say}", "dim")]
            case steps.React():
                how = f"takes :{step.react}: off" if step.remove else f"puts :{step.react}: on"
                return [(f"{self._names.get(step.user, step.user)} {how} {step.to}", "dim")]
            case steps.Click():
                return [*self._who(step, at), (f"presses ‹{step.click}›", "italic")]
            case steps.Facts() | steps.Recall():
                return [
                    *self._who(step, at),
                    (f"recall {step.recall}" if isinstance(step, steps.Recall) else "facts", "italic"),
                ]
            case steps.Edit():
                return [(f"{step.edit} is edited: {step.say}", "dim")]
            case steps.Delete():
                return [(f"{step.delete} is deleted", "dim")]
            case steps.GitHub(github=item):
                review = f"{item.review.state} by {item.review.by}" if item.review else None
                what = ", ".join(filter(None, (item.title, review, item.state)))
                return [(f"GitHub: {item.repo}#{item.number} {what}", "dim")]
            case steps.Job():
                return [(f"{_clock(at, next(iter(self._zones.values()), 'UTC'))} · timer: {step.job}", "dim")]
        return []

    def _who(self, step: steps.Placed, at: datetime) -> list[tuple[str, str]]:
        place = self._names.get(step.channel, step.channel) if step.channel else "DM"
        return [
            (f"{_clock(at, self._zones.get(step.user, 'UTC'))} · {place} · ", "dim"),
            (f"{self._names.get(step.user, step.user)}: ", "bold"),
        ]


def _clock(moment: datetime, zone: str) -> str:
    now = moment.astimezone(ZoneInfo(zone))
    return f"{now:%a %b} {now.day} {now:%H:%M}"
