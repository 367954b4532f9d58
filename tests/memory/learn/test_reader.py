"""Talk as people really type it, and what is kept of it. The scripted model gives the readings."""

import pytest

from tests.support.scripted_reader import NOTHING, claim, date


async def test_a_hedged_promise_and_a_hedged_move_are_kept_as_tentative(team):
    hedged = claim("could maybe have it by Friday", text="the audit", when="Friday", traits=["tentative"])
    await team.talk(("U1", "audit: could maybe have it by Friday", hedged))
    assert [(await team.promise())[key] for key in ("status", "target_date", "tentative")] == [
        "planned",
        "2026-03-06",
        True,
    ]
    move = claim(
        "12일쯤 될 듯",
        act="move",
        text="the audit",
        about="the audit",
        dates=[date("12일", day=12)],
        traits=["tentative"],
    )
    await team.talk(("U1", "12일쯤 될 듯", move))
    assert "changed · tentative · due Thu, Mar 12 · first Fri, Mar 6" in await team.say("U1", "/today")
    await team.talk(
        (
            "U1",
            "the 12th for sure",
            claim("the 12th for sure", act="repeat", about="the audit", dates=[date("the 12th", day=12)]),
        ),
    )
    assert [(await team.promise())[key] for key in ("tentative", "first_target_date")] == [False, "2026-03-06"]


async def test_an_unthreaded_yes_takes_its_task_and_date_from_the_request_and_closes_it(team):
    wanted = claim("who can rotate the keys", "", kind="goal", text="rotate the keys")
    yes = claim("제가요", act="accept", text="rotate the keys", about="rotate", rests_on=["who can"], when="tomorrow")
    await team.talk(("U1", "who can rotate the keys by tomorrow?", wanted))
    assert [(fact["kind"], fact["owner"]) for fact in await team.facts()] == [("goal", None)]
    await team.play(at="03-03 08:00")
    await team.talk(("U2", "제가요", yes))
    (fact,) = await team.facts()
    assert (fact["text"], fact["owner"], fact["status"], fact["target_date"]) == (
        "rotate the keys",
        "U2",
        "planned",
        "2026-03-03",
    )


async def test_a_yes_to_a_proposal_is_a_decision_with_its_reason_that_closes_the_question(team):
    decided = claim(
        "fine by me", kind="decision", text="Logs go to Loki", about="Use Loki", ends="Loki or Elastic",
        reason="it is cheaper", alternatives="Elastic",
    )  # fmt: skip
    await team.talk(
        ("U3", "Loki or Elastic?", claim("Loki or Elastic?", kind="question")),
        ("U2", "Loki, it is cheaper", claim("Loki", kind="idea", text="Use Loki", within="Loki, it")),
        ("U1", "@daybook fine by me", decided),
    )
    (fact,) = await team.facts()
    assert (fact["kind"], fact["text"], fact["reason"]) == ("decision", "Logs go to Loki", "it is cheaper")
    why = await team.mention("U3", "why?", "C2", thread="@daybook fine by me")
    assert "reason: it is cheaper · instead of: Elastic" in why and "Loki, it is cheaper" in why
    await team.click("U1", "undo")
    assert [fact["kind"] for fact in await team.facts()] == ["question", "idea"]


async def test_what_is_said_of_a_colleague_is_a_fact_at_once_and_replaces_another_persons(team):
    def owns(words, user, name, **fields):
        ends = [{"name": name, "type": "person", "id": user}, {"name": "search", "type": "service", "id": ""}]
        return claim(words, user, kind="profile", text=f"{name} owns search", relation="owns", entities=ends, **fields)

    await team.talk(("U1", "search is with Dana", owns("search is with Dana", "U3", "Dana")))
    assert [(fact["owner"], fact["said_by"]) for fact in await team.facts()] == [("U3", "U1")]
    await team.talk(("U1", "search goes to Min", owns("search goes to Min", "U2", "Min", about="Dana owns")))
    assert [fact["text"] for fact in await team.facts()] == ["Min owns search"]
    assert await (await team.view("U1")).facts(owners=["U3"]) == []
    assert "search goes to Min" in await team.hits("U3", "search")
    first, second = await (await team.view("U1")).claims()
    assert second.relation == ("owns", "search") and first.entities[1].key == second.entities[1].key
    await team.say("U3", "ask Min", "C2")
    await team.facts()
    data = team.claude.asked[-1].data
    assert data["people"]["U2"] == ["민지", "Min"] and data["entities"] == {"E1": ["search"]}


