"""Secrets never land, and what is forgotten leaves the bytes of the data folder."""

import json

import pytest

from tests.support.scripted_reader import NOTHING, claim

TOKEN = "ghp_" + "Quince0123456789" * 2 + "abcd"


async def after_a_restart_and_a_reindex(open_team, **settings):
    await open_team.close()
    team = await open_team(**settings)
    await team.services.memory.index.rebuild()
    await open_team.close()
    return team


@pytest.mark.embedded
async def test_a_secret_from_any_source_reaches_no_file_log_or_prompt(open_team, capsys):
    team = await open_team()
    assert "looks like a secret" in await team.say(
        "U1", "staging is on port 6432 and the password is Quince-9x!", id="dm"
    )
    (told,) = (await team.say("U2", f"배포 토큰은 {TOKEN}입니다", "C2", id="heard")).all
    assert (told.to, told.user) == ("ephemeral", "U2") and "가렸어요" in told.text
    await team.step(edit="heard", say="비밀번호는 Quince-7y! 입니다")
    await team.say("U1", f"/worklog {TOKEN}")
    await team.say("U3", f"use {TOKEN}", "C1", id="unstored")
    await team.mention("U1", "what should I use?", thread="unstored")
    diff = f"--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+key = '{TOKEN}'\n"
    await team.github(7, title=f"Rotate {TOKEN}", body=TOKEN, author="sam", diff=diff)
    await team.mention("U1", "review #7")
    await team.open_home("U1", "facts")
    await team.click("U1", "add", form={"kind": "idea", "text": f"reuse {TOKEN}"})
    assert (await team.hits("U1", "staging port"))[0] == "dm"
    assert "6432" in str(team.claude.asked) and "Quince" not in str(team.claude.asked)
    assert team.holds("Quince") == team.holds("quinc") == [] and team.holds("6432")
    team = await after_a_restart_and_a_reindex(open_team)
    assert team.holds("Quince") == team.holds("quinc") == [] and "dump.rdb" in team.holds("6432")
    assert "Quince" not in capsys.readouterr().err


@pytest.mark.embedded
async def test_a_forgotten_message_leaves_no_byte_even_where_other_records_repeated_it(open_team, capsys):
    team = await open_team()
    team.claude.reads(claim("my locker word is quince", kind="profile"))
    await team.mention("U1", "my locker word is quince", id="said")
    team.claude.reads(claim("I'll change it", "U3", text="change the quince locker"))
    await team.mention("U3", "I'll change it", thread="said")
    team.claude.says("The locker word is quince.", "my locker word")
    assert "quince" in await team.mention("U2", "what is the locker word?")
    await team.step(job="compact")
    await team.daybook.graph.scrub()
    assert "dump.rdb" in team.holds("quince")

    await team.step(delete="said")
    assert team.holds("quinc") == []
    assert [fact["text"] for fact in await team.facts()] == ["I'll change it"]
    team = await after_a_restart_and_a_reindex(open_team)
    assert team.holds("quinc") == [] and "quinc" not in capsys.readouterr().err


async def test_an_edit_forgets_the_old_words_and_a_deletion_reopens_what_it_had_closed(team):
    await team.mention("U1", "I'll run the load test on Kestrel by Friday.", id="promise")
    await team.step(edit="promise", say="@daybook I'll run the load test on Osprey by Thursday.")
    assert team.holds("Kestrel") == [] and (await team.promise())["first_target_date"] == "2026-03-05"
    await team.say("U1", "I prefer short answers.")
    await team.say("U1", "I prefer long answers.", id="long")
    await team.step(delete="long")
    assert [fact["text"] for fact in await team.facts(kind="preference")] == ["prefer short answers"]


async def test_a_retry_does_not_bring_back_what_was_forgotten(team):
    await team.say("U1", "my locker word is quince", id="said")
    episode = (await (await team.view("U1")).episodes())[0]
    receipt = await team.click("U1", "forget")
    assert "Messages erased in whole or part: 1" in receipt and "older backups" in receipt
    assert not await team.services.memory.record(episode)
    assert team.holds("quince") == []


async def test_forgetting_can_be_asked_for_in_words_which_are_not_kept_either(team):
    await team.say("U2", "사물함 별명은 모과나무")
    await team.say("U2", "금요일까지 배너를 수정하겠습니다")
    assert "잊기를 눌러" in await team.say("U2", "사물함 모과나무 잊어줘")
    await team.click("U2", "forget")
    assert team.holds("모과") == [] and await team.facts("U2")
    await team.say("U2", "방금 그거 잊어줘")
    await team.click("U2", "forget")
    assert await team.facts("U2") == []


async def test_a_thread_is_forgotten_whole_only_for_whoever_started_it(team):
    await team.say("U3", "the Otter plan", "C2", id="root")
    await team.say("U2", "the Marmot reply", "C2", thread="root")
    await team.say("U1", "the Pelican reply", "C2", thread="root", id="last")
    await team.mention("U2", "forget this thread", "C2", thread="root")
    assert sorted(await team.hits("U1", "Otter Marmot Pelican")) == ["last", "root"]
    await team.mention("U3", "forget this thread", "C2", thread="root")
    assert team.holds("Otter") == team.holds("Pelican") == []


