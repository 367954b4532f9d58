"""What memory needs from outside: a clock, a model and an embedder."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from pydantic import BaseModel

from prompts import Prompt

Clock = Callable[[], datetime]


class ModelDownError(Exception):
    """The model could not be reached, or would not serve. The same call may work later."""


class ModelOutputError(Exception):
    """The model answered with nothing usable: a refusal, cut-off JSON or a wrong shape."""


@dataclass(frozen=True)
class Tool:
    """A read-only lookup. The docstring of `arguments` describes it to the model."""

    name: str
    arguments: type[BaseModel]
    run: Callable[[Any], Awaitable[str]]


class Model(Protocol):
    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool] = ()) -> T: ...


class Embedder(Protocol):
    name: str

    async def embed(self, texts: Sequence[str]) -> list[list[float]]: ...