async def test_a_slip_that_is_put_right_leaves_only_the_right_value(team):
    await team.talk(
        ("U1", "prod runs 7.0", claim("prod runs 7.0", "", kind="concept")),
        (
            "U1",
            "oops 7.1",
            claim("oops 7.1", "", kind="concept", act="correct", text="prod runs 7.1", about="runs 7.0"),
        ),
        ("U3", "I'll tag 3.4 on Friday", claim("I'll tag 3.4", text="tag 3.4", when="Friday")),
        ("U3", "*3.5", claim("*3.5", act="correct", text="tag 3.5", about="tag 3.4")),
    )
    facts = await team.facts()
    assert [(fact["text"], fact["target_date"]) for fact in facts] == [
        ("prod runs 7.1", None),
        ("tag 3.5", "2026-03-06"),
    ]
    assert facts[1]["excerpt"] == "*3.5" and len(team.claude.asked) == 1


async def test_two_facts_on_one_subject_both_stand_and_so_do_two_that_replace_one(team):
    await team.talk(*(("U1", w, claim(w, kind="decision")) for w in ("mail runs on SES", "mail retries twice")))
    assert len(await team.facts()) == 2
    halves = [claim(half, kind="decision", about="runs on SES") for half in ("alerts use SNS", "receipts use Postmark")]
    await team.talk(("U3", "alerts use SNS, receipts use Postmark", *halves))
    assert [fact["text"] for fact in await team.facts()] == [
        "mail retries twice",
        "alerts use SNS",
        "receipts use Postmark",
    ]


async def test_a_merge_finishes_only_what_the_reader_says_and_a_rollback_reopens_whatever_confirmed_it(team):
    await team.github(5, title="Cache", author="sam")
    await team.talk(
        ("U1", "#5 goes to prod on Friday", claim("#5 goes to prod", text="deploy it", when="Friday", refs=["#5"])),
        (
            "U1",
            "reviewing notes on #5, then it lands",
            claim("it lands", text="land it", refs=["#5"], traits=["merge_finishes"]),
        ),
    )
    await team.facts()
    await team.github(5, state="merged")

    async def statuses():
        return [fact["status"] for fact in await team.facts(kind="commitment")]

    assert await statuses() == ["planned", "confirmed"]
    await team.talk(("U3", "I see it in prod", claim("I see it in prod", "U1", act="check", about="deploy it")))
    assert await statuses() == ["confirmed", "confirmed"]
    await team.talk(
        (
            "U3",
            "had to revert",
            *(claim("had to revert", "U1", act="resume", text=w, about=w) for w in ("deploy it", "land it")),
        ),
    )
    assert await statuses() == ["planned", "planned"]


async def test_work_that_nobody_promised_can_be_checked_and_taken_back(team):
    await team.talk(("U1", "patched the VPN", claim("patched the VPN", act="report")))
    assert [fact["kind"] for fact in await team.facts()] == ["event"]
    await team.talk(("U3", "it still leaks", claim("it still leaks", "U1", act="resume", about="patched")))
    assert (await team.promise())["status"] == "planned"


async def test_a_launch_date_is_nobodys_and_moves(team):
    launch = claim("GA is on the 20th", "", kind="goal", text="GA", dates=[date("the 20th", day=20)])
    move = claim(
        "GA slips to the 27th", "", kind="goal", act="move", text="GA", about="GA", dates=[date("the 27th", day=27)]
    )
    await team.talk(("U1", "GA is on the 20th", launch))
    await team.play(at="03-04 10:00")
    await team.talk(("U3", "GA slips to the 27th", move))
    for times, day in (({}, "2026-03-27"), ({"true_at": "03-03 10:00"}, "2026-03-20")):
        assert [(fact["owner"], fact["target_date"]) for fact in await team.facts(**times)] == [(None, day)]


async def test_a_leave_that_is_moved_frees_its_old_days(team):
    def away(words, day, **fields):
        return claim(words, kind="state", text="out", dates=[date(words[-4:], day=day)], **fields)

    await team.talk(("U1", "out on the 10th", away("out on the 10th", 10, traits=["away"])))
    await team.talk(("U1", "make that the 17th", away("make that the 17th", 17, act="move", about="out")))
    assert "(0)" in await team.ask_the_rules("U1", "who is out next week?")
    assert "(1)" in await team.ask_the_rules("U1", "who is out on March 17?")


async def test_the_reader_sees_who_may_be_meant_and_a_guests_channel_only_its_members(team):
    others = [{"id": f"X{number:02}", "name": f"Person{number}"} for number in range(40)]
    await team.play(
        users=[*others, {"id": "Y1", "name": "Margaret"}, {"id": "Y2", "name": "최유리"}, {"id": "G", "guest": True}]
    )
    await team.play(channels=[{"id": "C2", "members": ["U1", *(user["id"] for user in others), "Y1", "Y2"]}])
    await team.mention("U1", "Marge and 유리님 have it", "C2")
    assert {"Y1", "Y2"} < team.claude.asked[-1].data["people"].keys() and len(
        team.claude.asked[-1].data["people"]
    ) == 30
    await team.play(channels=[{"id": "C3", "members": ["U1", "G"]}])
    await team.mention("U1", "Marge has it", "C3")
    assert "Margaret" not in team.claude.asked[-1].text and team.claude.asked[-1].data["people"].keys() == {"U1", "G"}


