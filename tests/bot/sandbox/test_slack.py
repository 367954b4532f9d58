"""The Slack sandbox, driven by the real SDK and Bolt."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.sandbox.slack import SlackSandbox, shown_text

SCOPES = ["app_mentions:read", "chat:write", "commands", "reactions:write", "users:read", "im:history"]
SCOPES += ["channels:history", "channels:read", "groups:history", "groups:read"]
EVENTS = ["app_mention", "app_home_opened", "message.im", "message.channels", "message.groups", "user_change"]
EVENTS += ["member_joined_channel", "member_left_channel", "channel_shared", "group_left"]


class Clock:
    now = datetime(2026, 3, 2, tzinfo=UTC)

    def __call__(self):
        return self.now


class Bot:
    """A Bolt app that keeps what it hears, and acks with `answer`."""

    def __init__(self, client):
        self.heard, self.answer, self.deaf = [], {}, False
        self.app = AsyncApp(client=client, process_before_response=True, ignoring_self_events_enabled=False)

        @self.app.use
        async def hear(body, ack):
            self.heard.append(body)
            if self.deaf:
                raise RuntimeError("No ack")
            return await ack(**self.answer)

    def events(self):
        events = [body["event"] for body in self.heard]
        self.heard.clear()
        return events

    async def respond(self, **body):
        url = next(each["response_url"] for each in reversed(self.heard) if "response_url" in each)
        return (await AsyncWebhookClient(url).send_dict(body)).status_code


@asynccontextmanager
async def running(slack, app):
    handler = AsyncSocketModeHandler(app, slack.app_token)
    handler.client.proxy = None
    await handler.connect_async()
    await slack.connected()
    try:
        yield
    finally:
        await handler.close_async()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def slack(clock, monkeypatch):
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
        monkeypatch.delenv(name, raising=False)
    async with SlackSandbox(clock, SCOPES, EVENTS) as slack:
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


@pytest.fixture
async def bot(slack, client):
    bot = Bot(client)
    async with running(slack, bot.app):
        yield bot


def plain(text):
    return {"type": "plain_text", "text": text}


def words(text):
    return {"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}


def rich(*elements):
    return {"type": "rich_text", "elements": list(elements)}


def row(*ids, value="v"):
    elements = [{"type": "button", "action_id": id, "text": plain("Go"), "value": value} for id in ids]
    return {"type": "actions", "elements": elements}


def field(id, kind, **more):
    element = {"type": kind, "action_id": id, **more}
    return {"type": "input", "block_id": id, "label": plain(id), "element": element}


def modal(*blocks):
    return {"type": "modal", "title": plain("Edit"), "submit": plain("Save"), "blocks": list(blocks)}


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
        ("conversations.info", {"channel": "DU1"}, "missing_scope"),
        ("conversations.info", {"channel": "G2"}, "channel_not_found"),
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


async def test_lists_are_paged_and_hide_private_channels_without_the_bot(slack, client):
    slack.page_size = 1
    pages = await client.users_conversations(user="U1", types="public_channel,private_channel")
    assert [page["channels"][0]["id"] async for page in pages] == ["C1", "G1", "C2"]
    pages = await client.conversations_members(channel="C1")
    assert [page["members"] async for page in pages] == [["U1"], ["U2"], ["UDAYBOOK"]]
    assert slack.scopes_used == {"channels:read", "groups:read"}


async def test_a_locale_is_given_only_when_asked_for(client):
    assert "locale" not in (await client.users_info(user="U1"))["user"]
    assert (await client.users_info(user="U1", include_locale=True))["user"]["locale"] == "ko-KR"


async def test_a_failure_can_follow_its_effect(slack, client):
    slack.fail("chat.postMessage", after_effect=True)
    assert (await refusal(client.chat_postMessage(channel="U1", text="Hi"))).status_code == 500
    await client.chat_postMessage(channel="U1", text="Hi")
    assert [(shown.to, shown.channel, shown.user) for shown in slack.take()] == [("dm", "DU1", "U1")] * 2


async def test_a_rate_limit_lifts_when_it_says(slack, client, clock):
    slack.rate_limits = True
    for _ in range(20):
        await client.users_list()
    response = await refusal(client.users_list())
    assert response.status_code == 429
    clock.now += timedelta(seconds=int(response.headers["Retry-After"]))
    assert (await client.users_list())["ok"]


async def test_take_gives_each_post_once_in_its_final_form(slack, client):
    kept, gone = [(await client.chat_postMessage(channel="C1", text="…"))["ts"] for _ in range(2)]
    await client.chat_update(channel="C1", ts=kept, text="Fallback", blocks=[rich(words("Done")), row("undo:1")])
    await client.chat_delete(channel="C1", ts=gone)
    await client.chat_postEphemeral(channel="C1", user="U1", thread_ts=kept, text="The thread has no replies")
    [shown] = slack.take()
    assert (shown.text, shown.buttons) == ("Done", ("undo",))
    assert (await refusal(client.chat_update(channel="C1", ts=kept, text="x" * 4001)))["error"] == "msg_too_long"
    assert slack.take() == []


def test_rich_text_is_shown_in_slacks_text_form():
    link = {"type": "link", "url": "https://example.com/?a&b", "text": "<it>"}
    quote = words("a\nb") | {"type": "rich_text_quote"}
    section = {"type": "rich_text_section", "elements": [{"type": "user", "user_id": "U1"}, link]}
    blocks = [rich(section, {"type": "rich_text_list", "elements": [words("x & y")]}, quote), row("done")]
    assert shown_text(blocks) == "<@U1><https://example.com/?a&amp;b|&lt;it&gt;>\n• x &amp; y\n> a\n> b"


async def test_a_mention_is_encoded_and_comes_as_two_events_each_retried(slack, bot):
    await slack.say("U1", "@Daybook @민지님 #web a<b x@sam.io @here https://example.com/a.", channel="C1", twice=True)
    assert len({body["event_id"] for body in bot.heard}) == 2
    events = bot.events()
    assert sorted(event["type"] for event in events) == ["app_mention"] * 2 + ["message"] * 2
    assert events[0]["text"] == "<@UDAYBOOK> <@U1>님 <#C1|web> a&lt;b x@sam.io <!here> <https://example.com/a>."


async def test_a_listener_can_reply_and_react(slack, client):
    app = AsyncApp(client=client, process_before_response=True)

    @app.event("message")
    async def reply(event, say, client):
        await client.reactions_add(channel=event["channel"], timestamp=event["ts"], name="eyes")
        await say("Noted", thread_ts=event["ts"])

    async with running(slack, app):
        message = await slack.say("U1", "Hello")
    assert [(shown.text, shown.thread) for shown in slack.take()] == [("Noted", message.ts)]
    assert slack.reactions(message) == {"eyes"}
    again = client.reactions_add(channel="DU1", timestamp=message.ts, name="eyes")
    assert (await refusal(again))["error"] == "already_reacted"


async def test_the_bot_hears_its_own_posts_and_nothing_where_it_is_absent(slack, client, bot):
    await client.chat_postMessage(channel="C1", text="Mine")
    await slack.say("U1", "@daybook unheard", channel="C2")
    await slack.say("U1", "Heard")
    assert {event["text"]: "bot_id" in event for event in bot.events()} == {"Mine": True, "Heard": False}
    with pytest.raises(ValueError, match="not in G1"):
        await slack.say("U2", "Hi", channel="G1")


async def test_a_deleted_parent_leaves_a_tombstone(slack, client, bot):
    parent = await slack.say("U1", "First", channel="C1")
    reply = await slack.say("U2", "Second", channel="C1", thread=parent)
    last = await slack.say("U2", "Third", channel="C1", thread=reply)
    assert bot.events()[-1]["thread_ts"] == parent.ts
    await slack.edit(reply, "@daybook Changed")
    await slack.delete(last)
    await slack.delete(parent)
    changed, mention, deleted, tombstone = bot.events()
    assert changed["message"]["ts"] == reply.ts != changed["ts"]
    assert "edited" in mention
    assert deleted["deleted_ts"] == last.ts
    assert tombstone["message"]["subtype"] == "tombstone"
    assert len((await client.conversations_history(channel="C1"))["messages"]) == 2  # with its creator's joining
    assert len((await client.conversations_replies(channel="C1", ts=parent.ts))["messages"]) == 2


async def test_changes_to_people_and_channels_are_announced(slack, bot):
    await slack.put_user("U1", tz="Asia/Seoul")
    await slack.put_channel("C1", kind="private")
    await slack.put_channel("C1", members=["U1"])
    await slack.put_channel("C1", kind="shared")
    assert bot.heard[-1]["is_ext_shared_channel"]
    await slack.put_channel("C1", bot=False)
    await slack.put_channel("C3")
    assert [event.get("subtype", event["type"]) for event in bot.events()] == [
        "user_change",
        "channel_convert_to_private",
        "member_left_channel",
        "channel_shared",
        "group_left",
        "member_joined_channel",
    ]


async def test_an_unacked_event_reaches_the_next_app(slack, client):
    first, second = Bot(client), Bot(client)
    first.deaf, slack.ack_timeout = True, 0.2
    async with running(slack, first.app):
        with pytest.raises(TimeoutError):
            await slack.say("U1", "Hello")
    slack.ack_timeout = 10
    async with running(slack, second.app):
        await slack.redeliver()
        await slack.redeliver()
    assert [event["text"] for event in second.events()] == ["Hello"]


async def test_the_app_returns_after_a_dropped_socket(slack, bot):
    await slack.drop_socket()
    await asyncio.wait_for(slack.connected(), 15)
    await slack.say("U1", "Still there?")
    assert [event["text"] for event in bot.events()] == ["Still there?"]


async def test_a_commands_response_url_works_five_times_and_replaces_nothing(slack, bot):
    bot.answer = {"text": "Working"}
    await slack.command("U1", "/worklog @sam", channel="C2", twice=True)
    assert (bot.heard[0]["command"], bot.heard[0]["text"]) == ("/worklog", "<@U2|sam>")
    assert [await bot.respond(text=f"Try {n}", replace_original=True) for n in range(6)] == [200] * 5 + [404]
    assert sorted(shown.text for shown in slack.take()) == [*(f"Try {n}" for n in range(5)), "Working"]


async def test_triggers_and_response_urls_expire(slack, client, bot, clock):
    await slack.command("U1", "/today")
    clock.now += timedelta(minutes=31)
    late = client.views_open(trigger_id=bot.heard[0]["trigger_id"], view=modal())
    assert (await refusal(late))["error"] == "expired_trigger_id"
    assert await bot.respond(text="Late") == 404


async def test_a_click_presses_the_newest_button_that_the_person_sees(slack, client, bot):
    await client.chat_postMessage(channel="C1", text="Old", blocks=[row("done:1", "done:2")])
    await client.chat_postEphemeral(channel="C1", user="U1", text="New", blocks=[row("done:3")])
    await slack.click("U2", "done")
    await slack.click("U1", "done")
    clicks = [(body["actions"][0]["action_id"], "message" in body) for body in bot.heard if "actions" in body]
    assert clicks == [("done:2", True), ("done:3", False)]
    await bot.respond(delete_original=True)
    assert [shown.to for shown in slack.take()] == ["channel"]
    with pytest.raises(LookupError):
        await slack.click("U3", "done")


async def test_a_modal_stays_open_until_its_values_are_accepted(slack, client, bot):
    await slack.shortcut("U1", "remember", await slack.say("U2", "Hi", channel="C1"))
    option = {"text": plain("A"), "value": "a"}
    view = modal(field("day", "datepicker", initial_date="2026-03-06"), field("tags", "checkboxes", options=[option]))
    await client.views_open(trigger_id=bot.heard[-1]["trigger_id"], view=view)
    bot.answer = {"response_action": "errors", "errors": {"day": "Too soon"}}
    assert await slack.submit("U1", {"tags": ["a"]}) == bot.answer
    values = bot.heard[-1]["view"]["state"]["values"]
    assert values["day"]["day"]["selected_date"] == "2026-03-06"
    assert values["tags"]["tags"]["selected_options"] == [option]
    bot.answer = {}
    await slack.submit("U1", {"tags": ["a"]})
    assert slack.modals == {}


async def test_the_home_dispatches_its_inputs_and_menus(slack, client, bot):
    menu = {"type": "overflow", "action_id": "more", "options": [{"text": plain("Drop"), "value": "drop:7"}]}
    search = field("search", "plain_text_input") | {"dispatch_action": True}
    blocks = [search, {"type": "section", "text": plain("Guide"), "accessory": menu}]
    await client.views_publish(user_id="U1", view={"type": "home", "blocks": blocks})
    await slack.open_home("U1")
    await slack.enter("U1", "search", "guide")
    await slack.click("U1", "drop", value="7")
    opened, entered, clicked = bot.heard
    assert opened["event"]["view"] == slack.homes["U1"]
    assert entered["actions"][0]["value"] == "guide"
    assert clicked["actions"][0]["selected_option"]["value"] == "drop:7"
    assert "response_url" not in clicked
