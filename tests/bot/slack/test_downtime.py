"""After an outage, Daybook reads what it missed, and answers only what is still fresh."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta
from itertools import count

import aiohttp
import pytest
from sqlalchemy import Engine, event

from bot.api.http import listening
from bot.sandbox.slack.limits import Refusal
from bot.skills.home.status import read_status
from bot.slack.messages import Messages
from memory.domain.episodes import Role
from tests.support.team import seoul


@asynccontextmanager
async def outage(team, until):
    """Slack loses every event meanwhile. Yields the list of what the bot posts once it is back."""
    await team.job("beat")
    replies, team.slack.delivering = [], False
    yield replies
    team.slack.delivering = True
    await team.play(at=until)
    replies += (await team.job("beat")).all


async def stored(team):
    view = await team.services.memory.everywhere()
    return {episode.text for episode in await view.episodes(roles=[Role.STATEMENT])}


async def test_what_was_said_edited_and_deleted_in_an_outage_is_caught_up(team):
    team.slack.page_size = 2
    for key, text in (("kept", "The kiln is warm"), ("edited", "The code is quince"), ("deleted", "The key is medlar")):
        await team.say("U1", text, "C2", id=key)
    await team.say("U2", "답글은 살구입니다", "C2", thread="kept", id="reply")
    await team.say("U1", "The shed holds damsons", "C2", id="parent")
    await team.say("U2", "창고는 따뜻합니다", "C2", thread="parent")
    await team.play(at="03-03 09:00")
    async with outage(team, "03-03 15:00") as replies:
        await team.say("U2", "금요일까지 안내 페이지를 공개하겠습니다", "C2")
        await team.say("U3", "The shed has a new lock", "C2", thread="parent")
        await team.say("U1", "I'll write the release notes by Friday")
        await team.say("U1", "Nobody listens in this channel", "C1")
        await team.play(edit="edited", say="The code is pear")
        for key in ("deleted", "reply", "parent"):
            await team.play(delete=key)
    assert replies == []
    assert await stored(team) == {
        "The kiln is warm",
        "The code is pear",
        "창고는 따뜻합니다",
        "금요일까지 안내 페이지를 공개하겠습니다",
        "The shed has a new lock",
        "I'll write the release notes by Friday",
    }
    assert (await team.promise("U2"))["target_date"] == "2026-03-06"
    assert [team.holds(word) for word in ("quince", "medlar", "살구", "damsons")] == [[]] * 4


async def test_only_a_fresh_request_is_answered_and_none_twice(team):
    await team.mention("U1", "I'll book the kiln by Friday")
    async with outage(team, "03-02 14:10") as replies:
        await team.mention("U3", "who books the kiln?")
        await team.say("U2", "가마 예약 어떻게 됐나요?")
        await team.mention("U2", "is the kiln booked?", at="03-02 14:00", id="fresh")
    assert [reply.thread for reply in replies] == [team.stage.messages["fresh"].ts]
    async with outage(team, "03-02 14:15") as again:
        pass
    assert again == []


async def test_a_question_that_slack_itself_delivers_hours_late_is_not_answered(team):
    assert not await team.mention("U1", "who books the kiln?", at="03-02 18:00", sent=seoul("03-02 11:00"))


async def test_a_wish_for_privacy_in_an_outage_is_heeded_however_old(team):
    async with outage(team, "03-04 10:00"):
        await team.say("U1", "opt out")
        await team.say("U1", "The code is quince", "C2")
        await team.say("U2", "가마는 따뜻합니다", "C2", id="top")
        await team.mention("U2", "오프 더 레코드", "C2", thread="top")
        await team.say("U3", "The key is medlar", "C2", thread="top")
        await team.say("U3", "The shed is open", "C2")
    assert await stored(team) == {"The shed is open"}


async def test_nothing_is_read_from_before_the_install_or_before_a_channel_was_told(team):
    team.slack.delivering = False
    await team.say("U1", "The code is quince", "C2")
    team.slack.delivering = True
    await team.play(at="03-02 11:00")
    await team.job("beat")
    await team.say("U1", "The key is medlar", "C1")
    await team.say("U1", "/daybook listen on", "C1")
    async with outage(team, "03-02 12:00"):
        await team.say("U1", "The shed is open", "C1")
    assert await stored(team) == {"The shed is open"}


@pytest.mark.parametrize(("error", "later"), [("internal_error", True), ("not_in_channel", False)])
async def test_a_channel_that_cannot_be_read_loses_nothing_and_holds_up_no_other(team, monkeypatch, error, later):
    history = team.slack._api._methods["conversations.history"][1]

    async def failing(arguments):
        if arguments["channel"] == "C2":
            raise Refusal(error)
        return await history(arguments)

    await team.say("U1", "The kiln is warm", "C2")
    with monkeypatch.context() as patch:
        patch.setitem(team.slack._api._methods, "conversations.history", (None, failing))
        async with outage(team, "03-02 12:00"):
            await team.say("U1", "The shed is open", "C2")
            await team.say("U1", "I'll fire the glaze")
    assert await stored(team) == {"The kiln is warm", "I'll fire the glaze"}
    await team.play(at="03-02 12:01")
    await team.job("watch")
    assert ("The shed is open" in await stored(team)) == later


async def test_a_message_that_failed_after_its_ack_is_read_from_the_history(team):
    team.services.directory.last_seen.clear()
    team.slack.fail("users.info")
    await team.slack.say("U3", "The shed is open", channel="C2")
    await team.settle()
    assert await stored(team) == set()
    await team.play(at="03-02 10:06")
    await team.job("watch")
    assert await stored(team) == {"The shed is open"}


@pytest.mark.parametrize("deaf", ["local", "another"])
async def test_what_went_to_a_deaf_replica_is_caught_up_though_another_was_hearing(team, deaf):
    async def others(**replicas):
        await team.services.presence.set("", heard_until=team.stage.clock.now, replicas=replicas)

    await team.job("beat")
    began, team.slack.delivering = team.stage.clock.now, False
    await team.say("U1", "The shed is open", "C2")
    for _ in range(2):
        team.stage.clock.now += timedelta(seconds=15)
        await others(another=began if deaf == "another" else team.stage.clock.now)
        if deaf == "another":
            await team.job("beat")
    await team.job("beat")
    assert await stored(team) == {"The shed is open"}


async def test_a_missed_wish_neither_undoes_a_newer_one_nor_spares_what_overtook_it(team):
    await team.say("U3", "The kiln is warm", "C2", id="top")
    async with outage(team, "03-02 15:00"):
        await team.say("U1", "resume")
        await team.mention("U3", "on the record", "C2", thread="top")
        await team.say("U2", "기록 거부")
        await team.say("U3", "pause 1h")
        team.slack.delivering = True
        await team.say("U1", "/daybook optout", at="03-02 14:00")
        await team.mention("U3", "isolate this thread", "C2", thread="top")
        await team.say("U2", "창고 암호는 살구입니다", "C2")
        await team.say("U3", "The shed is open", "C2")
    assert await stored(team) == {"The kiln is warm", "The shed is open"}
    assert (await team.services.people.get("U1")).opted_out
    assert [options.holds for options in (await team.services.threads.all()).values()] == [{"U3": "isolated"}]


@pytest.mark.parametrize("invited_again", [False, True])
async def test_removal_from_a_channel_and_deactivation_in_an_outage_count(team, invited_again):
    await team.say("U3", "/daybook token")
    async with outage(team, "03-02 12:00"):
        await team.slack.put_channel("C2", bot=False)
        await team.slack.say("U1", "The code is quince", channel="C2")
        await team.slack.put_channel("C2", bot=invited_again)
        await team.slack.put_user("U3", deactivated=True)
        team.services.directory.changed()
    assert await stored(team) == set()
    assert not (await team.services.channels.get("C2")).listen
    assert not (await team.services.people.get("U3")).tokens


async def test_a_dead_connection_shows_as_unhealthy_until_it_is_back(team):
    socket = team.daybook.socket
    socket.client.ping_interval = 0.5

    async def ask(path):
        async with aiohttp.request("GET", f"http://127.0.0.1:{port}{path}") as response:
            return response.status, await response.text()

    async with listening(team.services, "127.0.0.1", 0, socket) as port:
        assert [(await ask(path))[0] for path in ("/healthz", "/readyz")] == [200, 200]
        team.slack.fail("apps.connections.open", error="invalid_auth")
        await socket.client.aiohttp_client_session.close()
        await team.slack.drop_socket()
        assert await ask("/readyz") == (503, '{"slack":false,"journal":true,"graph":true}')
        assert (await ask("/healthz"))[0] == 200  # Slack drops each connection now and then
        team.stage.clock.now += timedelta(minutes=1)
        assert (await ask("/healthz"))[0] == 503
        assert "daybook_slack_connected 0.0" in (await ask("/metrics"))[1]
        await asyncio.wait_for(team.slack.connected(), 60)
        assert "Noted" in await team.mention("U1", "I'll book the kiln")
        assert (await ask("/healthz"))[0] == 200


@pytest.fixture
def unpaced(monkeypatch):
    monkeypatch.setattr("bot.slack.history.PAUSE_SECONDS", 0)


async def test_old_messages_are_checked_against_slack_after_an_outage(team, unpaced):
    team.slack.page_size = 2
    await team.say("U1", "The first word is fig", id="first")
    await team.say("U1", "The kiln is warm", "C2", id="top")
    await team.say("U2", "답글은 살구입니다", "C2", thread="top", id="reply")
    await team.say("U3", "The glaze is blue", "C2", thread="top", id="other")
    for key, text in (("edited", "The code is quince"), ("deleted", "The key is medlar"), ("quiet", "The shed is red")):
        await team.say("U1", text, "C2", id=key)
    await team.play(at="05-04 09:00")
    async with outage(team, "05-04 15:00"):
        for key in ("first", "reply", "deleted"):
            await team.play(delete=key)
        await team.play(edit="edited", say="The code is pear")
        await team.play(edit="other", say="The glaze is green")
        await team.say("U3", "It has a new lock", "C2", thread="quiet")
    kept = {"The kiln is warm", "The glaze is green", "The code is pear", "The shed is red", "It has a new lock"}
    assert await stored(team) == kept
    assert [team.holds(word) for word in ("is fig", "살구", "medlar", "quince")] == [[]] * 4


@pytest.mark.parametrize(("days", "until"), [(30, "05-04"), (2, "03-06")])
async def test_history_that_slack_has_expired_is_not_taken_for_deleted(team, unpaced, days, until):
    await team.say("U1", "The kiln is warm", "C2", id="top")
    await team.say("U2", "The glaze is blue", "C2", thread="top")
    await team.say("U1", "The shed is red")
    await team.say("U1", "The door is new", "C2", at=f"{until} 08:00")
    await team.say("U1", "The key is medlar", "C2", id="deleted")
    team.slack.keep_history(timedelta(days))
    async with outage(team, f"{until} 15:00"):
        await team.play(delete="deleted")
    assert await stored(team) == {"The kiln is warm", "The glaze is blue", "The shed is red", "The door is new"}


async def test_the_check_goes_newest_first_and_resumes_where_it_stopped(team, unpaced, monkeypatch):
    for number in range(8):
        await team.say("U1", f"line {number}", "C2", id=str(number))
    await team.play(at="05-04 09:00")
    history, asked = team.slack._api._methods["conversations.history"][1], []

    async def failing(arguments):
        if "latest" in arguments and len(asked) == 2 and broken:
            raise Refusal("internal_error")
        asked.extend([arguments["latest"]] if "latest" in arguments else [])
        return await history(arguments)

    monkeypatch.setitem(team.slack._api._methods, "conversations.history", (None, failing))
    team.slack.page_size, broken = 2, True
    async with outage(team, "05-04 15:00"):
        for key in ("0", "7"):
            await team.play(delete=key)
    assert await stored(team) == {f"line {number}" for number in range(7)}
    broken = False
    await team.job("recheck")
    assert await stored(team) == {f"line {number}" for number in range(1, 7)}
    assert asked == sorted(set(asked), reverse=True)


async def test_a_long_history_is_read_to_its_end_though_every_other_call_fails(team, monkeypatch):
    history, calls = team.slack._api._history, count()

    async def failing(arguments):
        if arguments["channel"] == "C2" and next(calls) % 2:
            raise Refusal("internal_error")
        return await history(arguments)

    monkeypatch.setitem(team.slack._api._methods, "conversations.history", (None, failing))
    team.slack.page_size = 2
    async with outage(team, "03-02 15:00"):
        for number in range(6):
            await team.say("U1", f"line {number}", "C2")
    assert await stored(team) == {f"line {number}" for number in range(6)}
    assert not await team.services.jobs.failures.all()


async def fails_after_its_ack(team, monkeypatch, text, table="episodes"):
    def full(connection, cursor, statement, *_):
        if statement.startswith(f"INSERT INTO {table} "):
            raise OSError("no space left")

    event.listen(Engine, "before_cursor_execute", full)
    try:
        with monkeypatch.context() as patch:
            patch.setattr(Messages, "knows", lambda *_: False)
            await team.say("U1", text, "C2")
    finally:
        event.remove(Engine, "before_cursor_execute", full)


async def test_a_request_whose_reply_could_not_be_noted_as_owed_is_still_answered(team, monkeypatch):
    await fails_after_its_ack(team, monkeypatch, "@daybook I'll book the kiln", "outbox")
    await team.play(at="03-02 10:01")
    assert "book the kiln" in (await team.job("watch")).text


async def test_many_messages_that_could_not_be_stored_are_read_again_as_soon_as_one(team, monkeypatch):
    for number in range(8):
        await fails_after_its_ack(team, monkeypatch, f"line {number}")
    assert not await stored(team)
    await team.play(at="03-02 10:01")
    await team.job("watch")
    assert await stored(team) == {f"line {number}" for number in range(8)}


async def test_a_failure_that_comes_while_its_job_runs_is_still_owed_after_it(team):
    jobs = team.services.jobs
    jobs.handlers["history"] = lambda key: jobs.failures.record("history", key, OSError(), tried=False)
    await jobs.failures.record("history", "C2:0", OSError())
    await jobs.run("history", "C2:0")
    assert await jobs.failures.keys("history") == {"C2:0"}


async def test_a_revoked_token_shows_in_health_and_status(team):
    async with listening(team.services, "127.0.0.1", 0, team.daybook.socket) as port:
        await team.slack.uninstall()
        await team.settle()
        for path in ("healthz", "readyz"):
            async with aiohttp.request("GET", f"http://127.0.0.1:{port}/{path}") as response:
                assert response.status == 503
    assert (await read_status(team.services)).token_refused == "account_inactive"
