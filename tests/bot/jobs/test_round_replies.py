"""What replies in words, and changes to a source, do to a stand-up."""

import asyncio

import pytest

from tests.bot.jobs.test_rounds import NO_CHANGE, begin, digest, drafts, in_channel


async def in_thread(team, message, words):
    await team.play()
    await team.slack.say(message.user, words, thread=message.message)
    return await team.settle()


async def two_rounds(team):
    """Sam's drafts for #web and #standup."""
    for channel in ("C1", "C2"):
        await team.say("U3", "/daybook round 09:30 10:30", channel)
    return [one for one in (await team.step(job="sweep", at="03-03 09:30")).all if one.user == "U1"]


async def test_replies_add_up_through_edits_of_a_source_and_of_a_reply(offline):
    await offline.say("U1", "I'm blocked by the staging certificate", "C2")
    await begin(offline)
    await offline.say("U1", "Blockers: waiting for legal", id="first")
    await offline.play(edit="promise", say="I'll ship the order export by Thursday")
    await offline.play(edit="first", say="Blockers: waiting for legal.")
    assert "due Thu, Mar 5" in await offline.say("U1", "Yesterday: pricing review")
    await asyncio.gather(*(offline.slack.say("U1", f"Blockers: no {thing}") for thing in ("VPN", "laptop")))
    await offline.settle()
    await offline.click("U1", "post")
    posted = (await digest(offline)).text
    assert all(posted.count(words) == 1 for words in ("legal", "pricing review", "no VPN", "no laptop", "Thu, Mar 5"))
    assert "staging certificate" in posted
    assert "Blockers" not in (await offline.say("U1", "Blockers: none")).text.partition("Your stand-up")[2]


async def test_an_old_drafts_post_loses_no_later_reply(offline):
    await begin(offline)
    (first,) = await (await offline.view("U1")).episodes(threads=["round"])
    await offline.say("U1", "Blockers: waiting for legal")
    await offline.play(delete="promise")
    again = await offline.click("U1", "post", first.id)
    assert "not posted" in again and "waiting for legal" in again and "order export" not in again


@pytest.mark.parametrize("model", [False, True])
async def test_an_edit_that_leaves_the_fact_as_it_was_changes_nothing(open_team, model):
    team = await open_team(model=model)
    await begin(team)
    await team.play(edit="promise", say="I'll ship the order export by Friday.")
    assert "It will be in the digest" in await team.click("U1", "post")
    assert "order export" in (await digest(team)).text
    await team.say("U1", "I'm moving the order export to next Monday", "C2")
    await team.play(edit="promise", say="I'll ship the order export by Friday!")
    assert not await team.step(job="sweep", at="03-03 10:40")
    (late,) = in_channel(await team.click("U3", "post"))
    assert "order export · due Fri, Mar 6" in late.text
    await team.play(delete="promise")
    (emptied,) = in_channel(await team.step(job="sweep"))
    assert "Sam" not in emptied.text and "Dana" in emptied.text


async def test_only_the_line_whose_source_goes_leaves_the_digest(offline):
    await offline.say("U1", "I'll write the runbook by Friday", "C2", id="runbook")
    await offline.say("U3", "I'll prune the quince by Friday", "C2", id="quince")
    await begin(offline, "C2")
    await offline.say("U1", "Yesterday: fixed the medlar page", id="reply")
    await offline.click("U1", "edit", form={"blockers": "no budget"})
    await offline.click("U3", "edit", form={"today": "interviews"})
    await digest(offline)
    await offline.play(delete="quince")
    assert not await offline.step(job="sweep"), "Dana had replaced that line"
    await offline.play(edit="runbook", say="I'll write the handbook by Friday")
    after = await offline.step(job="sweep")
    told, posted = after.all
    assert "The rest is in" in told.text and "handbook" in told.text and "no budget" in told.text
    assert all(words in posted.text for words in ("order export", "medlar", "no budget", "interviews"))
    assert "book" not in posted.text and not await offline.step(job="sweep")
    await offline.play(delete="reply")
    (posted,) = (await offline.step(job="sweep")).all
    assert "medlar" not in posted.text and "no budget" in posted.text
    assert not any(map(offline.holds, ("runbook", "quince", "medlar")))


async def test_a_line_whose_source_goes_while_the_form_is_open_is_not_posted(offline):
    await begin(offline)
    await offline.click("U1", "edit")
    await offline.play(delete="promise")
    await offline.slack.submit("U1", {"done": "pricing review"})
    again = await offline.settle()
    assert "not posted" in again and "pricing review" in again and "order export" not in again


