"""What the providers share: a few rounds of tools, and then output in the prompt's schema."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from functools import cache, partial
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from memory.ports import Meter, ModelOutputError, Tool
from prompts import Prompt, Prose, as_json

type Guard = Callable[[Callable[[], Awaitable[Any]]], Awaitable[Any]]
"""Goes round each round's call, and may repeat it. Tools run outside it, so none is repeated or holds up a call."""


class ToolLoop[Reply](ABC):
    """Anthropic's runner needs its beta API, and OpenAI has none for the chat API, which other servers speak.

    Each call sends the whole conversation, so the provider is asked to keep none.
    """

    model: str

    async def ask[T: BaseModel](
        self, prompt: Prompt[T], tools: Sequence[Tool], meter: Meter, guard: Guard = lambda call: call()
    ) -> T:
        messages = [{"role": "user", "content": as_json(prompt.data)}]
        for remaining in reversed(range(prompt.rounds + 1)):
            reply = await guard(partial(self._reply, prompt, messages, tools, meter, may_look=remaining > 0))
            if not remaining or not (looked_up := await self._use_tools(reply, tools)):
                break
            messages += looked_up
        output = self._output(reply)
        if prompt.objection and (objection := prompt.objection(output)):
            messages += [{"role": "assistant", "content": output}, {"role": "user", "content": objection}]
            output = self._output(await guard(partial(self._reply, prompt, messages, tools, meter, may_look=False)))
        try:
            return prompt.schema.model_validate_json(as_json({"text": output}) if prompt.schema is Prose else output)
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


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


@cache
def schema_of(arguments: type[BaseModel]) -> dict[str, Any]:
    return arguments.model_json_schema(schema_generator=_Untitled)


async def use_tool(tools: Sequence[Tool], name: str, arguments: str) -> str:
    if (tool := next((tool for tool in tools if tool.name == name), None)) is None:
        return as_json({"error": "There is no such tool."})
    try:
        asked = tool.arguments.model_validate_json(arguments or "{}")
    except ValidationError as error:
        return as_json({"error": [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:10]]})
    return await tool.run(asked)
