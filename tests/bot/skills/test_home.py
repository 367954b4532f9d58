"""App Home: seeing and controlling what is remembered."""

import asyncio
from dataclasses import replace

import pytest

from bot.core.places import user_place
from bot.reply.catalogue import catalogue
from bot.skills.home.first_steps import STEPS
from bot.skills.home.state import TABS
from memory.domain.claims import Kind, Reading
from memory.domain.episodes import Role
from tests.support.scripted_reader import claim


async def test_facts_are_grouped_counted_marked_and_linked_and_can_be_added_edited_merged_and_forgotten(team):
    await team.say("U1", "I'll ship the export by Friday. I prefer short answers.", id="said")
    await team.say("U3", "I'll order the chairs", "C2", id="theirs")
    assert "ship the export" in await team.open_home("U1")
    assert "prefer short answers" in await team.open_home("U1", "latest")
    await team.open_home("U1", "facts")
    await team.click("U1", "add", form={"kind": "preference", "text": "Keep replies brief"})
    screen = await team.open_home("U1", "facts")
    assert "promise (1)" in screen and "preference (2)" in screen and "chairs" not in screen
    assert (screen.count("· auto"), screen.count("· manual")) == (2, 1)
    assert team.stage.messages["said"].permalink in screen

    await team.step(delete="theirs")
    promise, short, brief = await team.facts()
    await team.open_home("U1")
    await team.click("U1", "done")
    await team.open_home("U1", "facts")
    await team.click("U1", "edit", promise["id"], form={"text": "ship the CSV export"})
    assert [(await team.promise())[key] for key in ("text", "status")] == ["ship the CSV export", "reported"]
    await team.click("U1", "merge", brief["id"], form={"other": short["id"]})
    assert [fact["text"] for fact in await team.facts(kind="preference")] == ["prefer short answers"]
    await team.click("U1", "forget", short["id"])
    assert "Forgotten" in team.screen("U1")
    assert [fact["text"] for fact in await team.facts()] == ["ship the CSV export"]
    assert team.holds("short answers") == team.holds("replies brief") == []


async def test_everything_can_wait_and_each_verdict_counts_in_the_statistics(team):
    await team.open_home("U2", "settings")
    await team.click("U2", "review_all")
    for work in ("배너를 수정", "문서를 정리", "로그를 확인", "키를 교체"):
        await team.say("U2", f"금요일까지 {work}하겠습니다", "C2", id=work)
    assert await team.facts("U2") == [] and await team.hits("U1", "배너 문서 로그") == []
    assert team.slack.reactions(team.stage.messages[work]) == set()
    assert (await team.open_home("U2", "waiting")).count("검토 대기:") == 4
    await team.click("U2", "accept")
    await team.click("U2", "reject")
    await team.click("U2", "edit", form={"text": "감사 로그 확인"})
    await team.click("U2", "accept")
    assert [fact["text"] for fact in await team.facts("U2")] == ["배너 수정", "감사 로그 확인", "키 교체"]
    assert await team.hits("U1", "문서 정리") == []
    assert "약속: 3건 · 수락률 75% · 수락 2, 수정 1, 거절 1, 되돌림 0" in await team.open_home("U2", "statistics")


async def test_in_a_listening_channel_what_was_kept_gets_a_reaction_and_no_post(team):
    assert len(await team.say("U1", "I'll ship the export by Friday", "C2", id="kept")) == 0
    await team.say("U1", "nice weather", "C2", id="chat")
    assert len(await team.step(at="03-02 10:05")) == 0
    assert [team.slack.reactions(team.stage.messages[name]) for name in ("kept", "chat")] == [{"memo"}, set()]


async def test_the_shortcuts_remember_and_forget_a_message(team):
    await team.say("U3", "I'll order the quince chairs by Friday", "C1", id="said")
    message = team.stage.messages["said"]
    await team.slack.shortcut("U1", "remember", message)
    (receipt,) = (await team.settle()).all
    assert receipt.to == "ephemeral" and "order the quince chairs" in receipt.text
    assert (await team.promise("U2", "C1"))["owner"] == "U3" and team.slack.reactions(message) == {"memo"}
    await team.slack.shortcut("U1", "forget", message)
    assert "nothing of yours" in await team.settle()
    await team.slack.shortcut("U3", "forget", message)
    assert "Forgotten" in await team.settle() and team.holds("quince") == []


