"""What was true when, and what was known when."""

import pytest

from tests.support.scripted_claude import tool_use
from tests.support.scripted_reader import claim
from tests.support.team import seoul


@pytest.fixture
async def late(offline):
    """A move made on Thursday that Daybook only hears of on the next Monday."""
    await offline.mention("U1", "I'll ship the export by Friday.")
    await offline.mention("U1", "I'll renew the domain by March 30.")
    await offline.mention("U1", "I'm moving the export to March 12.", sent=seoul("03-05 10:00"), at="03-09 09:00")
    await offline.mention("U3", "I'll order the chairs by March 20.", at="03-10 09:00")
    return offline


@pytest.mark.parametrize(
    ("question", "shown", "hidden"),
    [
        ("What was the plan on 3 March?", ["due Fri, Mar 6", "renew the domain"], ["Mar 12", "chairs"]),
        ("3월 3일 기준으로 export 계획은 뭐였어?", ["목표 3월 6일"], ["3월 12일", "domain"]),
        ("What was the plan for the export as of last Friday?", ["changed · due Thu, Mar 12"], ["domain"]),
        ("What did we know last Friday?", ["planned · due Fri, Mar 6"], ["Mar 12", "chairs"]),
        ("지난 금요일에 우리가 알고 있던 건 뭐야?", ["목표 3월 6일"], ["3월 12일"]),
        ("What changed since Wednesday?", ["Mar 12", "chairs"], ["domain"]),
        ("월요일 이후 뭐가 바뀌었어?", ["chairs"], ["domain"]),
        ("export 처음 약속한 날짜는?", ["처음 3월 6일(금)"], ["domain"]),
    ],
)
async def test_questions_about_time_are_answered_on_the_right_axis(late, question, shown, hidden):
    reply = await late.mention("U3", question)
    assert [words for words in shown if words not in reply] == []
    assert [words for words in hidden if words in reply] == []


async def test_a_later_value_is_not_among_what_is_found_for_an_earlier_day(team):
    for port, day in (("7001", "03-02 11:00"), ("7002", "03-09 11:00")):
        team.claude.reads(claim(f"Port is {port}", kind="decision", about=["Port is"] * (port == "7002")))
        await team.say("U1", f"Port is {port}", "C2", at=day)
    then = await team.ask_the_rules("U3", "What was the port as of 5 March?", at="03-09 12:00")
    assert "7001" in then and "7002" not in then
    team.claude.will("Prose", tool_use("search", query="port", true_at="2026-03-05T23:00:00+09:00"))
    await team.mention("U3", "which port is it?")
    now = team.claude.asked[-1]
    assert [(entry["text"], "replaced" in entry) for entry in now.data["evidence"]] == [
        ("Port is 7002", False),
        ("Port is 7001", True),
    ]
    assert [entry["text"] for entry in now.results[0]["evidence"]] == ["Port is 7001"]


@pytest.mark.parametrize("order", [1, -1])
async def test_a_new_value_closes_the_old_one_on_its_topic_and_nothing_else(offline, order):
    said = [
        ("I'm on the search team", "01-10 10:00"),
        ("I prefer short answers", "02-01 10:00"),
        ("지난달부터 결제팀입니다", "05-06 10:00"),
    ]
    await offline.play(at="06-01 10:00")
    for words, sent in said[::order]:
        await offline.mention("U1", words, sent=seoul(sent))
    await offline.mention("U3", "I'm on the design team")
    facts = [
        (f["text"], f["valid_from"][5:10], f["valid_to"] and f["valid_to"][5:10])
        for f in await offline.facts(history=True)
    ]
    assert facts == [
        ("on the search team", "01-10", "04-01"),
        ("prefer short answers", "02-01", None),
        ("결제팀", "04-01", None),
        ("on the design team", "06-01", None),
    ]
    assert [fact["text"] for fact in await offline.facts(kind="profile", true_at="04-15 10:00")] == ["결제팀"]


async def test_a_decision_is_replaced_only_by_one_that_the_model_tied_to_it(team):
    team.claude.reads(claim("sessions go in Redis", kind="decision"))
    await team.say("U1", "Decided: sessions go in Redis", "C2")
    team.claude.reads(claim("logs go in Loki", "U3", kind="decision"))
    await team.say("U3", "Decided: logs go in Loki", "C2")
    team.claude.reads(claim("세션은 Valkey로", "U2", kind="decision", about="Redis"))
    await team.say("U2", "Redis 대신 세션은 Valkey로 가기로 했어요", "C2")
    assert [fact["text"] for fact in await team.facts()] == ["logs go in Loki", "세션은 Valkey로"]


async def test_a_state_can_start_in_the_future_and_is_only_expected_to_end(team):
    await team.mention("U2", "다음 주 수~금 연차입니다")
    assert await team.facts() == []
    assert "3월 11일(수)부터, 3월 13일(금)에 끝날 것으로 예상" in await team.mention("U1", "민지 님 연차 언제야?")
    (state,) = await team.facts(true_at="03-12 10:00")
    assert (state["expected_end"], state["status"]) == ("2026-03-13", None)
    assert "끝날 것으로 예상했음" in await team.mention("U1", "민지 님 연차 언제야?", at="03-16 10:00")
