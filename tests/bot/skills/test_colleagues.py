"""Requests to a colleague, and what is said of one."""

import pytest

from tests.support.scripted_reader import claim

ASK = "Dana, mind fixing the lamp by Thursday?"


@pytest.fixture
async def asked(team):
    team.claude.reads(claim(ASK, "U3", act="request", text="fix the lamp", when="Thursday"))
    assert len(await team.say("U1", ASK, "C2", id="ask")) == 0
    return team


async def test_a_request_shows_in_the_colleagues_plan_sends_nothing_and_is_never_overdue(asked):
    assert len(await asked.step(job="sweep")) == 0
    plan = await asked.say("U3", "/today")
    assert "Asked of you: fix the lamp · requested · due Thu, Mar 5 · asked by Sam" in plan
    assert plan.buttons[:2] == ["accept", "decline"]
    assert "fix the lamp" in await asked.open_home("U3") and "fix the lamp" in await asked.ask_the_rules(
        "U3", "who is waiting on me?", None
    )
    assert "fix the lamp" not in await asked.say("U3", "/worklog")
    assert (await asked.promise(at="03-09 10:00"))["status"] == "requested"


async def test_a_request_lapses_after_ten_of_the_colleagues_working_days(team):
    await team.play(users=[{"id": "U3", "country": "KR"}], at="09-18 10:00")  # Chuseok, and the day after 3 October
    team.claude.reads(claim(ASK, "U3", act="request", text="fix the lamp"))
    await team.say("U1", ASK, "C2")
    assert (await team.promise(at="10-07 23:00"))["status"] == "requested"
    assert await team.facts(at="10-08 00:01") == [] and "lamp" not in await team.say("U3", "/today")


@pytest.mark.parametrize(("button", "status"), [("accept", "planned"), ("decline", "dropped")])
async def test_only_the_colleague_answers_by_a_button_and_once(team, button, status):
    team.claude.reads(claim(ASK, "U3", act="request", text="fix the lamp", when="Thursday"))
    await team.mention("U1", ASK)
    assert "Only Dana can answer" in await team.click("U1", button)
    await team.click("U3", button)
    assert (await team.promise())["status"] == status
    assert "no longer open" in await team.click("U3", "accept")
    await team.click("U3", "undo")
    assert (await team.promise())["status"] == "requested"


async def test_accepting_with_another_date_is_no_postponement(asked):
    asked.claude.reads(claim("Friday ok?", act="accept", text="fix the lamp", about="the lamp", when="Friday"))
    await asked.say("U3", "Friday ok?", "C2")
    fact = await asked.promise()
    assert (fact["status"], fact["first_target_date"], fact["sources"][0]) == ("planned", "2026-03-06", "ask")


async def test_whoever_asked_may_take_the_request_back_and_anyone_may_take_it_up(asked):
    asked.claude.reads(claim("let me", act="accept", text="fix the lamp", about="the lamp"))
    await asked.say("U2", "let me", "C2", id="taken")
    assert [(await asked.promise())[key] for key in ("owner", "status")] == ["U2", "planned"]
    assert "lamp" not in await asked.say("U3", "/today")
    await asked.step(delete="taken")
    asked.claude.reads(claim("never mind", "U3", act="drop", about="the lamp"))
    await asked.say("U1", "never mind", "C2")
    assert (await asked.promise())["status"] == "dropped"


@pytest.mark.parametrize("owner", ["U1", "U3"])
async def test_nobody_finishes_moves_or_drops_a_colleagues_promise(team, owner):
    await team.say("U1", "I'll ship the export by Friday", "C2")
    acts = {"report": "that it is done", "drop": "that it is dropped", "move": "that it has moved: Tue, Mar 3"}
    for act, shown in acts.items():
        team.claude.reads(
            claim(f"{act} it, tomorrow", owner, act=act, about="export", when="tomorrow" if act == "move" else None)
        )
        await team.say("U3", f"{act} it, tomorrow", "C2")
        assert [(await team.promise())[key] for key in ("owner", "status", "target_date")] == [
            "U1",
            "planned",
            "2026-03-06",
        ]
        assert f"Dana says {shown}" in await team.say("U1", "/today")


