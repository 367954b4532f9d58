"""Knock-on warnings, and the one DM a day that comes unasked."""

from tests.support.scripted_reader import claim, date


def thing(name, type="project"):
    return {"name": name, "type": type, "id": f"n{len(name)}"}


def march(day, role="on"):
    return date(f"March {day}", role, month=3, day=day)


def promise(user, work, day, **fields):
    words = f"{work} by March {day}"
    return user, words, claim(words, text=work, dates=[march(day)], entities=[thing(work)], **fields)


def moved(user, work, day):
    words = f"{work} slips to March {day}"
    return user, words, claim(words, act="move", about=work, dates=[march(day)])


def needs(first, second, type="depends_on"):
    words = f"{first} {type} {second}"
    return "U3", words, claim(words, "", kind="concept", relation=type, entities=[thing(first), thing(second)])


async def sweep(team, at):
    return await team.step(job="sweep", at=at)


async def launch(team):
    """Dana's launch needs Sam's checkout, which needs Minji's tax."""
    goal = claim("the launch is on March 24", "", kind="goal", dates=[march(24)], entities=[thing("launch")])
    await team.talk(
        ("U3", "the launch is on March 24", goal),
        promise("U1", "checkout", 20),
        promise("U2", "tax", 13),
        needs("launch", "checkout"),
        needs("checkout", "tax"),
    )


async def test_a_date_that_moves_past_what_depends_on_it_warns_each_affected_person_once_with_the_chain(team):
    await launch(team)
    assert not await sweep(team, "03-03 10:00")
    await team.talk(moved("U2", "tax", 26))
    assert not await sweep(team, "03-03 20:00")
    sent = {reply.user: reply for reply in (await sweep(team, "03-04 09:00")).all}
    assert sent.keys() == {"U1", "U3"} and {reply.to for reply in sent.values()} == {"dm"}
    assert sent["U1"].buttons == ("move", "ask", "mute") and sent["U3"].buttons == ("ask", "mute")
    assert "“tax”, which is now due later: Thu, Mar 26" in sent["U3"].text
    assert all(
        words in sent["U3"].text for words in ("launch depends_on checkout", "checkout depends_on tax", "source")
    )
    assert not await sweep(team, "03-05 10:00")


async def test_work_on_a_system_that_was_never_due_first_is_no_risk(team):
    await team.talk(promise("U1", "checkout", 10), promise("U2", "tax", 20), needs("checkout", "tax"))
    await team.talk(moved("U2", "tax", 26))
    assert not await sweep(team, "03-03 10:00")


async def test_a_move_made_in_private_warns_only_those_who_may_see_it(team):
    await launch(team)
    await team.mention("U1", "listen on", "C3")
    await team.talk(moved("U2", "tax", 26), channel="C3")
    assert [reply.user for reply in (await sweep(team, "03-03 10:00")).all] == ["U1"]


async def test_ask_waits_for_confirm_and_mute_holds_when_the_date_moves_again(team):
    await launch(team)
    await team.talk(moved("U2", "tax", 22))
    await sweep(team, "03-03 10:00")
    preview = await team.click("U1", "ask")
    assert {reply.user for reply in preview.all} == {"U1"} and "confirm" in preview.buttons, preview.text
    (nudge,) = [reply for reply in (await team.click("U1", "confirm")).all if reply.user == "U2"]
    assert "tax" in nudge.text and "Sam" in nudge.text and "checkout" not in nudge.text
    await team.click("U1", "mute")
    await team.say("U3", "/daybook warnings off")
    await team.talk(moved("U2", "tax", 27))
    assert not await sweep(team, "03-04 10:00")
    await team.click("U1", "undo")
    assert "Mar 27" in await sweep(team, "03-04 11:00")


async def test_a_leave_that_covers_a_due_date_warns_its_owner_and_whoever_waits_but_not_during_it(offline):
    await offline.say("U1", "I'll publish the schema by March 11", "C2")
    await offline.say("U3", "I'll ship the export by March 20 once the schema is published", "C2")
    await offline.say("U1", "I'm on leave March 10-12", "C2")
    assert not await sweep(offline, "03-07 10:00")
    (dana,) = (await sweep(offline, "03-10 10:00")).all
    assert dana.user == "U3" and "during Sam’s leave" in dana.text
    assert "during Sam’s leave" in await offline.mention("U2", "are we on track for March 20?")


async def test_work_that_waits_on_a_stalled_pull_request_is_warned_of_after_three_working_days(offline):
    await offline.github(7, title="New schema", author="minji")
    await offline.mention("U1", "I'll ship the export once #7 is merged")
    assert not await sweep(offline, "03-04 17:00")
    (sent,) = (await sweep(offline, "03-05 11:00")).all
    assert sent.user == "U1" and "acme/web#7, which has not moved since Mon, Mar 2" in sent.text
    assert "acme/web#7" in await offline.say("U3", "/daybook risks")


async def test_nobody_gets_two_unasked_messages_in_a_day_and_no_news_is_lost(offline):
    for number, work in ((1, "export"), (2, "mailer"), (3, "search")):
        await offline.github(number, author="minji")
        await offline.mention("U1", f"I'll ship the {work} once #{number} is merged")
    assert "export" in await offline.github(1, state="merged", at="03-06 07:00")
    assert not await offline.github(2, state="merged")
    assert not await sweep(offline, "03-06 15:00") and not await sweep(offline, "03-07 10:00")
    (monday,) = (await sweep(offline, "03-09 09:00")).all
    assert "mailer" in monday.text and "has not moved" in monday.text and "export" not in monday.text


async def test_asked_whether_a_date_will_hold_the_assistant_gets_the_chain(team):
    await launch(team)
    await team.talk(moved("U2", "tax", 26))
    team.claude.does("on_track", by="2026-03-24")
    await team.mention("U3", "are we on track for the 24th?")
    assert "At risk: the launch" in str(team.claude.asked[-1].results)
