"""When a stretch is read, what the reader is shown, and what happens when a reading fails."""

import asyncio
import json
from datetime import timedelta
from unittest.mock import AsyncMock

import pytest

from bot.intake.stretches import STRETCH
from bot.skills.home.status import read_status
from bot.transfer.slack_export.learn import backlog, learn_backlog, mark_unread
from tests.support.scripted_claude import Raw
from tests.support.scripted_reader import NOTHING, claim
from tests.support.team import seoul


def stretches(team):
    return [asked.new for asked in team.claude.prompts("Reading")]


async def wait(team, **length):
    await team.play(at=(team.stage.clock.now + timedelta(**length)).isoformat())


async def test_overheard_talk_is_searchable_at_once_and_read_once_when_it_pauses(team):
    for words in ("the kiln is hot", "ok", "👍"):
        await team.say("U1", words, "C2", twice=True)
        await wait(team, seconds=60)
    assert stretches(team) == []
    assert await team.daybook.graph.run("MATCH ()-[e:RELATES_TO]->() WHERE e.fact CONTAINS 'kiln' RETURN e.uuid")
    await wait(team, seconds=60)
    await team.step(job="sweep")
    assert stretches(team) == [["the kiln is hot", "ok", "👍"]]
    assert team.claude.asked[0].body["model"] == "claude-haiku-5-5"


async def test_talk_that_never_pauses_is_read_within_five_minutes(team):
    for number in range(10):
        await team.say("U1", f"line {number}", "C2")
        await wait(team, seconds=28)
    assert len(stretches(team)[0]) >= 8


async def test_a_request_first_reads_its_own_place_and_its_askers_words_and_no_other(team):
    await team.play(channels=[{"id": "C1", "listen": True}, {"id": "C3", "listen": True}])
    for user, channel in (("U2", "C3"), ("U1", "C2"), ("U3", "C1")):
        await team.say(user, f"said in {channel}", channel)
    await team.mention("U1", "today")
    assert stretches(team) == [["said in C2"], ["said in C1"]]


async def test_a_request_waits_only_so_long_and_says_what_is_unread(team, monkeypatch):
    await team.say("U3", "I'll book the kiln", "C2")
    team.daybook.stretches.scripted = team.daybook.backlog.patient = False
    monkeypatch.setattr("bot.intake.backlog.REQUEST_WAITS_SECONDS", 0.05)
    team.claude.gate.clear()
    await team.slack.say("U1", "@daybook today", channel="C2")
    while not (replies := team.slack.take()):
        await asyncio.sleep(0.01)
    assert "yet to read, since Mon, Mar 2 10:00: 1" in replies[0].text
    team.claude.gate.set()
    await team.settle()
    assert (await team.promise())["owner"] == "U3" and len(stretches(team)) == 1


async def test_a_request_that_has_gone_ahead_leaves_a_long_backlog_to_the_queue(team, monkeypatch):
    await team.play(channels=[{"id": "C1", "listen": True}])
    monkeypatch.setattr("bot.intake.backlog.Backlog._due", AsyncMock(return_value=[]))
    for number in range(STRETCH + 1):
        await team.say("U3", f"line {number}", "C2")
    await team.say("U1", "said elsewhere", "C1")
    team.daybook.stretches.scripted = team.daybook.backlog.patient = False
    monkeypatch.setattr("bot.intake.backlog.REQUEST_WAITS_SECONDS", 0)
    await team.mention("U1", "today", "C2")
    assert list(map(len, stretches(team))) == [STRETCH, 1] and stretches(team)[1] == ["said elsewhere"]


async def test_the_reader_sees_twenty_earlier_messages_and_the_start_of_a_thread(team):
    for number in range(30):
        await team.say("U1", f"line {number}", "C2", id=str(number))
    await team.facts()
    await team.say("U3", "about that", "C2", thread="0")
    await team.mention("U2", "and this", "C2")
    data = team.claude.asked[-1].data
    assert [row["text"] for row in data["earlier"]] == ["line 0", *(f"line {number}" for number in range(10, 30))]
    assert data["earlier"][0]["thread"] == data["messages"][0]["thread"]
    assert [row.get("to_daybook") for row in data["messages"]] == [None, True]