async def test_a_promise_that_a_lead_hands_on_waits_in_the_new_owners_plan(team):
    await team.say("U3", "I'll ship the export by Friday", "C2")
    team.claude.reads(claim("Minji takes the export", "U2", text="ship the export", about="export"))
    await team.say("U1", "Minji takes the export", "C2")
    assert (await team.promise())["owner"] == "U3" and "요청받음: ship the export — Dana" in await team.say(
        "U2", "/today"
    )
    await team.click("U2", "decline")
    assert (await team.promise())["status"] == "planned" and "요청받음" not in await team.say("U2", "/today")
    await team.say("U1", "please: Minji takes the export", "C2")
    await team.facts()
    await team.say("U2", "/today")
    await team.click("U2", "accept")
    assert (await team.promise())["owner"] == "U2" and "ship the export" not in await team.say("U3", "/today")


async def test_a_colleague_sees_what_was_said_of_them_and_can_take_it_back(team):
    team.claude.reads(claim("Dana hates Java", "U3", kind="preference", traits=["korean"]))
    await team.say("U1", "Dana hates Java", "C2")
    assert "Dana hates Java · preference · Mon, Mar 2 · said by Sam" in await team.open_home("U3", "facts")
    await team.click("U3", "reject")
    assert await team.facts() == [] and await team.hits("U1", "Java") == []


@pytest.mark.parametrize("command", ["/daybook optout", "/daybook pause 2h"])
async def test_nothing_is_kept_about_a_colleague_who_is_not_recorded(team, command):
    await team.say("U3", command)
    team.claude.reads(claim(ASK, "U3", act="request"), claim("Dana is ill", "U3", kind="state"))
    await team.say("U1", ASK, "C2")
    assert "not being recorded" not in await team.mention("U1", "Dana is ill")
    assert "someone who is not being recorded" in await team.say("U1", "Dana is ill")
    assert await team.facts() == []


async def test_a_colleagues_review_holds_the_fact_and_hides_no_message(team):
    await team.say("U3", "/daybook review on")
    team.claude.reads(claim("Dana orders the chairs", "U3", text="order the chairs"))
    assert "Waiting for review" in await team.mention("U1", "Dana orders the chairs", id="said")
    assert await team.facts() == [] and await team.hits("U2", "chairs") == ["said"]
    assert "not yours" in await team.click("U1", "accept")
    await team.open_home("U3", "waiting")
    await team.click("U3", "edit", form={"text": "order six chairs", "date": "Friday"})
    fact = await team.promise()
    assert (fact["owner"], fact["text"], fact["target_date"]) == ("U3", "order six chairs", "2026-03-06")


async def test_words_that_wait_for_review_do_not_come_out_through_a_colleagues_claim(team):
    await team.say("U1", "/daybook review on")
    team.claude.reads(claim("I'll sell Otter"), claim("I'll help", text="help sell Otter", rests_on=["sell Otter"]))
    await team.say("U1", "I'll sell Otter", "C2")
    await team.say("U3", "I'll help", "C2")
    assert [fact["text"] for fact in await team.facts()] == ["I'll help"]


async def test_forget_me_takes_a_request_to_me_and_leaves_the_decision_that_closed_my_question(asked):
    asked.claude.reads(claim("tabs?", kind="question"), claim("tabs it is", kind="decision", ends="tabs?"))
    await asked.say("U3", "tabs?", "C2")
    await asked.say("U1", "tabs it is", "C2")
    await asked.facts()
    await asked.say("U3", "/daybook forget me")
    await asked.click("U3", "forget")
    assert [fact["text"] for fact in await asked.facts()] == ["tabs it is"] and asked.holds("lamp") == []


async def standing(team):
    return [(fact["owner"], fact["status"], fact["target_date"]) for fact in await team.facts(kind="commitment")]


def on_the_lamp(user, act, owner=None, **fields):
    words = f"{act} from {user}"
    return user, words, claim(words, owner, act=act, text="fix the lamp", about="the lamp", **fields)


