"""The story, played to Anthropic's SDK by a server on loopback that answers from a recording."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from aiohttp import web
from pydantic import SecretStr

from bot.core.errors import ExpectedError
from bot.core.settings import Settings
from bot.sandbox.demo.references import with_ids
from bot.sandbox.replay.play import Played, play
from bot.sandbox.slack.blocks import Json

STORY, ANSWERS = Path(__file__).with_name("story.jsonl"), Path(__file__).with_name("answers.jsonl")


def schema_of(request: Json) -> str:
    return str(request["output_config"].get("format", {}).get("schema", {}).get("title", "Prose"))


class ModelServer(ABC):
    """It knows which step is being played. The first call that it cannot answer ends the story."""

    def __init__(self) -> None:
        self.step, self.fault = 1, ""

    @abstractmethod
    async def answer(self, request: Json) -> list[Json]:
        """A message's content blocks, or ExpectedError."""

    async def play(self, settings: Settings, show: Callable[[Played], None], home: Path | None = None) -> None:
        """Of `settings`, only the servers apply: others could change which calls are made, or download a model."""

        def advance(played: Played) -> None:
            if self.fault:
                raise ExpectedError(f"the demo, step {self.step}: {self.fault}")
            show(played)
            self.step += 1

        app = web.Application()
        app.add_routes([web.post("/v1/messages", self._message)])
        await (runner := web.AppRunner(app)).setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            fixed = Settings.model_construct(
                daybook_database_url=settings.daybook_database_url,
                daybook_graph_url=settings.daybook_graph_url,
                anthropic_api_key=SecretStr("fictional"),
                anthropic_base_url=f"http://127.0.0.1:{runner.addresses[0][1]}",
                daybook_embedder="off",
            )
            await play(fixed, STORY, advance, home)
        finally:
            await runner.cleanup()

    async def _message(self, http: web.Request) -> web.Response:
        request = await http.json()
        try:
            return web.Response(text=_stream(request, await self.answer(request)), content_type="text/event-stream")
        except ExpectedError as error:
            self.fault = self.fault or str(error)
            return web.json_response({"type": "error", "error": {"type": "not_found_error"}}, status=404)


class Playback(ModelServer):
    """A call gets its step's next answer in that schema, however its prompt is worded."""

    def __init__(self, answers: Path = ANSWERS) -> None:
        super().__init__()
        self.unused: list[Json] = [json.loads(line) for line in answers.read_text("utf-8").splitlines()]

    async def answer(self, request: Json) -> list[Json]:
        schema = schema_of(request)
        recorded = next((one for one in self.unused if (one["step"], one["schema"]) == (self.step, schema)), None)
        if recorded is None:
            raise ExpectedError(f"no {schema} answer is recorded for this call")
        self.unused.remove(recorded)
        try:
            answer = with_ids(recorded, request)
        except KeyError as error:
            raise ExpectedError(f"the recorded answer cites {error}, which the prompt does not show") from None
        if calls := answer.get("tools"):
            turn = len(request["messages"])
            return [{"type": "tool_use", "id": f"toolu_{turn}_{n}", **call} for n, call in enumerate(calls)]
        return [{"type": "text", "text": answer["text"] if schema == "Prose" else json.dumps(answer["json"])}]


def _stream(request: Json, content: list[Json]) -> str:
    """Server-sent events, with each block whole."""
    usage = {"input_tokens": 0, "output_tokens": 0}
    message = {"id": "msg_demo", "type": "message", "role": "assistant", "model": request["model"], "content": []}
    reason = "tool_use" if any(block["type"] == "tool_use" for block in content) else "end_turn"
    events: list[Json] = [{"type": "message_start", "message": message | {"usage": usage}}]
    for index, block in enumerate(content):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}, {"type": "message_stop"}]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
