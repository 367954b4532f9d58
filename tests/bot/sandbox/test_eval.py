import json

import pytest

from bot.cli.commands.evaluation import evaluate
from bot.core.errors import BadInputError, ExpectedError
from bot.core.models.prices import dollars
from bot.core.settings import Settings
from bot.phrases.intent import intent
from bot.sandbox.evaluation.cases import ASKED_AT, Case, read_cases
from bot.sandbox.evaluation.run import play
from bot.sandbox.evaluation.scoring import scores
from tests.support.process import type_in
from tests.support.scripted_claude import KEY, Raw
from tests.support.scripted_reader import claim

CASES = {case.id: case for case in read_cases()}


@pytest.fixture
def keyless(tmp_path, claude):
    return Settings(daybook_home=tmp_path / "real", daybook_embedder="off", anthropic_base_url=claude.url)


@pytest.fixture
def keyed(keyless):
    return Settings(**keyless.model_dump() | {"anthropic_api_key": KEY})


def test_every_case_is_well_formed():
    assert len(CASES) == len(read_cases())  # no two share an id
    for case in CASES.values():
        times = [message.at for message in case.messages]
        assert times == sorted(set(times)) and times[-1] < ASKED_AT, case.id
        assert not case.messages[0].in_thread, case.id
        assert {fact.owner for fact in case.facts} <= {message.speaker for message in case.messages}, case.id
        assert all((fact.kind == "commitment") == bool(fact.status) for fact in case.facts), case.id
        assert set(case.shows.statuses) <= {fact.status for fact in case.facts} - set(case.hides.statuses), case.id
        assert {*case.shows.due, *case.shows.ends} <= {fact.day for fact in case.facts} - set(case.hides.due), case.id
        assert bool(case.question) == (case.category != "conversations"), case.id
        if case.question:
            assert bool(case.facts) == bool(case.shows.given()) and case.hides.given(), case.id
            assert intent(case.question) == "answer", case.id


def test_an_unknown_category_is_refused_with_the_known_ones():
    with pytest.raises(BadInputError, match="negations"):
        read_cases("nonsense")


def test_a_price_is_known_only_for_listed_models():
    assert dollars("claude-sonnet-5-6", 1_000_000, 100_000) == 3
    assert dollars("llama", 1, 1) is None


async def test_with_no_key_it_scores_the_rules_says_so_and_leaves_real_data_alone(keyless, claude, capsys):
    await evaluate(keyless, "completions", 2, yes=False, as_json=False)
    printed = capsys.readouterr().out
    assert "scores the rules" in printed and "model-labelled" in printed
    assert printed.count("2/2 100%") == 8
    assert not claude.asked and not keyless.daybook_home.exists()


async def test_each_mistake_of_the_model_lands_in_its_own_stage(keyed, claude):
    claude.reads(claim("I'll have the pricing page up by Friday", text="pricing page", when="Friday"))
    claude.says("The pricing page is due Friday.", "pricing page")
    claude.reads(claim("Put me down for the onboarding survey", act="report", text="onboarding survey"))
    claude.will("Prose", "I do not know.")
    claude.reads(claim("금요일까지 환불 정책 문서를 정리하겠습니다", text="환불 정책 문서 정리", when="금요일"))
    claude.will("Prose", "I do not know.")
    cases = [CASES[name] for name in ("en-plans-1", "en-plans-3", "ko-plans-1")]

    report = scores([result async for result in play(keyed, cases)])

    failures = [(failure["id"], failure["stage"], failure["false_completion"]) for failure in report["failures"]]
    assert failures == [("en-plans-3", "claim", True), ("ko-plans-1", "answer", False)]
    assert report["all"] == {
        "cases": 3,
        "claims": 2,
        "answers": 1,
        "end_to_end": 1,
        "facts": 3,
        "facts_found": 2,
        "facts_invented": 0,
        "false_completions": 1,
    }
    assert all("pricing" not in asked.text for asked in claude.prompts("Prose")[1:])


async def test_a_conversation_is_read_in_stretches_and_scored_on_facts_found_invented_and_falsely_done(keyed, claude):
    lines = [("Ana", "09:00", "who has the fonts?"), ("Bo", "09:01", "me"), ("Bo", "15:00", "and the icons, nearly")]
    messages = [{"speaker": who, "at": f"2026-03-10T{at}:00+09:00", "text": text} for who, at, text in lines]
    facts = [
        {"kind": "commitment", "owner": "Bo", "status": "planned", "word": word} for word in ("font", "icon|glyph")
    ]
    case = Case(id="c", language="en", category="conversations", messages=messages, facts=facts, allowed=["lunch"])
    claude.reads(
        claim("who has", kind="decision", text="buy fonts"),
        claim("me", text="the fonts", rests_on=["who has"]),
        claim("the icons", act="report"),
        claim("nearly", text="book lunch"),
    )
    report = scores([result async for result in play(keyed, [case])])["all"]
    assert [report[key] for key in ("facts", "facts_found", "facts_invented", "false_completions")] == [2, 1, 1, 1]
    assert [len(asked.new) for asked in claude.asked] == [2, 1]


async def test_it_states_the_cost_and_spends_nothing_without_a_yes(keyed, claude, capsys, monkeypatch):
    type_in(monkeypatch, "")
    with pytest.raises(ExpectedError, match="nothing was run"):
        await evaluate(keyed, "plans", 10, yes=False, as_json=True)
    printed = capsys.readouterr()
    assert "30 calls" in printed.err and "about $0.20" in printed.err
    assert not printed.out and not claude.asked


async def test_an_outage_is_reported_and_not_scored(keyed, claude, capsys):
    def goes_down(_):
        claude.down = True
        return Raw(status=529)

    claude.will("Prose", goes_down)
    with pytest.raises(ExpectedError, match="5 of 5 cases were not scored"):
        await evaluate(keyed, "plans", 5, yes=True, as_json=True)
    report = json.loads(capsys.readouterr().out)
    assert (report["all"]["cases"], report["failures"], len(report["unscored"])) == (0, [], 5)
