"""An OpenAI-compatible model and remote embedders, on loopback."""

import json

import pytest
from aiohttp import web

from bot.skills.home.status import read_status
from memory.sql.locks import Locks
from tests.support.scripted_reader import NOTHING, claim


@pytest.fixture
async def server():
    class Server:
        def __init__(self):
            self.replies, self.chats, self.embedded, self.down = [], [], [], False
            self.most_output, self.usage = 100_000, None

    state = Server()

    async def chat(request):
        state.chats.append(await request.json())
        if state.chats[-1].get("max_completion_tokens", 0) > state.most_output:
            error = {"message": "max_tokens is too large", "type": "invalid_request_error", "code": "invalid_value"}
            return web.json_response({"error": error}, status=400)
        reply = state.replies.pop(0)
        calls = [{"id": "c1", "type": "function", "function": reply}] if "name" in reply else None
        message = {
            "role": "assistant",
            "content": None if calls else reply.get("text") or json.dumps(reply),
            "tool_calls": calls,
        }
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
        return web.json_response({"choices": [choice], "usage": state.usage})

    async def embeddings(request):
        if state.down:
            raise web.HTTPServiceUnavailable
        body = await request.json()
        state.embedded += [(body["model"], text) for text in body["input"]]
        padding = [0.1] * len(body["model"])  # each model has another size
        rows = [
            {"index": n, "embedding": [float("kiln" in text or "oven" in text), *padding]}
            for n, text in enumerate(body["input"])
        ]
        return web.json_response({"data": rows[::-1]})

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", chat), web.post("/v1/embeddings", embeddings)])
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    state.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    yield state
    await runner.cleanup()


async def test_an_openai_compatible_model_learns_and_answers_with_tools(open_team, server):
    team = await open_team(daybook_provider="ollama", daybook_model="qwen", openai_base_url=server.url)
    server.replies.append(NOTHING | {"claims": [claim("we use Valkey", "U1", kind="decision", message="m1")]})
    assert "we use Valkey · decision" in await team.say("U1", "From now on we use Valkey")
    server.replies += [
        NOTHING | {"asks": ["m2"]},
        {"name": "search", "arguments": '{"query": "Valkey"}'},
        {"name": "remind", "arguments": '{"text": "flush it", "when": {"unit": "hour", "count": 1}}'},
        {"text": "We use Valkey [E8]."},
        {"text": "We use Valkey [E1]."},
    ]
    reply = await team.say("U1", "what is the cache?", at="03-03 10:00")
    assert reply.text.startswith("We use Valkey <https") and "Reminder set: flush it" in reply
    assert server.chats[-2]["messages"][-1]["role"] == "tool" and "response_format" not in server.chats[-1]
    assert server.chats[0]["response_format"]["json_schema"]["schema"]["additionalProperties"] is False


async def test_another_providers_cached_tokens_are_charged_at_their_price(open_team, server):
    team = await open_team(daybook_provider="openai", daybook_model="claude-sonnet-5-6", openai_base_url=server.url)
    server.replies.append(NOTHING)
    server.usage = {"prompt_tokens": 1000, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 900}}
    await team.say("U1", "The kiln is hot")
    assert await team.services.spending.today() == pytest.approx((100 * 2 + 900 * 0.2) / 1e6)


async def test_another_providers_output_is_limited_if_it_allows_and_is_charged_even_with_no_count(open_team, server):
    team = await open_team(daybook_provider="openai", daybook_model="other", openai_base_url=server.url)
    server.replies += [NOTHING] * 3
    server.usage = {"prompt_tokens": 1000, "completion_tokens": 200}
    await team.say("U1", "The kiln is hot")
    assert await team.services.spending.today() == pytest.approx(0.015 + 0.015)
    server.most_output, server.usage = 16_384, None
    for words in ("The kiln is cooling", "The kiln is cold"):
        await team.say("U1", words)
    assert [chat.get("max_completion_tokens") for chat in server.chats] == [24_000, 24_000, None, None]
    (spent,) = (await read_status(team.services)).usage
    assert spent.calls == 3 and 0.1 < spent.dollars < 1


async def test_ollama_needs_no_budget(open_team, server):
    team = await open_team(
        daybook_provider="ollama", daybook_model="qwen", openai_base_url=server.url, daybook_daily_budget=0
    )
    server.replies.append(NOTHING)
    await team.say("U1", "The kiln is hot")
    assert [(spent.calls, spent.dollars) for spent in (await read_status(team.services)).usage] == [(1, 0)]


async def test_a_new_embedder_embeds_everything_anew_and_an_outage_falls_back_on_keywords(open_team, server):
    team = await open_team(
        model=False, daybook_embedder="voyage", voyage_api_key="fictional", voyage_base_url=server.url
    )
    for words in ("the kiln is booked", "the lathe is free"):
        await team.say("U1", words, "C2")
    await open_team.close()
    async with Locks(team.home, "daybook").hold("embed"):
        team = await open_team(
            model=False, daybook_embedder="openai", openai_base_url=server.url, daybook_embedding_model="other"
        )
        assert await team.hits("U1", "oven") == []  # not yet embedded by this one, and never compared with the old
    await team.step(job="sweep", at="03-03 10:00")
    assert sum(model == "other" and "Sam" in text for model, text in server.embedded) == 2
    assert "kiln" in (await team.play(user="U1", recall="oven")).hits[0]["text"]
    await open_team.close()
    team = await open_team(
        model=False, daybook_embedder="openai", openai_base_url=server.url, daybook_embedding_model="other"
    )
    await team.say("U1", "said after a restart", "C2", at="03-04 10:00")
    assert "after a restart" in server.embedded[-1][1]
    server.down = True
    reply = await team.say("U1", "is the lathe free?")
    assert "the lathe is free" in reply and "keyword only" in reply