async def test_with_no_model_plain_words_count_only_at_first_or_in_the_thread_and_can_be_taken_back(offline):
    await begin(offline)
    (draft,) = (await offline.say("U1", "The demo is at three")).all
    assert all(words in draft.text for words in ("from your DM", "until you press Post", "press Skip", "at three"))
    assert "post" not in (await offline.say("U1", "I'll interview at Globex on Friday")).buttons
    assert "shed is locked" in await in_thread(offline, draft, "The shed is locked")
    assert "order export" not in await offline.say("U1", "Today: tidy the backlog")
    back = await offline.click("U1", "take_back")
    assert "order export" in back and "backlog" not in back and "at three" in back and "shed is locked" in back
    await offline.say("U3", "what is due this week?")
    assert "post" not in (await offline.say("U3", "The lift is broken")).buttons


async def test_an_absence_is_no_stand_up_text_and_a_leave_today_withdraws_the_drafts(offline):
    await two_rounds(offline)
    assert not {"post", "which_round"} & {*(await offline.say("U3", "I'm on leave tomorrow")).buttons}
    reply = await offline.say("U3", "I'm on leave on Friday.\nToday: fix the cart in #web")
    draft = reply.text.partition("Your stand-up")[2]
    assert "fix the cart" in draft and "leave" not in draft
    reply = await offline.say("U1", "I'm on leave today")
    assert "withdrawn your stand-up draft for #standup, #web" in reply and "post" not in reply.buttons
    assert not {"post", "which_round"} & {*(await offline.say("U1", "Today: rest")).buttons}


async def test_with_two_rounds_a_reply_goes_by_its_thread_or_its_channel_or_else_they_are_asked(offline):
    web, standup = await two_rounds(offline)
    assert "Your stand-up for #web" in await offline.say("U1", "Today: for #web, fix the cart bug")
    assert "Your stand-up for #standup" in await in_thread(offline, standup, "I also help #web")
    assert "cart bug" in await in_thread(offline, web, "The demo is at three")
    asked = await offline.say("U1", "Blockers: no VPN")
    assert asked.buttons.count("which_round") == 2 and "post" not in asked.buttons
    chosen = await offline.click("U1", "which_round")
    assert "for #web" in chosen and "no VPN" in chosen and "cart bug" in chosen
    assert "no VPN" not in await in_thread(offline, standup, "post")


async def test_with_a_model_they_are_asked_which_round_only_about_a_stand_up(team):
    await two_rounds(team)
    team.claude.will("Revision", NO_CHANGE)
    assert "which_round" not in (await team.say("U1", "I prefer short answers")).buttons
    for _ in range(2):
        team.claude.will("Revision", NO_CHANGE | {"wants": "change", "blockers": ["No cert"]})
    assert "Which stand-up" in await team.say("U1", "oh and still no cert")
    assert "No cert" in await team.click("U1", "which_round")


async def test_a_promise_whose_date_has_passed_says_so(offline):
    await begin(offline)
    assert "order export · due Fri, Mar 6" in (await drafts(offline, "03-06 09:30"))["U1"]
    assert "order export · was due Fri, Mar 6, no result yet" in (await drafts(offline, "03-09 09:30"))["U1"]


async def test_a_blocker_that_names_a_member_says_once_that_they_can_clear_it(offline):
    await offline.say("U3", "I'm blocked on the SSO cert from Sam", "C2")
    assert "from Sam · who can clear it: Sam" in (await begin(offline))["U3"]
    await offline.click("U3", "post")
    assert "풀어 줄 수 있는 사람: Dana" in await offline.say("U2", "블로커: Dana님 승인 대기")
    typed = "keys from 민지 and @Dana\nSamsung has Sam's laptop\nVPN · who can clear it: Dana"
    await offline.click("U1", "edit", form={"blockers": typed})
    posted = (await digest(offline)).text
    assert "@Dana · who can clear it: Dana, 민지" in posted and posted.count("who can clear it") == 3


async def test_a_mention_that_sets_or_ends_a_round_is_answered_by_the_announcement_alone(offline):
    for words, said in (("round 9 10", "Sam has set"), ("round 9 10", "is set"), ("round off", "Sam has ended")):
        (only,) = (await offline.mention("U1", words)).all
        assert said in only.text


async def test_a_stand_up_that_is_found_by_its_words_is_forgotten_with_all_its_lines(offline):
    await begin(offline)
    await offline.click("U3", "edit", form={"done": "Pruned the quince", "today": "Water the medlar"})
    await offline.say("U3", "/daybook forget quince")
    await offline.click("U3", "forget")
    assert "Dana" not in (await digest(offline)).text and not offline.holds("quince") and not offline.holds("medlar")