async def test_a_channels_reader_sees_no_private_fact_and_its_speakers_own_view_links_the_two(team):
    await team.say("U1", "I'll book the Otter interview")
    team.claude.reads(claim("booked that interview", act="report"))
    team.claude.will(
        "Reading", team.claude.reading, NOTHING | {"links": [{"later": "L1", "to": "F1", "replaces": False}]}
    )
    await team.say("U1", "booked that interview", "C2")
    assert (await team.promise())["status"] == "reported"
    _, in_the_channel, in_private = team.claude.asked
    assert "Otter" not in in_the_channel.text and "Otter" in in_private.text and in_private.new == []
    assert [fact["kind"] for fact in await team.facts("U3")] == ["event"] and "Otter" not in str(await team.facts("U3"))


@pytest.mark.parametrize("late", [False, True])
async def test_any_order_of_arrival_gives_the_same_facts(team, late):
    earlier = [
        ("U1", "I'll ship the export by Friday", claim("I'll ship the export", text="the export", when="Friday")),
        ("U3", "we store in Redis", claim("we store in Redis", kind="decision")),
        ("U3", "which region?", claim("which region?", kind="question")),
    ]
    later = [
        (
            "U1",
            "it went out",
            claim("it went out", act="report", text="export is out", about=[] if late else "the export"),
        ),
        ("U2", "Valkey now", claim("Valkey now", kind="decision", about=[] if late else "Redis")),
        ("U2", "Seoul region", claim("Seoul region", kind="decision", ends=[] if late else "which region")),
    ]

    def linking(asked):
        pairs = [("export is out", "c0", False), ("Valkey", "c1", True), ("Seoul", "c2", True)]
        links = [{"later": asked.id_of(words), "to": to, "replaces": replaces} for words, to, replaces in pairs]
        return team.claude.reading(asked) | {"links": links}

    await team.play(at="03-05 10:00")
    for day, lines in [("03-03", earlier), ("03-04", later)][:: -1 if late else 1]:
        for minute, (user, words, reading) in enumerate(lines):
            team.claude.reads(reading)
            await team.say(user, words, "C2", sent=seoul(f"{day} 10:0{minute}"))
        team.claude.will("Reading", *[linking] * (late and lines is earlier))
        facts = await team.facts(history=True)
    assert [(fact["text"], fact["status"], fact["valid_to"] and fact["valid_to"][5:10]) for fact in facts] == [
        ("the export", "reported", None),
        ("we store in Redis", None, "03-04"),
        ("which region?", None, "03-04"),
        ("Valkey now", None, None),
        ("Seoul region", None, None),
    ]


async def test_a_yes_that_was_read_before_its_request_arrived_is_read_again_with_it(team):
    await team.say("U3", "will do", "C2", at="03-02 11:00")
    assert await team.facts() == []
    team.claude.reads(claim("water the fern", "U3", act="request"), claim("will do", act="accept", about="fern"))
    await team.say("U1", "Dana, water the fern", "C2", sent=seoul("03-02 10:59"))
    assert (await team.promise())["status"] == "planned"


@pytest.fixture
async def agreed(team):
    team.claude.reads(
        claim("prune the quince", "U3", act="request", when="Thursday"),
        claim("will do", act="accept", text="prune the quince", about="prune"),
        claim("Friday rather", act="move", text="prune the quince", about="prune", when="Friday"),
    )
    for user, words in (("U1", "Dana, prune the quince by Thursday"), ("U3", "will do"), ("U3", "Friday rather")):
        await team.say(user, words, "C2", id=words[:4])
    assert (await team.promise())["status"] == "changed"
    return team