async def test_a_person_can_export_and_then_erase_everything_about_them(team):
    await team.mention("U2", "I'll ship the Otter export by Friday", "C3")
    await team.say("U2", "I prefer Marmot answers")
    await team.github(1, title="Pelican cache", author="minji", state="merged")
    await team.say("U1", "I'll renew the Halibut domain", "C2")
    await team.play(channels=[{"id": "C3", "members": ["U1"]}])
    await team.mention("U2", "export my data")
    ((channel, content),) = team.slack.files
    texts = [message["text"] for message in json.loads(content)["messages"]]
    assert channel == "DU2" and "Otter" in texts[0] and "Marmot" in texts[1] and b"Halibut" not in content

    await team.mention("U2", "forget everything about me")
    assert "not yours" in await team.click("U1", "forget")
    assert "잊었어요" in await team.click("U2", "forget")
    await team.step(job="github")
    assert [team.holds(word) for word in ("Otter", "Marmot", "Pelican", "minji")] == [[]] * 4
    assert (await team.promise())["owner"] == "U1"


async def test_retention_is_set_by_admins_for_the_workspace_and_for_a_channel(team):
    await team.mention("U1", "the Otter note")
    await team.say("U1", "the Marmot note", "C2")
    assert "Only a workspace admin" in await team.say("U3", "/daybook retention 1", "C1")
    assert "Only a workspace admin" in await team.say("U3", "/daybook bind acme/web", "C2")
    assert "in days" in await team.say("U1", "/daybook retention 0", "C1")
    await team.say("U1", "/daybook retention workspace 30")
    await team.say("U1", "/daybook retention 7 days", "C1")
    await team.step(job="sweep", at="03-10 10:00")
    assert team.holds("Otter") == [] and team.holds("Marmot")
    await team.step(job="sweep", at="04-02 10:00")
    assert team.holds("Marmot") == []


async def test_forget_that_shows_the_last_message_there_and_waits_for_the_button(team):
    await team.say("U3", "I'll order the gecko chairs by Friday", "C2")
    await team.say("U3", "I'll renew the pangolin lease by Friday")
    await team.say("U3", "is my ibex diagnosis covered?")
    assert "ibex" in await team.say("U3", "forget it") and team.holds("ibex")
    await team.click("U3", "forget")
    assert team.holds("ibex") == [] and team.holds("pangolin")
    assert "gecko" in await team.say("U3", "/daybook forget that", "C2")
    replies = await team.mention("U3", "forget that", "C2")
    assert [reply.to for reply in replies.all if "gecko" in reply.text] == ["ephemeral"]


async def test_forget_finds_all_of_ones_own_stored_words_and_shows_them_to_nobody_else(team):
    await team.say("U2", "I'll call the narwhal lawyer by Friday")
    await team.click("U2", "undo")
    await team.say("U2", "when is the axolotl visit?")
    await team.mention("U2", "I'll review the puffin budget by Friday", "C3")
    await team.play(channels=[{"id": "C3", "members": ["U1"]}])
    await team.mention("U2", "I'll draft the koala contract by Friday", id="root")
    await team.mention("U2", "isolate this thread", thread="root")
    await team.say("U2", "I'll fix the okapi bug by Friday")
    await team.open_home("U2")
    await team.click("U2", "move", form={"date": "next Monday", "reason": "chemo"})
    await team.say("U2", "/daybook review on")
    await team.say("U2", "I'll call the tapir doctor by Friday")
    assert "hold nothing" in await team.say("U1", "forget puffin")
    for word in ("narwhal", "axolotl", "puffin", "koala", "chemo", "tapir"):
        replies = await team.mention("U2", f"forget {word}")
        assert [reply.to for reply in replies.all if word in reply.text] == ["ephemeral"]
        await team.click("U2", "forget")
        assert team.holds(word) == []
    assert team.holds("okapi")


async def test_a_move_outlives_an_edit_of_its_promise_but_not_its_deletion(team):
    await team.say("U3", "I'll fix the okapi bug by Friday", "C2", id="promise")
    await team.open_home("U3")
    await team.click("U3", "move", form={"date": "2026-03-20", "reason": "chemo"})
    await team.step(edit="promise", say="I'll fix the okapi bug by Thursday")
    assert (await team.promise())["target_date"] == "2026-03-20"
    await team.step(delete="promise")
    assert team.holds("chemo") == []


async def test_an_edit_brings_back_no_forgotten_sentence_and_takes_back_what_was_borrowed(team):
    team.claude.reads(claim("I'll call the mantis doctor by Friday", "U3"))
    await team.say("U3", "I'll call the mantis doctor by Friday. The pens came.", id="said")
    await team.say("U3", "forget mantis")
    await team.click("U3", "forget", "fact:")
    for thing in ("pencils", "crayons"):
        await team.step(edit="said", say=f"I'll call the mantis doctor by Friday. The {thing} came.")
        assert team.holds("mantis") == [] and team.holds(thing)

    await team.say("U3", "the caracal audit is overdue", "C1", id="unstored")
    team.claude.reads(claim("I'll do it by Friday", text="do the caracal audit"))
    await team.mention("U1", "I'll do it by Friday", thread="unstored")
    assert team.holds("caracal")
    await team.step(edit="unstored", say="never mind")
    assert team.holds("caracal") == []


