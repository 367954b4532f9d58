"""OpenAI, Ollama, or any server with their chat API, as the model."""

from collections.abc import Sequence
from typing import Any

import openai
from openai.types.chat.chat_completion import Choice

from integrations.models.tool_loop import ToolLoop, schema_of, use_tool
from memory.ports import TIMEOUT_SECONDS, Meter, ModelDownError, ModelOutputError, Tool, Usage
from prompts import Prompt, Prose


class OpenAICompatible(ToolLoop[Choice]):
    def __init__(self, key: str, base_url: str, model: str) -> None:
        self.model, self._refused_limits = model, set[int]()
        self._client = openai.AsyncOpenAI(api_key=key, base_url=base_url, timeout=TIMEOUT_SECONDS, max_retries=0)

    async def close(self) -> None:
        await self._client.close()

    async def _reply(
        self, prompt: Prompt[Any], messages: list[Any], tools: Sequence[Tool], meter: Meter, *, may_look: bool
    ) -> Choice:
        functions = (
            {"name": t.name, "description": t.description, "parameters": schema_of(t.arguments)} for t in tools
        )
        offered = [{"type": "function", "function": function} for function in functions]
        request: dict[str, Any] = {
            "model": self.model,
            "messages": [{"role": "system", "content": prompt.system}, *messages],
            "tools": offered if offered and may_look else openai.omit,
            # Only OpenAI itself stores completions, and other servers may refuse the field.
            "store": False if self._client.base_url.host.endswith("api.openai.com") else openai.omit,
        }
        if prompt.schema is not Prose:
            schema = openai.pydantic_function_tool(prompt.schema)["function"]["parameters"]  # its strict form
            form = {"name": prompt.name, "schema": schema, "strict": True}
            request["response_format"] = {"type": "json_schema", "json_schema": form}
        return await self._send(request, prompt.most_output, meter)

    async def _use_tools(self, reply: Choice, tools: Sequence[Tool]) -> list[Any]:
        results = []
        for call in reply.message.tool_calls or ():
            text = await use_tool(tools, call.function.name, call.function.arguments) if call.type == "function" else ""
            results.append({"role": "tool", "tool_call_id": call.id, "content": text})
        return [reply.message.model_dump(include={"role", "content", "tool_calls"}), *results] if results else []

    def _output(self, reply: Choice) -> str:
        if reply.finish_reason != "stop" or reply.message.refusal:
            raise ModelOutputError.of("refusal" if reply.message.refusal else reply.finish_reason)
        return reply.message.content or ""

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
                    cached = getattr(used.prompt_tokens_details, "cached_tokens", None) or 0
                    usage.count_input(used.prompt_tokens and used.prompt_tokens - cached, None, cached)
                usage.count_output(used.completion_tokens if used else len(choice.message.to_json().encode()))
            except (openai.APIError, ValueError, AttributeError, LookupError, TypeError) as error:
                raise ModelDownError.of(error) from None
        return choice