async def test_who_is_waited_on_is_a_field_and_not_a_name_in_the_words(team):
    blocked = claim("stuck until she signs", kind="state", traits=["blocked"], to="U3")
    await team.talk(
        ("U1", "stuck until she signs", blocked),
        ("U2", "Dana Street is shut", claim("Dana Street is shut", kind="state", traits=["blocked"])),
    )
    await team.facts()
    waiting = await team.ask_the_rules("U3", "who is waiting on me?")
    assert "she signs" in waiting and "Street" not in waiting


async def test_a_question_to_daybook_can_also_tell_it_something(team):
    team.claude.reads(claim("now that I own the pager", kind="profile", text="Sam owns the pager"))
    reply = await team.say("U1", "what should I read now that I own the pager?")
    assert "From your message, I kept" in reply and team.claude.prompts("Prose")
    assert [fact["text"] for fact in await team.facts()] == ["Sam owns the pager"]
    team.claude.will("Reading", lambda asked: NOTHING | {"asks": [asked.message_id("curious")]})
    assert "Noted" not in await team.say("U1", "curious about the pager rota", id="asked")
    assert "asked" not in await team.hits("U1", "curious rota")


async def test_when_two_promises_fit_the_reader_says_so_and_the_owner_picks(team):
    for work in ("the fonts", "the icons"):
        await team.say("U1", f"I'll order {work}")
    team.claude.reads(claim("that one's in", act="report", about=["the fonts", "the icons"]))
    assert (await team.say("U1", "that one's in")).buttons.count("pick") == 2
    facts = await team.facts()
    await team.click("U1", "pick", value=facts[1]["id"])
    assert [fact["status"] for fact in (*facts, *await team.facts())] == ["planned", "planned", "planned", "reported"]


async def test_whoever_takes_up_open_work_takes_its_date(team):
    await team.talk(
        ("U1", "the keys need rotating by Friday", claim("the keys need rotating", "", kind="goal", when="Friday")),
        ("U2", "맡을게요", claim("맡을게요", act="accept", text="rotate the keys", about="rotating")),
    )
    assert [(fact["owner"], fact["target_date"]) for fact in await team.facts()] == [("U2", "2026-03-06")]


@pytest.mark.parametrize(
    ("act", "ref", "traits", "after_five", "after_six"),
    [
        ("correct", "#6", ["merge_finishes"], "planned", "confirmed"),
        ("amend", "#5", [], "planned", "planned"),
        ("repeat", "#5", [], "confirmed", "confirmed"),
    ],
)
async def test_reworded_work_is_finished_only_by_what_it_now_names(team, act, ref, traits, after_five, after_six):
    for number in (5, 6):
        await team.github(number, title="Cache", author="sam")
    await team.talk(
        ("U1", "landing #5", claim("landing #5", refs=["#5"], traits=["merge_finishes"])),
        ("U1", f"rather, {ref}", claim(f"rather, {ref}", act=act, about="landing", refs=[ref], traits=traits)),
    )
    await team.facts()
    for number, status in ((5, after_five), (6, after_six)):
        await team.github(number, state="merged")
        assert (await team.promise())["status"] == status


async def test_erasing_a_middle_value_does_not_bring_the_first_one_back(team):
    for city, before in (("Oslo", []), ("Lima", "Oslo"), ("Pune", "Lima")):
        await team.talk(("U1", f"we meet in {city}", claim(f"we meet in {city}", kind="decision", about=before)))
    await team.facts()
    await team.step(delete="we meet in Lima")
    assert [fact["text"] for fact in await team.facts()] == ["we meet in Pune"]


async def test_a_leave_with_no_known_day_is_not_one_today(team):
    away = claim("off next sprint", kind="state", traits=["away"], dates=[date("next sprint")])
    await team.talk(("U3", "off next sprint", away))
    assert len(await team.facts()) == 1 and "Dana" not in await team.say("U1", "who is out today?")


async def test_a_report_for_a_day_to_come_is_refused_even_if_its_date_is_misquoted(team):
    await team.say("U1", "I'll write the RFC by Friday", "C2")
    early = claim("done tomorrow", act="report", about="RFC", dates=[date("tmrw", unit="day", count=1)])
    await team.talk(("U1", "done tomorrow", early))
    assert (await team.promise())["status"] == "planned"


async def test_work_that_is_done_is_no_longer_tentative(team):
    await team.talk(
        ("U1", "might do the audit", claim("might do the audit", traits=["tentative"])),
        ("U1", "audit done", claim("audit done", act="report", about="the audit")),
    )
    assert [(await team.promise())[key] for key in ("status", "tentative")] == ["reported", False]
