"""Claude as the model: prose or structured output, after a few rounds of tools."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, cast

import anthropic
from anthropic.types import Message

from integrations.models.tool_loop import ToolLoop, schema_of, use_tool
from memory.domain.refusals import Reason
from memory.ports import TIMEOUT_SECONDS, Meter, ModelDownError, ModelOutputError, Tool, Usage
from prompts import Prompt, Prose, as_json

TIMEOUTS_A_CALL = 5
"""The client's timeout is for silence. A stream that stays alive may take this many times as long."""
_CACHED = {"type": "ephemeral"}
type OnText = Callable[[str], Awaitable[None]] | None
_GARBLED = ValueError, AttributeError, LookupError, TypeError


class Claude(ToolLoop[Message]):
    def __init__(self, key: str, base_url: str, model: str, workspace: str | None = None) -> None:
        self.model, self._workspace, self._takes_effort = model, workspace, True
        self._client = anthropic.AsyncAnthropic(api_key=key, base_url=base_url, timeout=TIMEOUT_SECONDS, max_retries=0)

    async def close(self) -> None:
        await self._client.close()

    async def _reply(
        self, prompt: Prompt[Any], messages: list[Any], tools: Sequence[Tool], meter: Meter, *, may_look: bool
    ) -> Message:
        offered = [
            {"name": t.name, "description": t.description, "input_schema": schema_of(t.arguments)} for t in tools
        ]
        config: dict[str, object] = {"effort": prompt.effort} if self._takes_effort else {}
        if prompt.schema is not Prose:
            # With `output_format`, the SDK would parse cut-off JSON itself, and lose the stop reason.
            config["format"] = {"type": "json_schema", "schema": anthropic.transform_schema(prompt.schema)}
        request = {
            "model": self.model,
            "max_tokens": prompt.most_output,
            "system": prompt.system,
            "messages": messages,
            "output_config": config,
        }
        if offered:
            # Every request shares the tools and the system prompt, and each round shares the one before it.
            system = [{"type": "text", "text": prompt.system, "cache_control": _CACHED}]
            request |= {"tools": offered, "system": system, "cache_control": _CACHED}
            request |= {} if may_look else {"tool_choice": {"type": "none"}}
        reply = await self._send(request, meter, prompt.on_text)
        if reply.stop_reason == "schema_enforcement_failed":  # the request is valid, so it can succeed
            reply = await self._send(request, meter, prompt.on_text)
        return reply

    async def _use_tools(self, reply: Message, tools: Sequence[Tool]) -> list[Any]:
        if reply.stop_reason != "tool_use":
            return []
        results = [
            {"type": "tool_result", "tool_use_id": b.id, "content": await use_tool(tools, b.name, as_json(b.input))}
            for b in reply.content
            if b.type == "tool_use"
        ]
        return [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]

    def _output(self, reply: Message) -> str:
        if reply.stop_reason != "end_turn":
            raise ModelOutputError.of(reply.stop_reason)
        return next((b.text for b in reply.content[::-1] if b.type == "text"), "")

    async def _send(self, request: dict[str, Any], meter: Meter, on_text: OnText) -> Message:
        try:
            return await self._stream(request, meter, on_text)
        except ModelDownError as error:
            if error.status != 400 or "effort" not in error.explanation or "effort" not in request["output_config"]:
                raise
        del request["output_config"]["effort"]  # older models refuse it
        reply = await self._stream(request, meter, on_text)
        self._takes_effort = False
        return reply

    async def _stream(self, request: dict[str, Any], meter: Meter, on_text: OnText) -> Message:
        usage, reply = Usage.at_most(request, request["max_tokens"]), None
        async with meter(usage):
            try:
                async with (
                    asyncio.timeout(TIMEOUTS_A_CALL * cast(float, self._client.timeout)),
                    self._client.messages.stream(**request, workspace_id=self._workspace or anthropic.omit) as stream,
                ):
                    async for event in stream:
                        if event.type in ("message_start", "message_delta"):
                            used = (reply := stream.current_message_snapshot).usage
                            usage.count_input(
                                used.input_tokens, used.cache_creation_input_tokens, used.cache_read_input_tokens
                            )
                        elif event.type == "text" and on_text and "\n" in event.text:
                            await on_text(event.snapshot)
                if reply is None or reply.stop_reason is None:
                    raise EOFError
            except (anthropic.APIError, TimeoutError, EOFError, *_GARBLED) as error:
                down, began = ModelDownError.of(error), bool(reply and reply.content)
                if began and down.status == 400:  # the request was taken, so it is the answer that is barred
                    raise ModelOutputError.of("content_filter") from None
                if not (began or down.reason is Reason.TIMED_OUT or down.status == 504):
                    usage.count_output(0)  # else an outage would use up the budget
                raise down from None
            usage.count_output(reply.usage.output_tokens)
        return reply
