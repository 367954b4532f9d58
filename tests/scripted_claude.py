"""Claude on loopback. A test queues what it will say, and then reads the prompts that it got."""

import asyncio
import json
from collections import defaultdict, deque
from dataclasses import dataclass

from aiohttp import web

KEY = "sk-ant-fictional"
MODELS = {"claude-sonnet-5-6", "claude-haiku-5-5"}
EMPTY = {"array": [], "string": "", "boolean": False}


@dataclass
class Raw:
    """A response with these content blocks and this stop reason, or an HTTP error."""

    content: list | None = None
    stop_reason: str = "end_turn"
    status: int = 200
    retry_after: float = 0.001


@dataclass
class Asked:
    body: dict

    @property
    def schema(self):
        return self.body["output_config"]["format"]["schema"]["title"]

    @property
    def data(self):
        return json.loads(self.body["messages"][0]["content"])

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    def id_of(self, words):
        """The id of the first piece of evidence, or known fact, that holds these words."""
        entries = [e for value in self.data.values() if isinstance(value, list) for e in value if isinstance(e, dict)]
        return next(e["id"] for e in entries if "id" in e and words in json.dumps(e, ensure_ascii=False))


def claim(excerpt, owner="U1", **fields):
    blank = dict.fromkeys(("about", "when", "since", "condition", "criterion", "reason", "counterpart"), "")
    text = fields.get("text", excerpt)
    usual = {"kind": "commitment", "act": "assert", "text": text, "subject": text, "confidence": "high"}
    return {**blank, **usual, "excerpt": excerpt, "owner": owner, **fields}


def tool_use(name, **arguments):
    return Raw([{"type": "tool_use", "id": "toolu_1", "name": name, "input": arguments}], "tool_use")


class ScriptedClaude:
    """Outputs are queued by the title of their schema. With none queued, it returns an empty one."""

    def __init__(self):
        self.asked = []
        self.down, self.seconds = False, 0
        self.gate = asyncio.Event()
        self.gate.set()
        self.called = asyncio.Event()
        self._queues = defaultdict(deque)

    def will(self, schema, *outputs):
        """Each output is a dict, a Raw, or a function from the Asked to either."""
        self._queues[schema].extend(outputs)

    def reads(self, *claims, asks=False):
        """Each claim is a dict, or a function from the Asked to one."""
        self.will("Extraction", lambda a: {"claims": [c(a) if callable(c) else c for c in claims], "asks": asks})

    def says(self, text, *citing, status="none"):
        """One sentence that cites the evidence with these words."""
        self.will(
            "Sentences",
            lambda asked: {
                "sentences": [{"text": text, "evidence": [asked.id_of(w) for w in citing], "status": status}]
            },
        )

    def prompts(self, schema):
        return [asked for asked in self.asked if asked.schema == schema]

    async def __aenter__(self):
        app = web.Application(client_max_size=32_000_000)
        app.add_routes([web.post("/v1/messages", self._message), web.get("/v1/models/{id}", self._model)])
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _model(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return _error(401)
        name = request.match_info["id"]
        return web.json_response({"type": "model", "id": name}) if name in MODELS else _error(404)

    async def _message(self, request):
        body = await request.json()
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return _error(401)
        forced = body.get("tool_choice", {}).get("type") in ("any", "tool")
        if forced or body["messages"][-1]["role"] != "user" or body.keys() & {"temperature", "top_p", "top_k"}:
            return _error(400)
        if self.down:
            return _error(529)
        asked = Asked(body)
        self.asked.append(asked)
        self.called.set()
        await self.gate.wait()
        await asyncio.sleep(self.seconds)
        properties = body["output_config"]["format"]["schema"]["properties"]
        queue = self._queues[asked.schema]
        output = (
            queue.popleft() if queue else {name: EMPTY.get(spec.get("type"), "") for name, spec in properties.items()}
        )
        output = output(asked) if callable(output) else output
        if not isinstance(output, Raw):
            thinking = {"type": "thinking", "thinking": "", "signature": "x"}
            output = Raw([thinking, {"type": "text", "text": json.dumps(output, ensure_ascii=False)}])
        if output.status != 200:
            return _error(output.status, output.retry_after)
        usage = {"input_tokens": len(asked.text) // 4, "output_tokens": 50, "cache_read_input_tokens": None}
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
        return web.json_response({**message, "content": output.content or [], "stop_reason": output.stop_reason})


def _error(status, retry_after=0.001):
    body = {"type": "error", "error": {"type": "api_error", "message": "scripted"}}
    return web.json_response(body, status=status, headers={"retry-after-ms": str(retry_after * 1000)})
