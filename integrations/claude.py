"""Claude as the model: structured output, with a few rounds of read-only tools."""

from collections.abc import Sequence
from typing import Literal

import anthropic
from anthropic.types import Message, MessageParam, ToolParam, ToolResultBlockParam, ToolUseBlock
from pydantic import BaseModel, ValidationError

from memory.ports import TIMEOUT_SECONDS, TOOL_ROUNDS, ModelDownError, ModelOutputError, Tool, Usage, use_tool
from prompts import Prompt, as_json


class Claude:
    def __init__(self, key: str, base_url: str, model: str) -> None:
        self.model = model
        self._client = anthropic.AsyncAnthropic(api_key=key, base_url=base_url, timeout=TIMEOUT_SECONDS, max_retries=0)

    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool], usage: Usage) -> T:
        messages: list[MessageParam] = [{"role": "user", "content": as_json(prompt.data)}]
        reply = await self._create(prompt, messages, tools, "auto", usage)
        for remaining in reversed(range(TOOL_ROUNDS)):
            if reply.stop_reason != "tool_use":
                break
            results = [await _use(block, tools) for block in reply.content if block.type == "tool_use"]
            messages += [
                {"role": "assistant", "content": reply.content},
                {"role": "user", "content": results},
            ]
            reply = await self._create(prompt, messages, tools, "auto" if remaining else "none", usage)
        if reply.stop_reason != "end_turn":
            raise ModelOutputError.of(reply.stop_reason)
        try:
            return prompt.schema.model_validate_json("".join(b.text for b in reply.content if b.type == "text"))
        except ValidationError:
            raise ModelOutputError("Claude's output did not fit the schema") from None

    async def check(self) -> None:
        """Raise if the key or the model's name is wrong. It costs no tokens."""
        try:
            await self._client.models.retrieve(self.model)
        except anthropic.APIError as error:
            raise ModelDownError.of(error) from None

    async def close(self) -> None:
        await self._client.close()

    async def _create[T: BaseModel](
        self,
        prompt: Prompt[T],
        messages: list[MessageParam],
        tools: Sequence[Tool],
        choice: Literal["auto", "none"],
        usage: Usage,
    ) -> Message:
        offered: list[ToolParam] = [
            {
                "name": t.name,
                "description": t.arguments.__doc__ or "",
                "input_schema": t.arguments.model_json_schema(),
            }
            for t in tools
        ]
        try:
            # `messages.parse` would lose the stop reason of cut-off JSON.
            reply = await self._client.messages.create(
                model=self.model,
                max_tokens=prompt.max_tokens,
                system=prompt.system,
                messages=messages,
                output_config={"format": {"type": "json_schema", "schema": anthropic.transform_schema(prompt.schema)}},
                tools=offered or anthropic.omit,
                tool_choice={"type": "none"} if choice == "none" else anthropic.omit,
            )
        except (anthropic.APIError, ValueError) as error:
            raise ModelDownError.of(error) from None
        if not isinstance(reply, Message) or not isinstance(reply.content, list) or reply.usage is None:
            raise ModelDownError("Claude's reply was not a message")
        used = reply.usage
        usage.add(
            (used.input_tokens, used.cache_creation_input_tokens, used.cache_read_input_tokens), used.output_tokens
        )
        return reply


async def _use(block: ToolUseBlock, tools: Sequence[Tool]) -> ToolResultBlockParam:
    return {
        "type": "tool_result",
        "tool_use_id": block.id,
        "content": await use_tool(tools, block.name, as_json(block.input)),
    }