async def test_erasing_what_a_claim_rests_on_takes_only_the_borrowed_words(agreed):
    await agreed.step(delete="Dana")
    fact = await agreed.promise()
    assert (fact["text"], fact["owner"], fact["target_date"]) == ("will do", "U3", "2026-03-06")
    assert agreed.holds("quince") == [] and len(stretches(agreed)) == 1
    await agreed.step(delete="will")
    assert await agreed.facts() == []


async def test_an_edit_rereads_what_rests_on_it(agreed):
    agreed.claude.reads(
        claim("prune the pear", "U3", act="request", when="Thursday"),
        claim("will do", act="accept", text="prune the pear", about="prune"),
        claim("Friday rather", act="move", text="prune the pear", about="prune", when="Friday"),
    )
    await agreed.step(edit="Dana", say="Dana, prune the pear by Thursday")
    assert agreed.holds("quince") == []
    fact = await agreed.promise()
    assert (fact["text"], fact["status"], fact["target_date"]) == ("prune the pear", "changed", "2026-03-06")
    assert stretches(agreed)[-1] == ["Dana, prune the pear by Thursday", "will do", "Friday rather"]


async def test_an_edit_keeps_each_promises_history_and_each_verdict(team):
    await team.say("U1", "I'll fx the lamp. I'll oil the door.", id="said")
    await team.say("U1", "/today")
    lamp, door = await team.facts()
    await team.click("U1", "done", lamp["id"])
    await team.click("U1", "undo", door["id"])
    await team.step(edit="said", say="I'll wash the cups. I'll fix the lamp. I'll oil the doors.")
    assert [(fact["text"], fact["status"]) for fact in await team.facts()] == [
        ("wash the cups", "planned"),
        ("fix the lamp", "reported"),
    ]


async def test_words_that_are_erased_while_they_are_being_read_are_not_stored(team):
    team.claude.reads(claim("will do", text="prune the quince", rests_on=["the quince"]), claim("I'll mow"))
    for user, words in (("U1", "prune the quince, anyone"), ("U3", "will do"), ("U2", "I'll mow")):
        await team.say(user, words, "C2", id=user)
    team.claude.gate.clear()
    reading = asyncio.create_task(team.stage.read_overheard())
    await team.claude.called.wait()
    await team.slack.delete(team.stage.messages["U1"])
    team.claude.reads(claim("will do"))
    team.claude.will(
        "Reading",
        NOTHING
        | {
            "claims": [
                claim("will do", "U3", message="m2", text="prune the quince"),
                claim("I'll mow", "U2", message="m3"),
            ]
        },
    )
    team.claude.gate.set()
    await reading
    assert [fact["text"] for fact in await team.facts()] == ["will do", "I'll mow"] and team.holds("quince") == []


async def test_the_returning_model_replaces_the_rules_claims_except_those_acted_on(team):
    team.claude.down = True
    assert "simple rules" in await team.say("U1", "I'll ship the export by Friday")
    await team.say("U1", "I'll renew the domain by Friday")
    await team.click("U1", "undo")
    await team.step(job="sweep")
    assert (await team.promise())["text"] == "ship the export"
    team.claude.down = False
    team.claude.reads(claim("I'll ship the export", text="export shipping", when="Friday"))
    assert len(await team.step(job="sweep", at="03-02 12:00")) == 0
    assert (await team.promise())["text"] == "export shipping" and len(stretches(team)) == 1
    assert (await team.promise(known_at="03-02 11:00"))["text"] == "ship the export"


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (Raw([{"type": "text", "text": '{"claims": [{"mess'}], "max_tokens"), "cut_off"),
        (Raw([{"type": "text", "text": json.dumps(NOTHING)}], "refusal"), "refused"),
        (Raw([{"type": "text", "text": '{"claims": "none"}'}]), "unusable"),
        (Raw(status=400), "rejected"),
    ],
)
async def test_a_failed_reading_is_counted_and_tried_again_in_smaller_stretches(team, failure, reason):
    team.claude.will(
        "Reading", *[lambda asked: failure if "fig" in str(asked.new) else team.claude.reading(asked)] * 99
    )
    for work in ("pear", "plum", "lime", "fig", "date", "kiwi", "nut", "yam"):
        await team.say("U1", f"I'll pick the {work}", "C2", id=work)
    await team.facts()
    readers = [claim.reader for claim in await (await team.view("U1")).claims()]
    assert readers == ["model"] * 3 + ["rules"] + ["model"] * 4
    for _ in range(4):
        await team.step(job="sweep")
    assert stretches(team).count(["I'll pick the fig"]) == 3
    failed = sum("fig" in str(texts) for texts in stretches(team))
    assert (await read_status(team.services)).refusals["readings"] == {reason: failed}
    assert "A reading of this message failed" in await team.mention("U1", "why?", "C2", thread="fig")