async def test_an_export_is_sent_once_though_the_note_after_it_has_to_be_retried(team):
    await team.say("U1", "I'll book the kiln")
    for count in (1, 2):
        team.slack.fail("chat.postMessage")
        assert len(await team.say("U1", "export")) == 1
        assert len(team.slack.files) == count


@pytest.mark.parametrize("ending", ["I'm dropping the quince order", "I finished the quince order"])
async def test_forgetting_what_ended_a_promise_takes_the_promise_too(team, ending):
    await team.say("U1", "I'll send the quince order by Friday. I'll sweep the shed.")
    await team.say("U1", ending)
    await team.click("U1", "forget")
    assert [fact["text"] for fact in await team.facts(history=True)] == ["sweep the shed"]
    assert team.holds("quince") == []


async def test_forgetting_a_value_takes_ones_own_earlier_ones(team):
    for city, before in (("Oslo", []), ("Lima", "Oslo"), ("Pune", "Lima")):
        words = f"I live in {city}"
        await team.talk(("U1", words, claim(words, kind="profile", about=before)), channel=None)
    await team.say("U1", "forget Pune")
    await team.click("U1", "forget")
    assert await team.facts(history=True) == []


@pytest.mark.parametrize(
    "edited",
    [
        "I'll sweep the shed by Monday. I'll ring my quince dealer by Friday.",
        "Quince man gets a call Friday! I'll sweep the shed by Monday.",
    ],
)
async def test_a_forgotten_sentence_does_not_come_back_reworded(team, edited):
    await team.say("U1", "I'll sweep the shed by Friday. I'll call the quince dealer by Friday.", id="said")
    await team.say("U1", "forget quince")
    await team.click("U1", "forget")
    await team.step(edit="said", say=edited)
    assert (await team.promise())["target_date"] == "2026-03-02" and team.holds("uince") == []


async def test_what_was_undone_does_not_come_back_reworded(team):
    await team.say("U1", "I'll call the quince dealer by Friday", id="said")
    await team.click("U1", "undo")
    await team.step(edit="said", say="By next Tuesday I will order ten crates of quinces")
    assert await team.facts() == []


@pytest.mark.parametrize(
    "quoting",
    [
        "> I'll audit the quince farm by Friday\nI'll sweep the shed",
        "I'll sweep the shed. Re “audit the quince farm”: good",
        "Dana said: I'll audit the quince farm by Friday. I'll sweep the shed.",
        "```I'll audit the quince farm by Friday```\nI'll sweep the shed",
    ],
)
async def test_forget_me_takes_my_words_out_of_a_colleagues_quotation(offline, quoting):
    await offline.say("U3", "I'll audit the quince farm by Friday. No blockers on my side today.", "C2")
    await offline.say("U1", quoting, "C2", id="quoting")
    await offline.say("U2", "No blockers on my side today.", "C2", id="own")
    await offline.say("U3", "/daybook forget me")
    await offline.click("U3", "forget")
    await offline.step(edit="quoting", say=quoting + " ")
    assert offline.holds("quince") == [] and "own" in await offline.hits("U1", "blockers")
    assert (await offline.promise())["text"] == "sweep the shed"


async def test_forget_me_takes_a_quotation_of_two_korean_words(offline):
    await offline.say("U2", "모과병 걸렸어요", "C2")
    await offline.say("U1", "> 모과병 걸렸어요\n얼른 나으세요", "C2")
    await offline.say("U2", "/daybook forget me")
    await offline.click("U2", "forget")
    assert offline.holds("모과병") == [] and offline.holds("얼른 나으세요")


async def test_on_the_record_ends_a_pause_and_no_opt_out(team):
    await team.say("U1", "/daybook optout")
    assert "/daybook optin" in await team.say("U1", "on the record")
    await team.say("U1", "I'll sweep the shed", "C2")
    assert await team.facts() == []


async def test_forgetting_one_fact_of_a_message_leaves_its_other_one_replaced(team):
    team.claude.reads(claim("I work at Acme.", kind="profile"), claim("I am on payments.", kind="profile"))
    await team.say("U1", "I work at Acme. I am on payments.")

    def links(asked):
        return NOTHING | {"links": [{"later": "L1", "to": asked.id_of("payments"), "replaces": True}]}

    team.claude.will("Reading", team.claude.reading, links)
    await team.talk(("U1", "I moved to platform", claim("I moved to platform", kind="profile")))
    assert len(await team.facts()) == 2
    await team.say("U1", "/daybook forget Acme")
    await team.click("U1", "forget")
    assert [fact["text"] for fact in await team.facts()] == ["I moved to platform"]
