"""What Claude's API really does: accounts that are refused, thinking, streams that break, and what each costs."""

import asyncio
import json
import socket
from contextlib import AsyncExitStack, suppress

import pytest

from bot.cli.commands.doctor import doctor
from bot.core.errors import ExpectedError
from bot.core.settings import Settings
from bot.core.store.spending import Spending
from bot.skills.home.status import read_status
from memory.ports import BudgetSpentError, ModelDownError, ModelOutputError, Usage
from prompts import review
from prompts.translate import translations
from tests.support.scripted_claude import KEY, Raw, tool_use
from tests.support.scripted_reader import NOTHING, claim

WORKSPACE = "wrkspc_01Fictional"
LIMIT = Raw(status=400, message="You have reached your specified workspace API usage limits.")
ACCOUNTS = [
    (LIMIT, "usage limits"),
    (Raw(status=400, message="Your credit balance is too low."), "credit balance is too low"),
    (Raw(status=400, message="Words that nobody foresaw.", code="organization_on_hold"), "organization_on_hold"),
    (Raw(status=402, message="The card has expired."), "card has expired"),
    (Raw(status=429, code="enforced_spend_limit_reached"), "enforced_spend_limit_reached"),
]
HELLO = translations(["안녕"], "English")
"""At most 12,000 tokens out, which is $0.12 on Sonnet."""


def text(output):
    return {"type": "text", "text": output if isinstance(output, str) else json.dumps(output)}


def hello(**how):
    return Raw([text({"texts": ["hello"]})], **how)


@pytest.fixture
def diagnose(claude, tmp_path, capsys):
    async def diagnose_(**values):
        usual = {"daybook_home": tmp_path / "home", "anthropic_api_key": KEY, "anthropic_base_url": claude.url}
        with suppress(ExpectedError):  # there is no Slack
            await doctor(Settings(**usual | values, daybook_embedder="off"))
        return next(line for line in capsys.readouterr().out.splitlines() if " Model: " in line)

    return diagnose_


async def test_an_organisations_key_works_once_the_workspace_is_set(open_team, claude, capsys):
    claude.workspace = WORKSPACE
    assert "simple rules" in await (await open_team()).say("U1", "I'll book the kiln")
    assert "anthropic-workspace-id" in capsys.readouterr().err
    await open_team.close()
    team = await open_team(anthropic_workspace_id=WORKSPACE)
    claude.says("Sam will book the kiln.", "kiln")
    assert "Sam will book the kiln." in await team.say("U1", "who books the kiln?", at="03-02 11:00")
    assert "simple rules" not in await team.say("U1", "I'll oil the door")


async def test_the_doctor_names_a_missing_or_wrong_workspace(diagnose, claude):
    claude.workspace = WORKSPACE
    for wrong in (None, "wrkspc_01Other", "우리 팀"):
        line = await diagnose(anthropic_workspace_id=wrong)
        assert line.startswith("FAIL") and "ANTHROPIC_WORKSPACE_ID" in line
    assert (await diagnose(anthropic_workspace_id=WORKSPACE)).startswith("ok")


async def test_the_doctor_tells_a_limit_from_a_bad_key_and_says_what_has_no_price(diagnose, claude):
    assert "no price for claude-fable-5-2" in await diagnose(daybook_model="claude-fable-5-2")
    assert "Check ANTHROPIC_API_KEY" in await diagnose(anthropic_api_key="sk-ant-other")
    for claude.account, cause in (ACCOUNTS[0], ACCOUNTS[-1]):
        line = await diagnose()
        assert cause in line and "Check the account's credit and limits" in line


@pytest.mark.parametrize(("refusal", "cause"), ACCOUNTS)
async def test_a_refused_account_is_an_outage_that_blames_no_message_and_costs_nothing(team, capsys, refusal, cause):
    team.claude.account = refusal
    await team.talk(("U1", "the quince needs pruning"), ("U3", "mine", claim("mine", text="prune the quince")))
    assert await team.facts() == [] and team.claude.turned_away <= 2
    status, log = await read_status(team.services), capsys.readouterr().err
    assert not status.refusals.get("readings") and status.usage == []
    assert cause in log and "quince" not in log
    team.claude.account = None
    await team.step(job="sweep")
    assert (await team.promise())["text"] == "prune the quince"


