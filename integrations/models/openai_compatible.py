"""OpenAI, Ollama, or any server with their chat API, as the model."""

from collections.abc import Sequence
from typing import Any

import openai
from openai.types.chat.chat_completion import Choice
from pydantic import BaseModel, ValidationError

from memory.ports import TIMEOUT_SECONDS, TOOL_ROUNDS, Meter, ModelDownError, ModelOutputError, Tool, Usage, use_tool
from prompts import Prompt, as_json


class OpenAICompatible:
    def __init__(self, key: str, base_url: str, model: str) -> None:
        self.model, self._refused_limits = model, set[int]()
        self._client = openai.AsyncOpenAI(api_key=key, base_url=base_url, timeout=TIMEOUT_SECONDS, max_retries=0)

    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool], meter: Meter) -> T:
        messages: list[Any] = [
            {"role": "system", "content": prompt.system},
            {"role": "user", "content": as_json(prompt.data)},
        ]
        schema = openai.pydantic_function_tool(prompt.schema)["function"]["parameters"]  # its strict form
        offered: list[Any] = [
            {
                "type": "function",
                "function": {
                    "name": t.name,
                    "description": t.arguments.__doc__,
                    "parameters": t.arguments.model_json_schema(),
                },
            }
            for t in tools
        ]
        for remaining in reversed(range(TOOL_ROUNDS + 1)):
            request = {
                "model": self.model,
                "messages": messages,
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": prompt.name, "schema": schema, "strict": True},
                },
                "tools": offered if offered and remaining else openai.omit,
            }
            choice = await self._send(request, prompt.most_output, meter)
            if not choice.message.tool_calls:
                break
            messages.append(choice.message.model_dump(include={"role", "content", "tool_calls"}))
            for call in choice.message.tool_calls:
                result = (
                    await use_tool(tools, call.function.name, call.function.arguments)
                    if call.type == "function"
                    else ""
                )
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        if choice.finish_reason != "stop" or choice.message.refusal:
            raise ModelOutputError.of("refusal" if choice.message.refusal else choice.finish_reason)
        try:
            return prompt.schema.model_validate_json(choice.message.content or "")
        except ValidationError:
            raise ModelOutputError("the model's output did not fit the schema") from None

    async def close(self) -> None:
        await self._client.close()

    async def _send(self, request: dict[str, Any], limit: int, meter: Meter) -> Choice:
        """A server refuses a limit that is above its model's own, which then bounds the cost in its place."""
        if limit not in self._refused_limits:
            try:
                return await self._create(request | {"max_completion_tokens": limit}, limit, meter)
            except ModelDownError as error:
                named = any(name in error.explanation for name in ("max_tokens", "max_completion_tokens", str(limit)))
                if error.status not in (400, 422) or not named:
                    raise
        choice = await self._create(request, limit, meter)
        self._refused_limits.add(limit)
        return choice

    async def _create(self, request: dict[str, Any], limit: int, meter: Meter) -> Choice:
        async with meter(usage := Usage.at_most(request, limit)):
            try:
                reply = await self._client.chat.completions.create(**request)
                choice: Choice = reply.choices[0]
                if used := reply.usage:
                    usage.count_input(used.prompt_tokens)
                usage.count_output(used.completion_tokens if used else len(choice.message.to_json().encode()))
            except (openai.APIError, ValueError, AttributeError, LookupError, TypeError) as error:
                raise ModelDownError.of(error) from None
        return choice
