"""OpenAI, Ollama, or any server with their chat API, as the model."""

from collections.abc import Sequence
from typing import Any

import openai
from pydantic import BaseModel, ValidationError

from memory.ports import TIMEOUT_SECONDS, TOOL_ROUNDS, ModelDownError, ModelOutputError, Tool, Usage, use_tool
from prompts import Prompt, as_json


class OpenAICompatible:
    def __init__(self, key: str, base_url: str, model: str) -> None:
        self.model = model
        self._client = openai.AsyncOpenAI(api_key=key, base_url=base_url, timeout=TIMEOUT_SECONDS, max_retries=0)

    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool], usage: Usage) -> T:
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
            try:
                reply = await self._client.chat.completions.create(
                    model=self.model,
                    messages=messages,
                    response_format={
                        "type": "json_schema",
                        "json_schema": {"name": prompt.name, "schema": schema, "strict": True},
                    },
                    tools=offered if offered and remaining else openai.omit,
                )
                choice, used = reply.choices[0], reply.usage
                usage.add([used and used.prompt_tokens], used and used.completion_tokens)
            except (openai.APIError, ValueError, AttributeError, LookupError, TypeError) as error:
                raise ModelDownError.of(error) from None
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

    async def check(self) -> None:
        try:
            await self._client.models.retrieve(self.model)
        except openai.APIError as error:
            raise ModelDownError.of(error) from None

    async def close(self) -> None:
        await self._client.close()