@pytest.mark.parametrize("status", [400, 403, 413, 500])
async def test_an_error_that_quotes_the_request_is_not_logged(team, capsys, status):
    quoting = Raw(status=status, message="cannot take: the quince", code="the quince")
    for schema in ("Reading", "Prose"):
        team.claude.will(schema, *[quoting] * 9)
    await team.say("U1", "I'll prune the quince")
    assert "no usable answer" in await team.say("U1", "who prunes the quince?")
    log = capsys.readouterr().err
    assert f"HTTP {status}" in log and "quince" not in log


async def test_the_last_text_block_is_the_answer(team):
    team.claude.will("Translations", Raw([text("Let me see."), text({"texts": ["bye"]}), text({"texts": ["hello"]})]))
    assert (await team.services.model.ask(HELLO)).texts == ["hello"]


async def test_output_that_missed_its_schema_is_discarded_and_asked_for_once_more(team):
    await team.mention("U1", "The kiln is booked for Sam")
    missed = Raw([text('{"sent'), *tool_use("search", query="kiln").content], "schema_enforcement_failed")
    team.claude.will("Prose", tool_use("search", query="kiln"), missed)
    team.claude.says("The kiln is booked.", "kiln")
    assert "The kiln is booked." in await team.mention("U1", "is the kiln booked?")
    _, failed, again = team.claude.prompts("Prose")
    assert failed.body == again.body
    team.claude.will("Prose", missed, missed, missed)
    assert "no usable answer" in await team.mention("U1", "is the kiln booked?")
    assert {spent.skill: spent.calls for spent in (await read_status(team.services)).usage}["answer"] == 5


async def test_each_prompt_has_its_effort_and_room_to_think(team):
    team.claude.thinks = 12_000
    await team.mention("U1", "The kiln is booked for Sam")
    team.claude.says("The kiln is booked.", "kiln")
    assert "The kiln is booked." in await team.mention("U1", "is the kiln booked?")
    team.claude.thinks = 25_000
    await team.services.model.ask(review.find({"title": "Cache the thumbnails"}, with_tools=True))
    with pytest.raises(ModelOutputError, match="max_tokens"):
        await team.services.model.ask(HELLO)
    efforts = {asked.schema: asked.body["output_config"]["effort"] for asked in team.claude.asked}
    assert efforts == {"Reading": "medium", "Prose": "medium", "Review": "high", "Translations": "low"}


async def test_a_model_that_refuses_effort_is_asked_without_it_from_then_on(open_team, claude):
    team = await open_team(daybook_extraction_model="claude-haiku-4-5-20251001")
    for work in ("book the kiln", "oil the door"):
        assert "simple rules" not in await team.say("U1", f"I'll {work}")
    assert claude.turned_away == 1


async def test_a_message_that_is_rejected_with_the_word_effort_changes_no_later_call(team):
    team.claude.will("Translations", *[Raw(status=400, message="cannot take: a great effort")] * 2)
    with pytest.raises(ModelDownError):
        await team.services.model.ask(HELLO)
    await team.services.model.ask(HELLO)
    assert team.claude.asked[-1].body["output_config"]["effort"] == "low"


async def test_a_call_may_outlast_the_timeout_while_its_stream_is_alive(open_team, claude, monkeypatch):
    monkeypatch.setattr("integrations.models.claude.TIMEOUT_SECONDS", 2)
    claude.will("Translations", hello(pings=25))
    assert (await (await open_team()).services.model.ask(HELLO)).texts == ["hello"]


@pytest.mark.parametrize("how", [{"breaks": "silent"}, {"pings": 9999}, None])
async def test_a_call_that_times_out_is_charged_all_that_it_could_have_cost(open_team, claude, monkeypatch, how):
    monkeypatch.setattr("integrations.models.claude.TIMEOUT_SECONDS", 0.5)
    team, claude.hangs_on = await open_team(), lambda _: how is None
    claude.will("Translations", hello(**how or {}))
    with pytest.raises(ModelDownError, match="Timeout"):
        await team.services.model.ask(HELLO)
    assert 0.12 < await team.services.spending.today() < 0.13


@pytest.mark.parametrize("breaks", ["dropped", "closed", 529])
async def test_a_stream_that_breaks_off_is_not_believed_and_is_charged_and_sent_again(team, breaks):
    team.claude.will("Translations", Raw([text({"texts": ["half"]})], breaks=breaks, pings=1), hello())
    assert (await team.services.model.ask(HELLO)).texts == ["hello"]
    assert 0.12 < await team.services.spending.today() < 0.13


