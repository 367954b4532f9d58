"""Every model call passes here: the daily budget, a limit on calls at once that yields to 429, and the count."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import BaseModel

from bot.core import metrics
from bot.core.models.prices import charge
from bot.core.store.spending import Spending
from integrations.models.tool_loop import ToolLoop
from memory.ports import ModelDownError, ModelOutputError, Tool
from prompts import Prompt

PATIENCE_SECONDS = 10
"""Told to wait longer than this, a request does without the model."""
LONGEST_PAUSE_SECONDS = 300


class Throttle:
    """A 429 halves the limit and pauses all calls. The limit then grows by one for each round that is served."""

    def __init__(self, most: int) -> None:
        self._most, self.limit = most, float(most)
        self._running, self._resumes = 0, 0.0
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        while (pause := self._resumes - time.monotonic()) > 0 or self._running + 1 > self.limit:
            if pause > PATIENCE_SECONDS:
                raise ModelDownError("the provider asked for a pause")
            self._freed.clear()
            await (asyncio.sleep(pause) if pause > 0 else self._freed.wait())
        self._running += 1
        try:
            yield
            self.limit = min(self._most, self.limit + 1 / self.limit)
        except ModelDownError as error:
            if error.status == 429:
                self.limit = max(1, self.limit / 2)
                self._resumes = time.monotonic() + min(error.retry_after, LONGEST_PAUSE_SECONDS)
            raise
        finally:
            self._running -= 1
            self._freed.set()


class MeteredModel:
    def __init__(
        self, client: ToolLoop[Any], spending: Spending, throttle: Throttle, price: tuple[float, float] | None
    ) -> None:
        self.model = client.model
        self._client, self._spending, self._throttle = client, spending, throttle
        self._cost = partial(charge, self.model, price)

    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool] = ()) -> T:
        try:
            return await self._ask(prompt, tools)
        except ModelDownError as error:
            if error.status in (400, 402, 403, 404):
                await self._try_without_words(prompt, tools)
            raise

    async def _try_without_words[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool]) -> None:
        """A 400 may be for what was said, or for the account, and only prose that can change tells which.

        If the prompt fails with nobody's words in it, then the model is away, and the explanation is safe to log.
        """
        try:
            empty = replace(prompt, data={}, rounds=0, objection=None, on_text=None)
            await self._ask(empty, tools)
        except ModelOutputError:
            pass
        except ModelDownError as error:
            raise type(error)(error.explained()) from None

    async def _ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool]) -> T:
        meter = partial(self._spending.call, prompt.name, self._cost)
        return await self._client.ask(prompt, tools, meter, self._with_a_retry)

    async def _with_a_retry[T](self, call: Callable[[], Awaitable[T]]) -> T:
        """The SDKs' own retries are off: they would hide a 429, and sleep as long as they are told."""
        try:
            return await self._attempt(call)
        except ModelDownError as error:
            if not error.transient or error.retry_after > PATIENCE_SECONDS:
                raise
            await asyncio.sleep(error.retry_after)
        return await self._attempt(call)

    async def _attempt[T](self, call: Callable[[], Awaitable[T]]) -> T:
        try:
            async with self._throttle.turn():
                return await call()
        except ModelDownError as error:
            metrics.MODEL_ERRORS.labels(error.status or type(error).__name__).inc()
            raise
