"""The Slack sandbox refuses what Slack refuses. Other tests would pass in vain if it did not."""

from datetime import UTC, datetime

import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.sandbox.slack import SlackSandbox

SCOPES = ["app_mentions:read", "chat:write", "commands", "reactions:write", "users:read", "im:history"]
SCOPES += ["channels:history", "channels:read", "groups:history", "groups:read"]
EVENTS = ["app_mention", "app_home_opened", "message.im", "message.channels", "message.groups", "user_change"]
EVENTS += ["member_joined_channel", "member_left_channel", "channel_shared", "group_left"]


@pytest.fixture
async def slack(monkeypatch):
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
        monkeypatch.delenv(name, raising=False)
    async with SlackSandbox(lambda: datetime(2026, 3, 2, tzinfo=UTC), SCOPES, EVENTS) as slack:
        await slack.put_user("U1", name="민지", locale="ko-KR")
        await slack.put_channel("C1", name="web")
        await slack.put_user("U2", name="Sam")
        await slack.put_user("U3", name="Noor", guest=True)
        await slack.put_channel("G1", kind="private", members=["U1"])
        await slack.put_channel("C2", bot=False)
        await slack.put_channel("G2", kind="private", bot=False)
        yield slack


@pytest.fixture
def client(slack):
    return AsyncWebClient(slack.bot_token, base_url=slack.api_url)


def plain(text):
    return {"type": "plain_text", "text": text}


def words(text):
    return {"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}


def rich(*elements):
    return {"type": "rich_text", "elements": list(elements)}


def row(*ids, value="v"):
    elements = [{"type": "button", "action_id": id, "text": plain("Go"), "value": value} for id in ids]
    return {"type": "actions", "elements": elements}


async def refusal(call):
    with pytest.raises(SlackApiError) as caught:
        await call
    return caught.value.response


@pytest.mark.parametrize(
    ("method", "args", "error"),
    [
        ("auth.test", {"token": "xoxb-wrong"}, "invalid_auth"),
        ("apps.connections.open", {}, "not_allowed_token_type"),
        ("chat.shout", {}, "unknown_method"),
        ("conversations.open", {"users": "U1"}, "missing_scope"),
        ("conversations.members", {"channel": "DU1"}, "missing_scope"),
        ("conversations.members", {"channel": "G2"}, "channel_not_found"),
        ("conversations.history", {"channel": "C2"}, "not_in_channel"),
        ("users.info", {"user": "U9"}, "user_not_found"),
        ("chat.postMessage", {"channel": "C1"}, "no_text"),
        ("chat.postMessage", {"channel": "C1", "blocks": "["}, "invalid_blocks_format"),
        ("chat.postEphemeral", {"channel": "G1", "user": "U2", "text": "Hi"}, "user_not_in_channel"),
    ],
)
async def test_a_bad_call_is_refused_with_http_200(client, method, args, error):
    response = await refusal(client.api_call(method, data=args))
    assert (response.status_code, response["error"]) == (200, error)


@pytest.mark.parametrize(
    ("blocks", "error"),
    [
        ([{"type": "divider"}] * 51, "invalid_blocks"),
        ([{"type": "divider", "block_id": "a"}] * 2, "invalid_blocks"),
        ([{"type": "header", "text": plain("x" * 151)}], "invalid_blocks"),
        ([{"type": "section", "text": "bare"}], "invalid_blocks"),
        ([row("done", "done")], "invalid_blocks"),
        ([row("done", value="x" * 2001)], "invalid_blocks"),
        ([rich(words(""))], "invalid_blocks"),
        ([rich(words("x" * 13_001))], "msg_blocks_too_long"),
    ],
)
async def test_blocks_past_a_limit_are_refused(slack, client, blocks, error):
    assert (await refusal(client.chat_postMessage(channel="C1", text="Hi", blocks=blocks)))["error"] == error
    assert slack.take() == []
