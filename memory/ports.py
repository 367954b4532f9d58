"""What memory needs from outside: a clock, a model and an embedder."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from pydantic import BaseModel, ValidationError

from prompts import Prompt

Clock = Callable[[], datetime]
TOOL_ROUNDS = 3
TIMEOUT_SECONDS = 180


class ModelDownError(Exception):
    """The model could not be reached, or would not serve. The same call may work later."""

    @classmethod
    def of(cls, error: Exception, status: int | None) -> "ModelDownError":
        """An API's error can quote the request, so only its kind is kept."""
        return cls(type(error).__name__ + (f" (HTTP {status})" if status else ""))


class EmbedderDownError(Exception):
    """Search goes on by keyword, and vectors are filled in later."""


class ModelOutputError(Exception):
    """The model answered with nothing usable: a refusal, cut-off JSON or a wrong shape."""


@dataclass(frozen=True)
class Tool:
    """A read-only lookup. The docstring of `arguments` describes it to the model."""

    name: str
    arguments: type[BaseModel]
    run: Callable[[Any], Awaitable[str]]


async def use_tool(tools: Sequence[Tool], name: str, arguments: str) -> str:
    try:
        tool = {tool.name: tool for tool in tools}[name]
        asked = tool.arguments.model_validate_json(arguments)
    except (KeyError, ValidationError):
        return "No such tool or arguments."
    return await tool.run(asked)


class Model(Protocol):
    model: str

    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool] = ()) -> T: ...


class Embedder(Protocol):
    name: str

    async def embed(self, texts: Sequence[str]) -> list[list[float]]: ...
