"""Reading a script. A bad one is refused before anything runs, with its line number and the cause."""

import json
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from bot.core.errors import BadInputError
from bot.core.textfile import read_text
from bot.sandbox.github import files_of
from bot.sandbox.replay import steps
from bot.sandbox.replay.steps import KINDS, Step
from bot.slack.manifest import COMMANDS

MOST_BYTES = 100_000_000


def read_script(path: Path) -> list[Step]:
    script, cast = [], ScriptNames()
    for number, line in enumerate(read_text(path, MOST_BYTES).split("\n"), 1):
        if line.strip():
            try:
                script.append(parse_step(json.loads(line)))
                cast.check(script[-1])
            except (ValueError, RecursionError) as error:
                raise BadInputError(f"{path}, line {number}: {cause(error)}") from None
    if not script:
        raise BadInputError(f"{path}: the script has no steps")
    return script


def parse_step(data: object) -> Step:
    if not isinstance(data, dict):
        raise ValueError("a step is a JSON object")
    kind = next((kind for key, kind in KINDS.items() if key in data), None)
    if kind is None and not data.keys() <= Step.model_fields.keys():
        raise ValueError(f"a step needs one of: {', '.join(KINDS)}")
    return (kind or Step).model_validate(data)


def cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        message = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"]
        return f"{'.'.join(map(str, fault['loc']))}: {message}"
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg}, column {error.colno})"
    return str(error)


class ScriptNames:
    """The people, channels and messages that the script has brought in so far."""

    def __init__(self) -> None:
        self.users: set[str] = set()
        self.channels: dict[str, dict[str, object]] = {}
        self.messages: dict[str, str] = {}
        self.deleted: set[str] = set()
        self.types: dict[tuple[str, int], str] = {}
        self.latest: datetime | None = None

    def check(self, step: Step) -> None:
        if step.at:
            _require(
                self.latest is None or step.at >= self.latest,
                "at: the clock never runs back; use `sent` for a late message",
            )
            self.latest = step.at
        if isinstance(step, steps.Placed | steps.React):
            self._known("user", step.user, self.users)
        if isinstance(step, steps.Placed | steps.App):
            self._known("channel", step.channel, self.channels)
            self._known("thread", step.thread, self.messages)
        named = step.model_dump(include={"edit", "delete", "forward", "to"}).values()
        _require(self.deleted.isdisjoint(named), "that message was deleted by an earlier step")
        match step:
            case steps.Users():
                self.users |= {user.id for user in step.users}
            case steps.Channels():
                for channel in step.channels:
                    for member in channel.members or ():
                        self._known("member", member, self.users)
                    self._known("inviter", channel.inviter, self.users)
                    self.channels.setdefault(channel.id, {}).update(channel.given())
            case steps.Say():
                self._check_say(step)
            case steps.App():
                self._check_message(step, step.channel)
            case steps.React():
                self._known("to", step.to, self.messages)
            case steps.Edit():
                self._known("edit", step.edit, self.messages)
            case steps.Delete():
                self._known("delete", step.delete, self.messages)
                self.deleted.add(step.delete)
            case steps.GitHub(github=item):
                if item.renamed_from:
                    self._rename(item.renamed_from, item.repo)
                kind = self.types.setdefault((item.repo, item.number), item.type or "pr")
                _require((kind, item.state) != ("issue", "merged"), "github.state: an issue cannot be merged")
                if item.diff:
                    files_of(item.diff)

    def _rename(self, old: str, new: str) -> None:
        names = {name for name, _ in self.types}
        self._known("github.renamed_from", old, names)
        _require(new not in names, f"github.repo: {new} exists already")
        self.types = {(new if name == old else name, number): kind for (name, number), kind in self.types.items()}

    def _check_say(self, step: steps.Say) -> None:
        place, channel = step.channel or step.user, self.channels.get(step.channel or "", {})
        members = channel.get("members")
        outside = isinstance(members, list) and step.user not in members and channel.get("kind", "public") != "public"
        _require(not outside, f"{step.user} is not a member of {step.channel}")
        _require(bool(step.say or step.forward or step.file), "say: it is empty, with no forward or file")
        self._known("forward", step.forward, self.messages)
        self._check_message(step, place)
        if step.is_command:
            _require(not (step.forward or step.file), "say: a command takes no forward or file")
            command = step.say.split()[0]
            _require(command.lower() in COMMANDS, f"say: {command} is not one of {', '.join(sorted(COMMANDS))}")

    def _check_message(self, step: steps.Say | steps.App, place: str) -> None:
        _require(
            step.thread is None or self.messages[step.thread] == place,
            f"thread: {step.thread} is in another conversation",
        )
        if step.id and not (isinstance(step, steps.Say) and step.is_command):
            _require(step.id not in self.messages, f"id: {step.id} is used twice")
            self.messages[step.id] = place

    def _known(
        self, key: str, name: str | None, among: set[str] | dict[str, str] | dict[str, dict[str, object]]
    ) -> None:
        _require(name is None or name in among, f"{key}: no earlier step brings in {name}")


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise ValueError(message)
