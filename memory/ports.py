"""What memory needs from outside: a clock, a model and an embedder."""

import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from pydantic import BaseModel

from memory.domain.refusals import Reason
from prompts import Prompt, as_json

Clock = Callable[[], datetime]
TIMEOUT_SECONDS = 180
FRAMING_TOKENS = 1000
"""An allowance for what a provider adds to a prompt that has tools or a schema."""
# As the HTTP library names them.
_UNSENT = {"ConnectError", "ConnectTimeout", "PoolTimeout", "ProxyError", "UnsupportedProtocol", "LocalProtocolError"}
_STATUS_IN_A_STREAM = {"invalid_request_error": 400, "billing_error": 402, "rate_limit_error": 429}


class ModelDownError(Exception):
    """The model could not be reached, or would not serve. The same call may work later."""

    status: int | None = None
    reason: Reason | None = None
    """Set where a smaller request may be served."""
    transient = False
    """Worth another try at once."""
    retry_after = 0.5
    unbilled = False
    """The call was turned away, or never arrived."""
    explanation = ""
    """The provider's own words. They can quote the request, so they are shown only if that held nobody's words."""

    @classmethod
    def of(cls, error: Exception) -> "ModelDownError":
        """From either SDK's error. Its message holds only the kind, the status and the provider's code."""
        response, said = getattr(error, "response", None), getattr(error, "body", None)
        status, headers = (None, {}) if response is None else (response.status_code, response.headers)
        said = said.get("error", said) if isinstance(said, dict) else said
        said = said if isinstance(said, dict) else {"message": said}
        names = getattr(error, "error_code", None), said.get("code"), said.get("type")
        code = next((name for name in names if isinstance(name, str) and re.fullmatch("[a-z_]{1,64}", name)), "")
        unsent = any(type(cause).__name__ in _UNSENT for cause in _causes(error))
        unbilled = unsent or status not in (None, 200, 504)
        if status == 200:
            status = _STATUS_IN_A_STREAM.get(str(said.get("type")), 500)
        down = cls(type(error).__name__ + (f" (HTTP {status}{code and ', '}{code})" if status else ""))
        down.status, down.unbilled, down.explanation = status, unbilled, str(said.get("message") or "")
        timed_out = type(error).__name__.endswith("TimeoutError") and not (status or unsent)
        down.reason = Reason.TIMED_OUT if timed_out else Reason.REJECTED if status in (400, 413) else None
        down.transient = status is None or status in (408, 409, 429) or status >= 500
        down.transient &= not timed_out and not code.endswith(("spend_limit_reached", "insufficient_quota"))
        with suppress(KeyError, ValueError):
            milliseconds = headers.get("retry-after-ms")
            down.retry_after = float(milliseconds) / 1000 if milliseconds else int(headers["retry-after"])
        return down

    def explained(self) -> str:
        """Only for a request that held nobody's words. The explanation of a 401 can quote the key."""
        words = "" if self.status == 401 else " ".join(self.explanation.split())[:400].rstrip(".")
        return f"{self}: {words}" if words else str(self)


def _causes(error: BaseException) -> Iterator[BaseException]:
    while error.__cause__:
        yield (error := error.__cause__)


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
    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[[Any], Awaitable[str]]


@dataclass
class Usage:
    """One call's tokens. Each count starts at the most that it can be, and stays so unless the provider tells it."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_writes: int = 0
    cache_reads: int = 0

    @classmethod
    def at_most(cls, request: object, output_tokens: int) -> "Usage":
        """No token is shorter than a byte."""
        return cls(len(as_json(request).encode(errors="replace")) + FRAMING_TOKENS, output_tokens)

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_writes + self.cache_reads

    def count_input(self, fresh: object, cache_writes: object = None, cache_reads: object = None) -> None:
        self.input_tokens = _count(fresh, self.input_tokens)
        self.cache_writes, self.cache_reads = _count(cache_writes, 0), _count(cache_reads, 0)

    def count_output(self, tokens: object) -> None:
        self.output_tokens = _count(tokens, self.output_tokens)


def _count(told: object, otherwise: int) -> int:
    return told if isinstance(told, int) and told >= 0 else otherwise


Meter = Callable[[Usage], AbstractAsyncContextManager[object]]
"""Goes round each call to a provider. It may refuse the call, and charges the usage as it stands at the end."""


class Model(Protocol):
    model: str

    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool] = ()) -> T: ...


class Embedder(Protocol):
    name: str

    async def embed(self, texts: Sequence[str]) -> list[list[float]]: ...