THURSDAY = "2026-03-05"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([("U1", "report", "U3")], [("U3", "requested", THURSDAY)]),
        ([("U1", "report")], [("U1", "reported", THURSDAY)]),
        ([("U2", "report")], [("U2", "reported", THURSDAY)]),
        ([("U1", "request", "U2")], [("U2", "requested", THURSDAY)]),
        ([("U1", "correct", "U2")], [("U2", "requested", THURSDAY)]),
        ([("U1", "request", "U2"), ("U3", "drop")], [("U2", "requested", THURSDAY)]),
        ([("U3", "drop"), ("U1", "request", "U2")], [("U3", "dropped", THURSDAY), ("U2", "requested", None)]),
        ([("U3", "accept"), ("U1", "request", "U2")], [("U3", "planned", THURSDAY)]),
        ([("U3", "accept"), ("U2", "report")], [("U3", "planned", THURSDAY)]),
    ],
)
async def test_a_request_goes_to_whoever_did_it_or_is_asked_instead_until_it_is_answered(asked, lines, expected):
    await asked.talk(*(on_the_lamp(*line) for line in lines))
    assert await standing(asked) == expected


async def test_a_volunteer_who_speaks_before_the_offer_takes_the_promise_over(team):
    await team.say("U1", "I'll fix the lamp by Thursday", "C2")
    await team.talk(on_the_lamp("U3", "accept"), on_the_lamp("U1", "offer", to="U3"))
    assert await standing(team) == [("U3", "planned", THURSDAY)]


async def test_a_colleague_who_only_thinks_that_it_works_confirms_nothing(team):
    await team.say("U1", "I'll fix the lamp by Thursday", "C2")
    await team.talk(on_the_lamp("U3", "check", "U1", traits=["tentative"]))
    assert await standing(team) == [("U1", "planned", THURSDAY)]


@pytest.mark.parametrize(
    ("old", "new", "owner", "when", "status"),
    [
        ("mind", "mind please", "U3", "Thursday", "planned"),
        ("Thursday", "Tuesday", "U3", "Tuesday", "requested"),
        ("Dana", "민지", "U2", "Thursday", "requested"),
        ("fixing the lamp", "rewriting billing", "U3", "Thursday", "requested"),
    ],
)
async def test_an_edit_cannot_change_what_a_colleague_has_accepted(asked, old, new, owner, when, status):
    await asked.open_home("U3")
    await asked.click("U3", "accept")
    asked.claude.reads(claim(ASK.replace(old, new), owner, act="request", when=when))
    await asked.step(edit="ask", say=ASK.replace(old, new))
    assert [fact[:2] for fact in await standing(asked)] == [(owner, status)]


async def test_whoever_asked_cannot_undo_a_promise_that_has_been_given(team):
    team.claude.reads(claim("Dana, fix the lamp", "U3", act="request"))
    await team.mention("U1", "Dana, fix the lamp")
    await team.click("U3", "accept")
    assert "Dana has already acted" in await team.click("U1", "undo")
    assert await standing(team) == [("U3", "planned", None)]


async def test_a_follow_up_continues_what_still_waits_for_review(team):
    await team.say("U3", "/daybook review on")
    await team.talk(("U1", ASK, claim(ASK, "U3", act="request", text="fix the lamp")))
    assert await team.facts() == []
    await team.talk(on_the_lamp("U3", "accept"))
    await team.open_home("U3", "waiting")
    for _ in range(2):
        await team.click("U3", "accept")
    assert await standing(team) == [("U3", "planned", None)]


async def test_in_a_dm_the_speaker_reviews_what_the_colleague_could_never_see(team):
    await team.say("U3", "/daybook review on")
    team.claude.reads(claim("Dana orders the chairs", "U3"))
    await team.say("U1", "Dana orders the chairs")
    await team.click("U1", "accept")
    assert await standing(team) == [("U3", "planned", None)] and await team.facts("U3") == []


async def test_an_ownerless_fact_does_not_get_round_an_opt_out(team):
    await team.say("U3", "/daybook optout")
    dana = [{"name": "Dana", "type": "person", "id": "U3"}]
    await team.talk(("U1", "Dana had a fall", claim("Dana had a fall", "", kind="event", entities=dana)))
    assert await team.facts() == []


async def test_forget_me_leaves_a_colleagues_own_promise_in_the_same_sentence(team):
    both = "Dana and I will paint the hall"
    await team.talk(("U1", both, *(claim(both, owner, text="paint the hall") for owner in ("U3", "U1"))))
    await team.facts()
    await team.say("U3", "/daybook forget me")
    assert "learned from them: 1" in await team.click("U3", "forget")
    assert await standing(team) == [("U1", "planned", None)]
