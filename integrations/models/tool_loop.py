"""What the providers share: a few rounds of read-only tools, and then output in the prompt's schema."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from memory.ports import Meter, ModelOutputError, Tool
from prompts import Prompt, as_json

TOOL_ROUNDS = 3


class ToolLoop[Reply](ABC):
    """Anthropic's runner needs its beta API, and OpenAI has none for the chat API, which other servers speak."""

    model: str

    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool], meter: Meter) -> T:
        messages = [{"role": "user", "content": as_json(prompt.data)}]
        for remaining in reversed(range(TOOL_ROUNDS + 1)):
            reply = await self._reply(prompt, messages, tools, meter, may_look=remaining > 0)
            if not remaining or not (looked_up := await self._use_tools(reply, tools)):
                break
            messages += looked_up
        try:
            return prompt.schema.model_validate_json(self._output(reply))
        except ValidationError:
            raise ModelOutputError("the model's output did not fit the schema") from None

    @abstractmethod
    async def _reply(
        self, prompt: Prompt[Any], messages: list[Any], tools: Sequence[Tool], meter: Meter, *, may_look: bool
    ) -> Reply: ...

    @abstractmethod
    async def _use_tools(self, reply: Reply, tools: Sequence[Tool]) -> list[Any]:
        """The reply and its tools' results, as messages. Empty if it asks for no tool."""

    @abstractmethod
    def _output(self, reply: Reply) -> str:
        """Raises ModelOutputError unless the model finished."""


async def use_tool(tools: Sequence[Tool], name: str, arguments: str) -> str:
    try:
        tool = {tool.name: tool for tool in tools}[name]
        asked = tool.arguments.model_validate_json(arguments)
    except (KeyError, ValidationError):
        return "No such tool or arguments."
    return await tool.run(asked)
