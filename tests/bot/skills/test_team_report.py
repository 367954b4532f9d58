"""Reports on a team and on a colleague, loose ends, and catching up."""

from tests.bot.skills.test_risks import launch, moved, needs, thing
from tests.support.scripted_claude import tool_use
from tests.support.scripted_reader import claim


async def week(team):
    await launch(team)
    await team.talk(moved("U2", "tax", 26), ("U1", "we use Stripe", claim("we use Stripe", "", kind="decision")))
    await team.github(1, title="Cart totals", author="minji", state="merged")
    await team.say("U1", "I finished the Otter interview")
    await team.say("U2", "I finished the Heron letter")
    await team.mention("U2", "I finished the Marmot pricing", "C3")


async def test_the_teams_report_has_each_kind_of_news_with_its_owner_and_nobodys_dm(team):
    await week(team)
    own = await team.say("U1", "/worklog team")
    assert "Marmot" in own and "Lines from private channels or repositories: 1" in own and "Otter" not in own
    report = await team.say("U1", "/worklog team", "C1")
    for words in ("Cart totals> — 민지", "Slipped: tax — 민지", "At risk: checkout — Sam", "Decided: we use Stripe ·"):
        assert words in report
    assert "At risk: the launch" in report
    assert not any(word in report or word in team.claude.asked[-1].text for word in ("Otter", "Heron", "Marmot"))
    assert "Marmot" not in await team.click("U1", "destination", form={"channel": "C1"})
    assert "Marmot" not in team.claude.asked[-1].text and "At risk" in await team.click("U1", "post_report")


async def test_work_stands_once_under_the_project_that_needs_it_and_the_model_is_told_of_the_outage(team):
    sync = thing("sync", "service")
    relation = claim(
        "the launch needs sync", "", kind="concept", relation="depends_on", entities=[thing("launch"), sync]
    )
    await team.talk(
        ("U3", "the launch needs sync", relation),
        ("U1", "I'll do the sync", claim("I'll do the sync", entities=[sync])),
        ("U3", "the portal is down", claim("the portal is down", "", kind="state")),
    )
    await team.github(4, title="Sync calendars", author="sam", state="merged")
    await team.talk(("U1", "done, acme/web#4", claim("done", act="report", about="do the sync", refs=["acme/web#4"])))
    report = await team.say("U1", "/worklog team", "C1")
    assert "launch\n• Shipped" in report.text.replace("*", "") and "Reported done" not in report
    assert "portal" in str(team.claude.asked[-1].data["incidents_and_open_questions"])


async def test_the_team_is_the_channels_members_and_the_report_works_in_words_with_no_model(offline):
    await offline.say("U3", "I finished the chairs", "C2")
    await offline.say("U2", "I finished the desks", "C2")
    await offline.mention("U2", "I finished the Marmot pricing", "C3")
    leads = await offline.say("U1", "/worklog Team this week", "C3")
    assert "desks" in leads and "chairs" not in leads
    for words in (
        "worklog team",
        "team worklog this week",
        "team report",
        "이번 주 팀 보고서",
        "이번 주 팀 업무 일지 보여줘",
    ):
        report = await offline.mention("U1", words)
        assert "chairs" in report and "desks" in report and "Marmot" not in report, words
    for words in ("/worklog <@U2>", "/worklog this week <@U2>", "/worklog 민지", "@daybook worklog <@U2> today"):
        log = await offline.say("U3", words)
        assert "desks" in log and "chairs" not in log and "Marmot" not in log, words
    assert "nobody called @ghost" in await offline.say("U3", "/worklog @ghost")


async def test_a_report_for_a_reader_elsewhere_is_written_from_public_places_and_erased_with_its_sources(team):
    await week(team)
    team.claude.will("Prose", lambda _: tool_use("team_report", wishes="for my VP, five lines", elsewhere=True))
    team.claude.says("Wombat: the launch is at risk.\n", "the launch is on")
    team.claude.says("")
    reply = await team.say("U1", "can you write up our week for my VP, five lines?")
    (written,) = [asked for asked in team.claude.asked if "wishes" in asked.data]
    assert "Cart totals" in written.text and not any(word in written.text for word in ("Marmot", "Otter"))
    assert "may not see them: 1" in reply and "Shipped:" not in reply and "1 Dana in #standup" in reply
    await team.play(delete="we use Stripe")
    assert not any("Wombat" in said.text for said in await (await team.view("U1")).episodes())


