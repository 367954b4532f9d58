"""Records the demo's answers again, from the Claude that the settings name: `python -m bot.sandbox.demo.record`."""

import asyncio
import json
import logging
import sys
from pathlib import Path

import anthropic

from bot.core import logs
from bot.core.errors import ExpectedError
from bot.core.settings import Settings, load_settings
from bot.sandbox.demo.recording import ANSWERS, ModelServer, schema_of
from bot.sandbox.demo.references import with_names
from bot.sandbox.replay.transcript import Transcript
from bot.sandbox.slack.blocks import Json


class Recorder(ModelServer):
    def __init__(self, client: anthropic.AsyncAnthropic, workspace: str | None) -> None:
        super().__init__()
        self._client, self._workspace = client, workspace
        self.answers: list[Json] = []

    async def answer(self, request: Json) -> list[Json]:
        asked = {key: value for key, value in request.items() if key != "stream"}
        try:
            async with self._client.messages.stream(**asked, workspace_id=self._workspace or anthropic.omit) as stream:
                content = (await stream.get_final_message()).content
        except anthropic.APIError as error:
            raise ExpectedError(f"the model did not answer: {error}") from None
        schema, text = schema_of(request), next((block.text for block in content[::-1] if block.type == "text"), "")
        answer: Json
        if calls := [{"name": block.name, "input": block.input} for block in content if block.type == "tool_use"]:
            answer = {"tools": calls}
        else:
            answer = {"text": text} if schema == "Prose" else {"json": json.loads(text)}
        self.answers.append({"step": self.step, "schema": schema, **with_names(answer, request)})
        return [block.to_dict(mode="json") for block in content]


async def record(settings: Settings, file: Path = ANSWERS) -> None:
    """The file is replaced only once the whole story has played."""
    if not settings.anthropic_api_key:
        raise ExpectedError("Recording needs ANTHROPIC_API_KEY.")
    key = settings.anthropic_api_key.get_secret_value()
    async with anthropic.AsyncAnthropic(api_key=key, base_url=settings.anthropic_base_url) as client:
        recorder = Recorder(client, settings.anthropic_workspace_id)
        await recorder.play(settings, Transcript().show)
    lines = (f"{json.dumps(answer, ensure_ascii=False)}\n" for answer in recorder.answers)
    await asyncio.to_thread(file.write_text, "".join(lines), "utf-8")


if __name__ == "__main__":
    logs.configure(logging.WARNING)
    try:
        asyncio.run(record(load_settings()))
    except ExpectedError as error:
        sys.exit(str(error))
