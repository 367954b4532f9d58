"""Claude on loopback. A test queues what it will say, and then reads the prompts that it got."""

import asyncio
import json
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

from aiohttp import web

from memory.domain.words import coverage, keywords
from tests.scripted_reader import read

KEY = "sk-ant-fictional"
MODELS = {"claude-sonnet-5-6", "claude-haiku-5-5"}
EMPTY = {"array": [], "string": "", "boolean": False}
TALK = ("messages", "earlier")
MOST_OPTIONAL, MOST_UNIONS = 24, 16
UNSUPPORTED = {"minimum", "maximum", "minLength", "maxLength", "maxItems", "pattern", "oneOf"}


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
        lists = (value for key, value in self.data.items() if isinstance(value, list) and key not in TALK)
        entries = [e for value in lists for e in value if isinstance(e, dict) and "id" in e]
        return next((e["id"] for e in entries if words in json.dumps(e, ensure_ascii=False)), None)

    def message_id(self, words):
        return next(row["id"] for key in TALK for row in self.data.get(key, ()) if words in row["text"])

    @property
    def new(self):
        """The texts of the messages that the reader is asked to read."""
        return [row["text"] for row in self.data["messages"]]


def tool_use(name, **arguments):
    return Raw([{"type": "tool_use", "id": "toolu_1", "name": name, "input": arguments}], "tool_use")


class ScriptedClaude:
    """Outputs are queued by the title of their schema.

    With none queued it reads as `scripted_reader` says, answers with the evidence that shares the question's words, and
    returns anything else empty.
    """

    def __init__(self):
        self.asked = []
        self.down, self.seconds, self.hangs_on = False, 0, lambda _: False
        self.gate = asyncio.Event()
        self.gate.set()
        self.called = asyncio.Event()
        self._queues, self._claims = defaultdict(deque), []

    def will(self, schema, *outputs):
        """Each output is a dict, a Raw, or a function from the Asked to either."""
        self._queues[schema].extend(outputs)

    def reads(self, *claims):
        """From now on, each is returned for any message that has its excerpt, in place of what was scripted for it."""
        keys = {one.get("within", one["excerpt"]) for one in claims}
        self._claims = [*(one for one in self._claims if one.get("within", one["excerpt"]) not in keys), *claims]

    def reading(self, asked):
        return read(asked, self._claims)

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
        if faults := schema_faults(body["output_config"]["format"]["schema"]):
            return _error(400, message="; ".join(faults))
        if self.down:
            return _error(529)
        asked = Asked(body)
        self.asked.append(asked)
        self.called.set()
        await self.gate.wait()
        await asyncio.sleep(3600 if self.hangs_on(asked) else self.seconds)
        properties = body["output_config"]["format"]["schema"]["properties"]
        queue = self._queues[asked.schema]
        empty = {name: EMPTY.get(spec.get("type"), "") for name, spec in properties.items()}
        output = queue.popleft() if queue else {"Reading": self.reading, "Sentences": _answer}.get(asked.schema, empty)
        output = output(asked) if callable(output) else output
        if not isinstance(output, Raw):
            thinking = {"type": "thinking", "thinking": "", "signature": "x"}
            output = Raw([thinking, {"type": "text", "text": json.dumps(output, ensure_ascii=False)}])
        if output.status != 200:
            return _error(output.status, output.retry_after)
        usage = {"input_tokens": len(asked.text) // 4, "output_tokens": 50, "cache_read_input_tokens": None}
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
        return web.json_response({**message, "content": output.content or [], "stop_reason": output.stop_reason})


def schema_faults(schema):
    """Why the API would refuse a schema. A definition counts each time that it is used."""
    faults, counts = [], Counter()

    def walk(node, within):
        if "$ref" in node:
            name = node["$ref"].rpartition("/")[2]
            return faults.append("recursion") if name in within else walk(schema["$defs"][name], {*within, name})
        faults.extend(f"{key} is not supported" for key in node.keys() & UNSUPPORTED)
        counts["unions"] += "anyOf" in node or isinstance(node.get("type"), list)
        if node.get("type") == "object":
            counts["optional"] += len(node.get("properties", {}).keys() - set(node.get("required", ())))
            faults.extend(["an open object"] * (node.get("additionalProperties") is not False))
        for child in (*node.get("properties", {}).values(), *node.get("anyOf", ()), *filter(None, [node.get("items")])):
            walk(child, within)
        return None

    walk(schema, set())
    faults += ["too many optional fields"] * (counts["optional"] > MOST_OPTIONAL)
    return faults + ["too many unions"] * (counts["unions"] > MOST_UNIONS)


def _answer(asked):
    words = keywords(asked.data.get("question", ""))
    rows = [row for row in asked.data["evidence"] if coverage(words, row.get("text") or row.get("title", ""))]
    cite = ({"text": row.get("text") or row["title"], "evidence": [row["id"]], "status": "none"} for row in rows)
    return {"sentences": list(cite)}


def _error(status, retry_after=0.001, message="scripted"):
    body = {"type": "error", "error": {"type": "api_error", "message": message}}
    return web.json_response(body, status=status, headers={"retry-after-ms": str(retry_after * 1000)})
