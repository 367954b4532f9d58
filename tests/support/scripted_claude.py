"""Claude on loopback. A test queues what it will say, and then reads the prompts that it got."""

import asyncio
import json
from collections import Counter, defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from aiohttp import web

from bot.skills.router import route
from memory.domain.words import coverage, keywords
from tests.support.scripted_reader import read

KEY = "sk-ant-fictional"
MODELS = {"claude-sonnet-5-6", "claude-haiku-5-5", "claude-opus-5-6", "claude-fable-5-2", "claude-haiku-4-5-20251001"}
WITHOUT_EFFORT = {"claude-haiku-4-5-20251001"}
ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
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
    message: str = "scripted"
    code: str | None = None
    usage: dict = field(default_factory=dict)
    pings: int = 0
    """It takes this many tenths of a second, in which a stream is kept alive."""
    breaks: str | int | None = None
    """After the content, a stream is `dropped`, `closed` or `silent`, or sends the error of this status."""


@dataclass
class Asked:
    body: dict

    @property
    def schema(self):
        return _schema(self.body).get("title", "Prose")

    @property
    def results(self):
        """What the tools have returned so far."""
        blocks = [b for turn in self.body["messages"] if isinstance(turn["content"], list) for b in turn["content"]]
        return [json.loads(block["content"]) for block in blocks if block["type"] == "tool_result"]

    @property
    def data(self):
        return json.loads(self.body["messages"][0]["content"])

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    def id_of(self, words):
        """The id of the first piece of evidence, or known fact, that holds these words."""
        lists = (
            value
            for part in (self.data, *self.results)
            for key, value in part.items()
            if isinstance(value, list) and key not in TALK
        )
        entries = [e for value in lists for e in value if isinstance(e, dict) and "id" in e]
        return next((e["id"] for e in entries if words in json.dumps(e, ensure_ascii=False)), None)

    def message_id(self, words):
        return next(row["id"] for key in TALK for row in self.data.get(key, ()) if words in row.get("text", ""))

    @property
    def new(self):
        """The texts of the messages that the reader is asked to read."""
        return [row.get("text", "") for row in self.data["messages"]]


def tool_use(tool, /, **arguments):
    return Raw([{"type": "tool_use", "id": "toolu_1", "name": tool, "input": arguments}], "tool_use")


def _schema(body):
    return body["output_config"].get("format", {}).get("schema", {})


class ScriptedClaude:
    """Outputs are queued by the title of their schema, or as "Prose".

    With none queued it reads as `scripted_reader` says, answers with the evidence that shares the question's words, and
    returns anything else empty.
    """

    def __init__(self):
        self.asked = []
        self.down, self.seconds, self.hangs_on = False, 0, lambda _: False
        self.workspace = None
        """With one, the key is an organisation's, and each request has to name it."""
        self.account = None
        """A Raw error that every request gets, as at a spend limit."""
        self.thinks, self.turned_away = 0, 0
        self.gate = asyncio.Event()
        self.gate.set()
        self.called = asyncio.Event()
        self._queues, self._claims = defaultdict(deque), []

    def will(self, schema, *outputs):
        """Each output is a dict, a text, a Raw, or a function from the Asked to either."""
        self._queues[schema].extend(outputs)

    def reads(self, *claims):
        """From now on, each is returned for any message that has its excerpt, in place of what was scripted for it."""
        keys = {one.get("within", one["excerpt"]) for one in claims}
        self._claims = [*(one for one in self._claims if one.get("within", one["excerpt"]) not in keys), *claims]

    def reading(self, asked):
        return read(asked, self._claims)

    def says(self, text, *citing):
        """Prose that cites the evidence with these words."""
        self.will("Prose", lambda asked: text + "".join(f" [{asked.id_of(words)}]" for words in citing))

    def does(self, tool, /, **arguments):
        """One call of a tool, and then a word. An argument may be a function of the Asked."""

        def call(asked):
            return tool_use(
                tool, **{key: value(asked) if callable(value) else value for key, value in arguments.items()}
            )

        self.will("Prose", call, "Here.")

    def prompts(self, schema):
        return [asked for asked in self.asked if asked.schema == schema]

    async def __aenter__(self):
        app = web.Application(client_max_size=32_000_000)
        app.add_routes([web.post("/v1/messages", self._message)])
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _message(self, request):
        body = await request.json()
        if refusal := self._refusal(request.headers, body):
            self.turned_away += 1
            return _error(refusal)
        asked = Asked(body)
        properties = _schema(body).get("properties", {})
        output = {name: EMPTY.get(spec.get("type"), "") for name, spec in properties.items()}
        if asked.data:  # a prompt with nothing in it only tries the account, and is no part of a script
            self.asked.append(asked)
            self.called.set()
            await self.gate.wait()
            await asyncio.sleep(3600 if self.hangs_on(asked) else self.seconds)
            queue, usual = self._queues[asked.schema], {"Reading": self.reading, "Prose": plain_answer}
            output = queue.popleft() if queue else usual.get(asked.schema, output)
            output = output(asked) if callable(output) else output
        if not isinstance(output, Raw):
            text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
            thinking = {"type": "thinking", "thinking": "", "signature": "x"}
            output = Raw([thinking, {"type": "text", "text": text}])
        if output.status != 200:
            return _error(output)
        usage = {
            "input_tokens": len(asked.text) // 4,
            "output_tokens": 50 + self.thinks,
            "cache_read_input_tokens": None,
        }
        if usage["output_tokens"] > body["max_tokens"]:
            output = Raw(output.content[:1], "max_tokens", usage={"output_tokens": body["max_tokens"]})
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"]}
        message |= {"content": output.content or [], "stop_reason": output.stop_reason, "usage": usage | output.usage}
        if body.get("stream"):
            return await _stream(request, message, output)
        await asyncio.sleep(output.pings / 10)
        return web.json_response(message)

    def _refusal(self, headers, body):
        named, config = headers.get("anthropic-workspace-id"), body["output_config"]
        forced = body.get("tool_choice", {}).get("type") in ("any", "tool")
        for status, message, holds in (
            (401, "invalid key", headers.get("Authorization") != f"Bearer {KEY}"),
            (400, "This request must include the anthropic-workspace-id header.", self.workspace and named is None),
            (404, "Workspace not found.", named != self.workspace),
            (404, f"model: {body['model']}", body["model"] not in MODELS),
            (400, "tool_choice cannot be forced", forced),
            (400, "prefill is not supported", body["messages"][-1]["role"] != "user"),
            (400, "sampling is not supported", body.keys() & {"temperature", "top_p", "top_k"}),
            (
                400,
                "This model does not support the effort parameter.",
                body["model"] in WITHOUT_EFFORT and "effort" in config,
            ),
            (400, "; ".join(faults := schema_faults(_schema(body))), faults),
            (529, "Overloaded", self.down),
        ):
            if holds:
                return Raw(status=status, message=message)
        return self.account