async def test_a_stream_that_fails_before_any_output_costs_only_its_input(team):
    team.claude.will("Translations", Raw(breaks=529, usage={"input_tokens": 1000}), Raw(status=529))
    with pytest.raises(ModelDownError):
        await team.services.model.ask(HELLO)
    assert await team.services.spending.today() == pytest.approx(0.002)


async def test_an_answer_that_is_barred_halfway_counts_as_refused(team):
    team.claude.will("Reading", Raw([text(NOTHING)], breaks=400))
    assert "simple rules" in await team.say("U1", "I'll book the kiln")
    assert (await read_status(team.services)).refusals["readings"] == {"refused": 1}


async def test_a_call_that_never_connects_costs_nothing(open_team):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        team = await open_team(anthropic_base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}")
        assert "simple rules" in await team.say("U1", "I'll book the kiln")
    assert (await read_status(team.services)).usage == []


@pytest.mark.parametrize(
    ("model", "fresh", "written", "read", "dollars"),
    [
        ("claude-sonnet-5-6", 10_000, 0, 0, 0.02 + 0.01),
        ("claude-sonnet-5-6", 0, 10_000, 50_000, 0.025 + 0.01 + 0.01),
        ("claude-opus-5-6", 10_000, 0, 0, 0.04 + 0.02),
        ("claude-haiku-4-5-20251001", 10_000, 0, 0, 0.01 + 0.005),
        ("claude-haiku-5-5", 100_000, 0, 0, 0.01 + 0.0005),
        ("claude-haiku-5-5", 100_000, 0, 20_000, 0.05 + 0.001 + 0.0025),
        ("claude-fable-5-2", 10_000, 0, 10_000, 0.15 + 0.15 + 0.075),
    ],
)
async def test_tokens_are_charged_at_their_own_price(open_team, claude, model, fresh, written, read, dollars):
    team = await open_team(daybook_model=model)
    usage = {"input_tokens": fresh, "cache_creation_input_tokens": written, "cache_read_input_tokens": read}
    claude.will("Translations", hello(usage=usage | {"output_tokens": 1000}))
    await team.services.model.ask(HELLO)
    (spent,) = (await read_status(team.services)).usage
    assert (spent.input_tokens, spent.dollars) == (fresh + written + read, pytest.approx(dollars))


@pytest.mark.parametrize(("thinks", "served"), [(11_950, 2), (0, 8)])
async def test_calls_at_once_never_pass_the_budget_and_wait_for_what_others_give_back(
    open_team, claude, thinks, served
):
    team, claude.thinks = await open_team(daybook_daily_budget=0.3), thinks
    ended = await asyncio.gather(*(team.services.model.ask(HELLO) for _ in range(8)), return_exceptions=True)
    assert (len(claude.asked), sum(isinstance(one, BudgetSpentError) for one in ended)) == (served, 8 - served)
    assert await team.services.spending.today() <= 0.3


async def test_the_default_budget_serves_a_whole_large_review_on_a_model_with_no_price(open_team, claude):
    team = await open_team(daybook_model="claude-fable-5-2")
    await asyncio.gather(
        *(team.services.model.ask(review.find({"code": "x = 1\n" * 15_000}, with_tools=True)) for _ in range(6))
    )
    await team.services.model.ask(review.check({"code": "x = 1\n" * 45_000}))
    assert len(claude.asked) == 7 and not await team.services.spending.exhausted()


async def test_another_replica_sees_a_call_under_way_and_it_is_settled_on_the_day_it_began(team):
    database, clock = team.services.memory.journal.database, team.services.clock
    here, there = Spending(database, clock, 10), Spending(database, clock, 10)

    def call(spending, used):
        return spending.call("answer", lambda used: used.output_tokens, used)

    async with AsyncExitStack() as stack:
        async with call(here, used := Usage(0, 6)):
            with pytest.raises(BudgetSpentError):
                await stack.enter_async_context(call(there, Usage(0, 6)))
            await team.play(at="03-03 09:01")
            used.count_output(1)
        assert (await there.today(), (await there.by_skill(2))[0].dollars) == (0, 1)


async def test_a_call_that_is_cancelled_stays_charged(team):
    team.claude.gate.clear()
    asking = asyncio.create_task(team.services.model.ask(HELLO))
    await team.claude.called.wait()
    asking.cancel()
    await asyncio.wait([asking])
    assert await team.services.spending.today() > 0.12