async def test_every_view_fits_slacks_limits_with_five_thousand_facts(team):
    """The sandbox refuses a view that Slack would."""
    person = (await team.services.directory.profile("U1")).person
    kinds = [Kind.IDEA, Kind.PREFERENCE, Kind.DECISION, Kind.GOAL] * 24 + [Kind.COMMITMENT] * 4
    for batch in range(50):
        texts = [f"note{batch * 100 + number} " + "<긴 문장> " * (300 if number < 2 else 1) for number in range(100)]
        readings = [
            Reading(kind=k, text=t, excerpt=t[:20], subject=t[:20], owner=person)
            for k, t in zip(kinds, texts, strict=True)
        ]
        episode = replace(team.daybook.intake.private(str(batch), person), role=Role.ACTION, place=user_place("U1"))
        await team.services.memory.record(episode, readings)
    team.daybook.jobs.handlers["index"] = lambda _: asyncio.sleep(0)  # the Home reads only the journal
    await team.open_home("U1")
    for tab in TABS[1:]:
        await team.click("U1", "home", tab)
        assert tab in team.slack.homes["U1"]["private_metadata"]
    await team.click("U1", "home", "facts")
    await team.click("U1", "home", "page")
    assert "Your facts: 5000" in team.screen("U1") and "Page 2 of 334" in team.screen("U1")
    await team.click("U1", "search", form={"query": "NOTE4242"})
    assert "Facts with “NOTE4242”: 1" in team.screen("U1")
    await team.click("U1", "merge")
    assert len(team.slack.modals["U1"]["blocks"][0]["element"]["options"]) == 100


async def test_profile_and_preferences_reach_every_private_prompt_and_only_style_reaches_a_channel(team):
    team.claude.reads(claim("나는 결제팀이야", "U2", kind="profile"))
    await team.say("U2", "나는 결제팀이야")
    liking = "이직 준비 중이라 답변은 짧게"
    team.claude.reads(claim(liking, "U2", kind="preference", traits=["short"]))
    await team.say("U2", liking)
    await team.say("U2", "점심 뭐 먹지?", at="03-09 10:00")
    assert {entry["text"] for entry in team.claude.asked[-1].data["evidence"]} == {"나는 결제팀이야", liking}
    await team.mention("U2", "내가 누구야?")
    public = team.claude.asked[-1]
    assert public.data["style"] == {"length": "short"} and "결제팀" not in public.text and "이직" not in public.text

    await team.say("U2", "/daybook use profile off")
    await team.say("U2", "내가 누구야? 무슨 팀이야?")
    assert "결제팀" not in team.claude.asked[-1].text and liking in team.claude.asked[-1].text
    await team.say("U2", "/daybook use all off")
    await team.say("U2", "답변 길이는 어땠지?")
    assert "이직" not in team.claude.asked[-1].text and "style" not in team.claude.asked[-1].data
    assert "결제팀" in await team.open_home("U2", "facts")
    await team.say("U2", "/daybook use on")
    team.claude.down = True
    assert "결제팀" in await team.say("U2", "내가 누구야?")


async def test_compaction_stays_within_an_audience_reports_its_counts_and_keeps_history(team):
    said = [
        ("Tabs for Go", "C2"),
        ("tabs for go!!", "C2"),
        ("고 코드는 탭", "C2"),
        ("Deploy on Fridays", "C2"),
        ("Never on a Friday", "C2"),
        ("Deploy daily", None),
    ]
    for number, (words, channel) in enumerate(said):
        team.claude.reads(claim(words, kind="decision"))
        await team.say("U1", words, channel, id=f"m{number}")

    def groups(asked):
        duplicate = {"ids": [asked.id_of("Tabs"), asked.id_of("탭"), "F99"], "relation": "duplicate"}
        return {
            "groups": [
                duplicate,
                {"ids": [asked.id_of("Never"), asked.id_of("Deploy on")], "relation": "contradiction"},
            ]
        }

    team.claude.will("Groups", groups)
    await team.step(job="compact")
    (asked,) = team.claude.prompts("Groups")
    assert "daily" not in asked.text
    facts = await team.facts(history=True)
    assert [(fact["sources"], bool(fact["valid_to"])) for fact in facts] == [
        (["m0", "m1", "m2"], False),
        (["m3"], True),
        (["m4"], False),
        (["m5"], False),
    ]
    assert "Facts before: 6. After: 3. Tokens saved: about 1" in await team.open_home("U1", "compacted")
    await team.step(job="compact")
    assert len(team.claude.prompts("Groups")) == 1
    await team.click("U1", "compact")
    assert "Facts before: 3. After: 3." in team.screen("U1")


@pytest.mark.parametrize("model", [True, False])
async def test_a_new_person_sees_three_things_that_work_until_they_have_used_daybook(open_team, model):
    team = await open_team(model=model)
    for user, language, work in (("U3", "en", "release notes"), ("U2", "ko", "릴리스 노트")):
        texts = catalogue(language)
        promise, plan, reminder = steps = [texts[f"first.{step}_words"] for step in STEPS]
        await team.say(user, "The kiln is warm", "C2")
        screen = await team.open_home(user)
        assert all(words in screen for words in steps)
        assert "undo" in (await team.say(user, promise)).buttons
        assert texts["first.heading"] not in await team.open_home(user)
        assert work in await team.say(user, plan)
        assert texts["reminder.set"].strip() in await team.say(user, reminder)
    await team.mention("U1", "help", id="only use")
    await team.open_home("U1")
    await team.play(delete="only use")
    assert "things to try" not in await team.open_home("U1")
