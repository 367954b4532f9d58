"""Failed jobs, the model's budget and limits, and what admins and Prometheus see."""

import asyncio
import json
import stat
from datetime import timedelta

import aiohttp
import pytest

from bot.api.http import listening
from bot.cli.commands import operations
from bot.core.data_folder import SCRATCH
from bot.core.errors import BadInputError
from bot.core.models.metering import Throttle
from bot.core.settings import Settings, load_settings
from bot.skills.home.status import read_status
from bot.slack.messages import episode_id
from memory.graph import GraphError, GraphRefusedError
from memory.learn.offline import rules
from memory.ports import ModelDownError
from tests.support.graph import differences_from_a_rebuild
from tests.support.scripted_claude import Raw
from tests.support.scripted_reader import claim


@pytest.fixture
def poison(monkeypatch):
    """The rules crash on a message with a word from this set."""
    words, read = {"quince"}, rules.read

    def crashing(episode, holidays=()):
        if words & set(episode.text.split()):
            raise ValueError(episode.text)
        return read(episode, holidays)

    monkeypatch.setattr(rules, "read", crashing)
    return words


async def test_a_message_that_always_fails_blocks_no_other_and_is_listed_and_retried(offline, poison, capsys):
    await offline.say("U1", "I'll order the quince by Friday", "C2", id="bad")
    await offline.say("U1", "I'll book the kiln by Friday", "C2")
    assert "kiln" in (await offline.promise())["text"]
    key = episode_id("C2", offline.stage.messages["bad"].ts)
    attempts = []
    for _ in range(8):
        offline.stage.clock.now += timedelta(seconds=5)
        await offline.job("watch")
        attempts.append((await read_status(offline.services)).failures[0].attempts)
    assert attempts == [2, 2, 3, 3, 3, 3, 4, 4]

    home = await offline.open_home("U1", "operations")
    assert f"learn {key}: ValueError" in home and "Queue: 1 message " in home
    assert "quince" not in home + capsys.readouterr().err
    poison.clear()
    await offline.click("U1", "retry_failed")
    assert len(await offline.facts(kind="commitment")) == 2
    assert (await read_status(offline.services)).failures == []


@pytest.mark.embedded
async def test_the_terminal_lists_and_retries_failed_jobs(offline, poison, capsys):
    await offline.say("U1", "I'll order the quince by Friday", "C2")
    settings = Settings(daybook_home=offline.home)
    capsys.readouterr()
    await operations.status(settings, True)
    (failure,) = json.loads(capsys.readouterr().out)["failures"]
    await operations.status(settings, False)
    assert failure["reference"] in capsys.readouterr().out
    with pytest.raises(BadInputError, match="No failed job"):
        await operations.retry(settings, "other")
    await operations.retry(settings, f" {failure['key'].upper()}")
    assert "again: 1." in capsys.readouterr().out


async def test_only_admins_get_the_operations_tab(team):
    for user in ("U1", "U2"):
        await team.open_home(user)
    assert ["operations" in str(team.slack.homes[user]) for user in ("U1", "U2")] == [True, False]
    await team.play(users=[{"id": "U1", "admin": False}])
    await team.click("U1", "home", "operations")
    assert "Only a workspace admin" in team.screen("U1") and "Queue" not in team.screen("U1")


async def test_an_episode_that_the_graph_refuses_holds_up_no_other(team, monkeypatch):
    run = team.daybook.graph.run

    async def refusing(query, **parameters):
        if "quince" in str(parameters):
            raise GraphRefusedError
        return await run(query, **parameters)

    with monkeypatch.context() as patch:
        patch.setattr(team.daybook.graph, "run", refusing)
        await team.say("U1", "The quince jam is ready", "C2", id="bad")
        await team.say("U1", "The plum jam is ready", "C2", id="good")
        assert await team.hits("U1", "jam") == ["good"]
    assert [failure.job for failure in (await read_status(team.services)).failures] == ["reindex"]
    await team.play(at="03-02 10:05")
    await team.job("watch")
    assert sorted(await team.hits("U1", "jam")) == ["bad", "good"]