async def test_messages_that_the_provider_rejects_hold_up_no_other(team):
    reading = team.claude.reading
    team.claude.reading = lambda asked: Raw(status=400) if "poison" in asked.text else reading(asked)
    await team.talk(("U1", "poison"), ("U2", "more poison"), ("U3", "mowing soon", claim("mowing soon")))
    assert [fact["text"] for fact in await team.facts()] == ["mowing soon"]
    assert (await read_status(team.services)).refusals["readings"] == {"rejected": 4}


async def test_a_small_edit_during_an_outage_loses_no_promise(team):
    await team.talk(("U1", "mowing on Friday", claim("mowing", when="Friday")))
    await team.facts()
    team.claude.down = True
    await team.step(edit="mowing on Friday", say="mowing on Friday!")
    assert (await team.promise())["target_date"] == "2026-03-06"


async def test_a_private_answer_to_a_request_that_was_still_unread_is_linked_to_it(team):
    await team.talk(("U1", "Dana, the fern", claim("the fern", "U3", act="request", text="water the fern")))
    await team.talk(("U3", "yes to Sam's plant", claim("yes to Sam's plant", act="accept")), channel=None)
    link = NOTHING | {"links": [{"later": "L1", "to": "F1", "replaces": False}]}
    team.claude.will("Reading", team.claude.reading, link)
    assert [(fact["text"], fact["status"]) for fact in await team.facts("U3")] == [("water the fern", "planned")]
    assert (await team.promise("U1"))["status"] == "requested"


async def test_a_reading_that_times_out_is_counted_and_tried_again_in_smaller_stretches(open_team, claude, monkeypatch):
    monkeypatch.setattr("integrations.models.claude.TIMEOUT_SECONDS", 1)
    team = await open_team()
    for work in ("pear", "plum"):
        await team.say("U1", f"I'll pick the {work}", "C2")
    claude.hangs_on = lambda asked: len(asked.new) > 1
    assert len(await team.facts()) == 2 and [len(texts) for texts in stretches(team)] == [2, 1, 1]
    assert "Readings tried again, as the model took too long: 1" in await team.open_home("U1", "operations")


async def test_learning_again_replaces_old_readings_and_keeps_verdicts_buttons_and_later_changes(team):
    for work in ("ship the export", "oil the door", "mow the lawn"):
        await team.say("U1", f"I'll {work} by Friday")
    await team.click("U1", "undo")
    await team.say("U1", "I'm moving the export to March 12")
    await team.say("U1", "/today")
    await team.click("U1", "drop", (await team.facts())[1]["id"])
    team.claude.reads(claim("ship the export", text="the CSV export", when="Friday"))
    again = await backlog(team.services.memory, team.services.reader, None, again=True)
    await mark_unread(team.services.memory, again)
    await learn_backlog(team.services, again)
    facts = [(fact["text"], fact["status"]) for fact in await team.facts()]
    assert facts == [("the CSV export", "changed"), ("oil the door", "dropped")]
    assert (
        "known" not in team.claude.asked[-1].data
        and await backlog(team.services.memory, team.services.reader, None) == []
    )