async def _stream(request, message, output):
    start = message | {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    begun = _event("message_start", message=start) + b"".join(
        event for index, block in enumerate(message["content"]) for event in _block(index, block)
    )
    usage = {"output_tokens": message["usage"]["output_tokens"]}
    end = _event("message_delta", delta={"stop_reason": message["stop_reason"]}, usage=usage) + _event("message_stop")
    if not (output.pings or output.breaks):
        return web.Response(body=begun + end, content_type="text/event-stream")
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    with suppress(ConnectionError):
        await response.prepare(request)
        await response.write(begun)
        for _ in range(output.pings):
            await asyncio.sleep(0.1)
            await response.write(_event("ping"))
        match output.breaks:
            case None:
                await response.write(end)
            case "dropped":
                request.transport.close()
            case "silent":
                await asyncio.sleep(3600)
            case int(status):
                await response.write(_event("error", error={"type": ERRORS[status], "message": output.message}))
    return response


def _block(index, block):
    name, kind, key = {
        "text": ("text", "text_delta", "text"),
        "thinking": ("signature", "signature_delta", "signature"),
        "tool_use": ("input", "input_json_delta", "partial_json"),
    }[block["type"]]
    whole = json.dumps(block[name]) if name == "input" else block[name]
    yield _event("content_block_start", index=index, content_block=block | {name: type(block[name])()})
    half = 0 if name == "signature" else len(whole) // 2
    for piece in filter(None, (whole[:half], whole[half:])):
        yield _event("content_block_delta", index=index, delta={"type": kind, key: piece})
    yield _event("content_block_stop", index=index)


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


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


def plain_answer(asked):
    if "request" not in asked.data:
        return ""
    request = asked.data["request"]
    guess = route(request, datetime.fromisoformat(asked.data["now"]))
    tools = {
        "review": tool_use("review", ref=request[:200]),
        "forget_words": tool_use("offer_to_forget", what="matching", words=[guess.argument]),
    }
    if guess.skill in tools:
        return "Here." if asked.results else tools[guess.skill]
    texts = {row["id"]: row.get("text") or row.get("title", "") for row in asked.data["evidence"]}
    found = [f"{text} [{label}]" for label, text in texts.items() if coverage(keywords(request), text)]
    return "\n\n".join(found) or "I found nothing."


def _error(raw):
    error = {"type": ERRORS.get(raw.status, "api_error"), "message": raw.message}
    body = {"type": "error", "error": error | ({"details": {"error_code": raw.code}} if raw.code else {})}
    return web.json_response(body, status=raw.status, headers={"retry-after-ms": str(raw.retry_after * 1000)})