async def test_indexing_that_is_cut_short_after_any_query_ends_equal_to_a_rebuild(team, monkeypatch):
    index, run, left = team.services.memory.index, team.daybook.graph.run, 0
    await team.mention("U1", "I prefer terse reviews")
    team.daybook.jobs.handlers["index"] = lambda _: asyncio.sleep(0)

    async def dying(query, **parameters):
        nonlocal left
        if (left := left - 1) < 0:
            raise GraphError
        return await run(query, **parameters)

    for step in range(1, 30):
        await team.mention("U1", f"I prefer sort{step} reviews. I'll book kiln{step}.", id=f"m{step}")
        await index.catch_up()
        await team.play(delete=f"m{step}")
        await team.say("U2", f"금요일까지 문서{step} 정리하겠습니다", "C2")
        with monkeypatch.context() as patch:
            left = step
            patch.setattr(team.daybook.graph, "run", dying)
            finished = not isinstance((await asyncio.gather(index.catch_up(), return_exceptions=True))[0], GraphError)
        assert await differences_from_a_rebuild(team.daybook) == [], step
        if finished:
            break
    assert finished and step > 8


async def test_tokens_and_cost_are_counted_by_skill_and_a_spent_budget_stops_the_model_for_the_day(open_team, claude):
    team = await open_team(daybook_daily_budget="$0.25")
    claude.reads(claim("I'll book the kiln", text="book the kiln"))
    await team.mention("U1", "I'll book the kiln")
    await team.mention("U1", "who books the kiln?")
    answer, extract = (await read_status(team.services)).usage
    sent = len(claude.prompts("Prose")[0].text) // 4
    assert (answer.skill, answer.calls, answer.input_tokens, answer.output_tokens) == ("answer", 1, sent, 50)
    assert (extract.skill, answer.dollars) == ("extract", pytest.approx((sent * 2 + 50 * 10) / 1e6))

    claude.will("Prose", Raw(stop_reason="refusal", usage={"input_tokens": 30_000, "output_tokens": 16_000}))
    await team.mention("U1", "who books the kiln?")
    calls = len(claude.asked)
    spent = await team.mention("U1", "who books the kiln?")
    assert "budget is spent" in spent and "book the kiln" in spent
    assert "예산" in await team.mention("U2", "금요일까지 문서를 정리하겠습니다")
    assert len(claude.asked) == calls and await team.services.spending.today() < 0.25
    assert "answer: 2 calls" in await team.open_home("U1", "operations")
    assert "budget" not in await team.mention("U1", "who books the kiln?", at="03-03 09:01")


async def test_a_429_is_waited_out_once_and_a_long_one_is_not_waited_for(team, claude):
    await team.mention("U1", "The kiln is booked for Sam")
    claude.will("Prose", Raw(status=429))
    claude.says("The kiln is booked.", "kiln")
    assert "The kiln is booked." in await team.mention("U1", "is the kiln booked?")
    claude.will("Prose", Raw(status=429, retry_after=3600))
    for _ in range(2):
        assert "no usable answer" in await team.mention("U1", "is the kiln booked?")
    assert len(claude.prompts("Prose")) == 3


async def test_a_429_halves_the_calls_at_once_and_success_wins_them_back():
    throttle, running = Throttle(8), []

    async def call(gate):
        async with throttle.turn():
            running.append(gate)
            await gate.wait()

    async def at_once():
        gate = asyncio.Event()
        calls = asyncio.gather(*(call(gate) for _ in range(30)))
        await asyncio.sleep(0)
        count = running.count(gate)
        gate.set()
        await calls
        return count

    assert await at_once() == 8
    limited = ModelDownError()
    limited.status, limited.retry_after = 429, 0
    with pytest.raises(ModelDownError):
        async with throttle.turn():
            raise limited
    assert [await at_once(), await at_once()] == [4, 8]


async def test_one_person_asking_too_fast_is_told_so_and_can_still_be_forgotten(open_team):
    team = await open_team(daybook_requests_per_minute=2)
    replies = [await team.say("U1", "/today") for _ in range(3)]
    assert ["more than 2 requests" in reply for reply in replies] == [False, False, True]
    assert "Noted" in await team.say("U1", "I'll book the kiln")
    assert "forget" in (await team.say("U1", "forget that")).buttons
    assert "1분에" not in await team.say("U2", "/today")
    assert "more than" not in await team.say("U1", "/today", at="03-02 10:02")


async def test_the_metrics_need_no_token_and_hold_no_words(team):
    await team.mention("U1", "I'll book the kiln")
    async with (
        listening(team.services, "127.0.0.1", 0, team.daybook.socket) as port,
        aiohttp.request("GET", f"http://127.0.0.1:{port}/metrics") as response,
    ):
        text = await response.text()
    for line in ('daybook_model_calls{skill="extract"} 1.0', "daybook_index_lag 0.0", "daybook_ack_seconds_count"):
        assert line in text
    assert "kiln" not in text and "U1" not in text


