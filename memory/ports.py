"""What memory needs from outside: a clock, a model and an embedder."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from pydantic import BaseModel, ValidationError

from memory.domain.refusals import Reason
from prompts import Prompt

Clock = Callable[[], datetime]
TOOL_ROUNDS = 3
TIMEOUT_SECONDS = 180


class ModelDownError(Exception):
    """The model could not be reached, or would not serve. The same call may work later."""

    status: int | None = None
    reason: Reason | None = None
    """Set where a smaller request may be served."""
    transient = False
    """Worth another try at once."""
    retry_after = 0.5

    @classmethod
    def of(cls, error: Exception) -> "ModelDownError":
        """From either SDK's error. That can quote the request, so only its kind is kept."""
        response = getattr(error, "response", None)
        status, headers = (None, {}) if response is None else (response.status_code, response.headers)
        down = cls(type(error).__name__ + (f" (HTTP {status})" if status else ""))
        down.status, down.transient = status, status is None or status in (408, 409, 429) or status >= 500
        timed_out = type(error).__name__ == "APITimeoutError"
        down.reason = Reason.TIMED_OUT if timed_out else Reason.REJECTED if status in (400, 413) else None
        down.transient &= not timed_out and "spend_limit_reached" not in str(getattr(error, "body", ""))
        with suppress(KeyError, ValueError):
            milliseconds = headers.get("retry-after-ms")
            down.retry_after = float(milliseconds) / 1000 if milliseconds else int(headers["retry-after"])
        return down


class BudgetSpentError(ModelDownError):
    pass


class EmbedderDownError(Exception):
    """Search goes on by keyword, and vectors are filled in later."""


class ModelOutputError(Exception):
    """The model answered with nothing usable: a refusal, cut-off JSON or a wrong shape."""

    reason = Reason.UNUSABLE

    @classmethod
    def of(cls, stop: str | None) -> "ModelOutputError":
        """From either API's stop reason."""
        error = cls(f"the model stopped with {stop}")
        if stop in ("max_tokens", "model_context_window_exceeded", "length"):
            error.reason = Reason.CUT_OFF
        elif stop in ("refusal", "content_filter"):
            error.reason = Reason.REFUSED
        return error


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


@dataclass
class Usage:
    """Added to as calls return, so that one that ends in an error is still counted."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def add(self, inputs: Iterable[object], output: object) -> None:
        self.calls += 1
        self.input_tokens += sum(count for count in inputs if isinstance(count, int))
        self.output_tokens += output if isinstance(output, int) else 0


class Model(Protocol):
    model: str

    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool] = ()) -> T: ...


class Embedder(Protocol):
    name: str

    async def embed(self, texts: Sequence[str]) -> list[list[float]]: ...