async def test_a_request_and_a_question_with_no_answer_enter_the_askers_plan_after_a_working_day(team):
    await team.play(at="03-06 16:00")
    await team.talk(
        ("U1", "Dana, rotate the keys?", claim("rotate the keys", "U3", act="request")),
        ("U1", "who pays for staging?", claim("who pays for staging?", kind="question")),
    )
    assert "rotate" not in await team.say("U1", "/today", at="03-06 17:00")
    for words in ("What am I waiting for?", "/daybook waiting for", "내가 기다리는 거 뭐야?"):
        assert "rotate the keys" in (waiting := await team.say("U1", words)) and "staging" in waiting
    plan = await team.say("U1", "/today", at="03-09 17:00")
    assert "Your request has no answer: rotate the keys" in plan and "Your question has no answer" in plan
    await team.click("U1", "answered")
    await team.say("U3", "/today")
    await team.click("U3", "accept")
    assert "no answer" not in await team.say("U1", "/today")


async def test_a_call_for_a_volunteer_is_a_loose_end_until_someone_takes_it(team):
    wanted = claim("update the status page", "", kind="goal", traits=["for_anyone"])
    await team.talk(("U1", "can someone update the status page?", wanted))
    assert "Your request has no answer: update the status page" in await team.say("U1", "/today", at="03-03 11:00")
    await team.talk(("U3", "mine", claim("mine", text="refresh that page", ends="status page")))
    await team.facts()
    assert "no answer" not in await team.say("U1", "/today")


async def test_what_was_missed_in_one_channel_is_listed_only_for_those_who_may_see_it(offline):
    await offline.say("U2", "I finished the desks", "C2")
    await offline.mention("U2", "I finished the Marmot pricing", "C3")
    missed = await offline.say("U1", "what did I miss in #leads this week?")
    assert "Marmot" in missed and "desks" not in missed
    await offline.say("U2", "The API was down for a while", "C2", at="03-09 10:00")
    assert "API was down" in await offline.say("U2", "이번 주 #standup 에서 놓친 거 알려줘")
    assert (
        "desks" in (before := await offline.say("U1", "what did I miss in #standup last week?")) and "API" not in before
    )
    assert "Marmot" not in await offline.say("U3", "what did I miss in #leads last week?")


async def test_a_hand_over_note_holds_what_colleagues_may_see_and_says_how_much_it_left_out(offline):
    for words in ("I'll renew the cert by March 11", "I'll plan the offsite by March 30"):
        await offline.say("U1", words, "C2")
    await offline.say("U1", "I'm on leave March 10-13")
    await offline.say("U1", "I'll book the Otter interview by March 11")
    await offline.github(1, title="Resize uploads", author="minji", reviewers=["sam"])
    note = await offline.say("U1", "/daybook handover")
    order = ["Mar 10 – Fri, Mar 13", "Others are waiting", "Resize", "meanwhile", "cert", "until I am back", "offsite"]
    assert sorted(order, key=note.text.index) == order and "Otter" not in note and "may not see them: 1" in note


async def test_a_newcomer_gets_a_projects_history_with_its_parts_and_what_was_replaced(team):
    shop = [thing("checkout")]
    await team.talk(
        ("U1", "checkout uses Adyen", claim("checkout uses Adyen", kind="decision", entities=shop)),
        needs("tax", "checkout", "part_of"),
        ("U2", "tax went down", claim("tax went down", "", kind="event", entities=[thing("tax")])),
    )
    await team.talk(("U1", "now Stripe", claim("now Stripe", kind="decision", about="Adyen")))
    team.claude.does("history", name="checkout")
    await team.mention("U3", "how did we get here with checkout?")
    told = str(team.claude.asked[-1].results)
    assert "'count': 4" in told or '"count":4' in told