async def test_an_event_is_stored_even_if_slack_fails_to_confirm_the_token(open_team):
    team = await open_team()
    team.slack.fail("auth.test", error="internal_error", times=5)
    assert "Noted" in await team.say("U1", "I'll book the kiln")


async def test_the_data_folder_is_made_private_unless_it_holds_other_things(open_team, tmp_path):
    for name, other, mode in (("own", "journal.db", 0o700), ("shared", "notes.md", 0o755)):
        (home := tmp_path / name).mkdir()
        home.chmod(0o755)
        (home / other).touch()
        await open_team(daybook_home=home)
        await open_team.close()
        assert stat.S_IMODE(home.stat().st_mode) == mode


async def test_stopping_lets_a_request_in_hand_be_answered(open_team, claude):
    team = await open_team()
    await team.mention("U1", "The kiln is booked for Sam")
    claude.says("The kiln is booked.", "kiln")
    claude.gate.clear()
    claude.called.clear()
    await team.slack.say("U1", "is the kiln booked?")
    await claude.called.wait()
    closing = asyncio.create_task(open_team.close())
    while not team.daybook.jobs.stopping:
        await asyncio.sleep(0.01)
    claude.gate.set()
    await closing
    assert ["The kiln is booked." in reply.text for reply in team.slack.take()] == [True]


async def test_a_write_that_fails_takes_none_of_its_group_with_it(team):
    people = team.services.people
    await people.set("U13", country="US")
    ended = await asyncio.gather(
        *(people.set(f"U{number}", country="KR", language="xx" if number == 13 else "ko") for number in range(10, 40)),
        return_exceptions=True,
    )
    assert [number for number, error in enumerate(ended, 10) if error] == [13]
    assert sum(options.country == "KR" for options in (await people.all()).values()) == 29
    assert (await people.get("U13")).country == "US"


async def test_other_work_gives_way_to_an_ack_but_not_for_ever(team):
    database, order = team.services.memory.journal.database, []

    async def read(name):
        await team.services.people.get("U1")
        order.append(name)

    other = asyncio.create_task(read("other"))
    with database.ack_priority.urgent():
        await read("ack")
        await other
    assert order == ["ack", "other"]


async def test_a_graph_that_hangs_holds_up_neither_a_reply_nor_the_status(team, monkeypatch):
    await team.mention("U1", "I'll book the kiln")
    team.daybook.jobs.handlers["index"] = lambda _: asyncio.sleep(0)
    team.daybook.stretches.scripted = False
    monkeypatch.setattr("memory.recall.search.SEARCH_SECONDS", 0.1)
    monkeypatch.setattr(team.daybook.graph, "run", lambda *_, **__: asyncio.Event().wait())
    assert "could not search" in await team.mention("U1", "who books the kiln?")
    assert (await read_status(team.services, 0.1)).index_lag is None


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("DAYBOOK_GRAPH_URL", "redis://:quince/x@127.0.0.1:1"),
        ("DAYBOOK_GRAPH_URL", "redis://:quince@127.0.0.1:1?foo=1"),
        ("DAYBOOK_GRAPH_URL", "http://:quince@127.0.0.1:1"),
        ("DAYBOOK_DATABASE_URL", "mysql://sam:quince@127.0.0.1:1/daybook"),
        ("DAYBOOK_DATABASE_URL", "postgresql://sam:quince@127.0.0.1:port/daybook"),
    ],
)
def test_a_bad_server_url_is_named_without_its_password(monkeypatch, name, url):
    monkeypatch.setenv(name, url)
    with pytest.raises(BadInputError, match=name) as raised:
        load_settings()
    assert "quince" not in str(raised.value)


@pytest.mark.embedded
async def test_everything_stays_in_a_data_folder_with_an_odd_name_and_a_killed_backup_is_cleared(open_team, tmp_path):
    home = tmp_path / "odd" / "팀 100%41?x=1#"
    (home / SCRATCH).mkdir(parents=True)
    (home / SCRATCH / "journal.db").write_text("quince")
    team = await open_team(daybook_home=home)
    await team.say("U1", "I'll book the kiln", "C2")
    assert await team.promise() and not team.holds("quince")
    assert list(home.parent.iterdir()) == [home]
