"""Every tool, for the assistant, MCP, HTTP and the terminal. To add one, decorate it in any module of `tools/`."""

import importlib
import inspect
import pkgutil
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, get_type_hints

from pydantic import BaseModel

import bot.assistant.tools
from bot.core.places import Destination
from bot.intake.intake import Intake
from bot.people.reminders import Reminder
from bot.reply import Reply, Row, row
from bot.reply.prompt_evidence import PromptEvidence
from bot.services import Services
from bot.skills.registry import skills
from bot.skills.request import Request, open_request
from memory.domain.episodes import Person, digest
from memory.recall.evidence import Evidence
from memory.recall.search import Recall


class ToolError(Exception):
    """Nothing was done. Its text tells the model why."""


class NeedsConfirmError(Exception):
    def __init__(self, asked: BaseModel, preview: Sequence[Row], button: str, target: str) -> None:
        self.asked, self.preview, self.button, self.target = asked, preview, button, target


@dataclass(frozen=True)
class Outcome:
    data: Mapping[str, object] = field(default_factory=dict)
    evidence: Sequence[Evidence] | None = None
    total: int | None = None
    """Where `evidence` is one page of a longer list."""
    recall: Recall | None = None
    listing: Reply | None = None
    """Code's own rendering of the evidence, which the model may have printed."""
    printed: Reply | None = None
    """Code's report of an act, which always is."""
    lasting: bool = False
    """After a Confirm, `printed` is for all who saw the preview, and for the model. It repeats no source's words."""
    erases_request: bool = False
    notes: Sequence[str] = ()
    """What could not be read, for a program, which gets no reply for it to stand under."""

    @property
    def rows(self) -> list[Row]:
        return [*(self.listing or self.printed or Reply()).rows, *(row("note", note) for note in self.notes)]


@dataclass(frozen=True)
class Call:
    """Who calls a tool, and what they have been shown. Code binds it, and no argument can change it."""

    request: Request
    shown: PromptEvidence = field(default_factory=lambda: PromptEvidence(0))
    reminders: Mapping[str, Reminder] = field(default_factory=dict)
    asked_in: tuple[str, ...] = ()
    """The stored message that asks. What is kept for it is erased with it."""
    agreed: str = ""
    """A digest of the preview whose Confirm was pressed."""

    def item(self, label: str) -> Evidence:
        if label not in self.shown.items:
            raise ToolError("No evidence has that id.")
        return self.shown.items[label]

    async def person(self, user: str) -> Person:
        """Someone whom this audience may know of."""
        if user in ("me", self.request.asker.id):
            return self.request.asker
        for colleague in await self.request.services.access.people(self.request.to):
            if user == colleague.person.id:
                return colleague.person
        raise ToolError("Nobody here has that id.")

    def confirm(self, asked: BaseModel, *preview: Row, button: str = "confirm", target: str = "") -> None:
        """Returns only once the asker has confirmed this very preview. The tool then runs anew, with `asked`.

        It replaces an earlier draft for the same `target`, which is by default the channel that `asked` names.
        """
        if self.agreed != digest_of(preview):
            raise NeedsConfirmError(asked, preview, button, target or getattr(asked, "channel", ""))

    async def skill(self, name: str, argument: str = "") -> Reply:
        return await skills()[name].run(replace(self.request, argument=argument, brief=True))


def digest_of(preview: Sequence[Row]) -> str:
    return digest(*(f"{span.text} {span.url}" for line in preview for span in line.spans))


type Function = Callable[[Call, Any], Awaitable[Outcome]]
type Effect = Literal["reads", "acts", "reviews"]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    takes: type[BaseModel]
    run: Function
    effect: Effect
    for_assistant: bool
    publish: Callable[[Outcome], BaseModel] | None
    """What other programs get of its outcome. Without it, only the assistant has the tool."""

    @property
    def returns(self) -> type[BaseModel]:
        result: type[BaseModel] = get_type_hints(self.publish)["return"]
        return result


_tools: dict[str, Tool] = {}


def tool[F: Function](
    effect: Effect, publish: Callable[[Outcome], BaseModel] | None = None, *, for_assistant: bool = True
) -> Callable[[F], F]:
    """The function's name, its docstring and the type of its second argument describe it to whoever calls."""

    def register(run: F) -> F:
        _, takes, _ = get_type_hints(run).values()
        description = " ".join((inspect.getdoc(run) or "").split())
        _tools[run.__name__] = Tool(run.__name__, description, takes, run, effect, for_assistant, publish)
        return run

    return register


async def outcome_of(services: Services, user: str, tool: Tool, arguments: BaseModel) -> Outcome:
    """What the caller may see is decided anew each time, as for a DM."""
    asking = Intake(services).private(uuid.uuid4().hex, (await services.directory.profile(user)).person)
    request = await open_request(services, asking, "", Destination(user=user))
    return replace(await tool.run(Call(request), arguments), notes=tuple(request.notes))


@cache
def tools() -> dict[str, Tool]:
    for module in pkgutil.iter_modules(bot.assistant.tools.__path__, "bot.assistant.tools."):
        importlib.import_module(module.name)
    return dict(sorted(_tools.items()))
