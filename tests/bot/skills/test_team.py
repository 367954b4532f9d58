"""Team questions, coming back from leave, two languages, and ten weeks of use."""

import random
from datetime import timedelta

from memory.domain.episodes import Role
from tests.support.scripted_reader import claim, date


async def test_team_questions_get_exact_lists_in_both_languages(offline):
    await offline.github(5, title="New schema", author="minji", reviewers=["sam"])
    await offline.mention("U1", "I'll publish the pricing page by Thursday.")
    await offline.mention("U3", "I'll rewrite the mailer by March 20.")
    await offline.say("U3", "I'll book the Otter interview by Friday.")
    await offline.mention("U3", "I'll ship the export once #5 is merged")
    await offline.say("U2", "블로커: Sam 님의 배포 승인", "C2")
    await offline.mention("U3", "I'm on leave until Tuesday")
    names = ["pricing page", "mailer", "Otter", "the export", "배포 승인", "on leave", "New schema"]
    questions = {
        ("U2", "What is due this week?", "이번 주 마감인 거 뭐야?"): ["pricing page"],
        ("U3", "what did I promise?", "내가 약속한 거 뭐 있어?"): ["mailer", "the export"],
        ("U1", "who's blocked?", "누가 막혀 있어?"): ["the export", "배포 승인"],
        ("U1", "Who is out tomorrow?", "오늘 휴가인 사람 누구야?"): ["on leave"],
        ("U1", "who is out next week", "다음 주에 누가 휴가야?"): [],
        ("U1", "who is waiting on me?", "누가 나를 기다려?"): ["배포 승인", "New schema"],
        ("U2", "what am I blocking?", "나 때문에 막힌 사람 있어?"): ["the export"],
        ("U1", "who misses deadlines most often?", "누가 제일 자주 늦어?"): [],
    }
    for (user, *wordings), expected in questions.items():
        for words in wordings:
            reply = await offline.mention(user, words)
            assert [name for name in names if name in reply] == expected, words


async def test_a_threads_summary_has_its_decisions_and_promises(team):
    team.claude.reads(claim("we go with Valkey", kind="decision"))
    await team.say("U1", "After the test, we go with Valkey", "C2", id="root")
    team.claude.reads(claim("I'll migrate it", "U3", when="Friday"))
    await team.say("U3", "I'll migrate it by Friday", "C2", thread="root")
    await team.say("U3", "unrelated lunch talk", "C2")
    await team.mention("U2", "summarise this thread", "C2", thread="root")
    asked = team.claude.asked[-1]
    assert "Valkey" in asked.text and "migrate it" in asked.text and len(asked.data["thread"]) >= 2
    team.claude.down = True
    summary = await team.mention("U2", "이 스레드 요약해 줘", "C2", thread="root")
    assert "Valkey — Sam · 결정" in summary and "migrate it — Dana · 예정" in summary and "lunch" not in summary


async def test_back_from_leave_the_brief_has_only_changed_decisions_and_dates_and_what_waits(team):
    async def tell(user, words, at=None, **reading):
        team.claude.reads(claim(words, user, **reading))
        return await team.mention(user, words, **({"at": at} if at else {}))

    await team.play(users=[{"id": "U1", "morning": "09:00"}])
    await tell("U3", "I'll ship the export by Thursday", text="ship the export", when="Thursday")
    days = [date("Wed", "from", weekday="wed"), date("Fri", "until", weekday="fri")]
    await tell("U1", "I'm on leave Wed-Fri", kind="state", text="on leave", traits=["away"], dates=days)
    receipt = await tell("U1", "I'll send the invoice by Thursday", text="send the invoice", when="Thursday")
    assert "Thu, Mar 5 falls in Sam’s leave" in receipt
    await tell(
        "U3",
        "moving the export to March 12",
        "03-04 10:00",
        act="move",
        text="export",
        about="export",
        dates=[date("March 12", month=3, day=12)],
    )
    await tell("U3", "we go with Valkey", kind="decision")
    await tell("U3", "I'll order the chairs")
    await team.github(5, title="New schema", author="minji", reviewers=["sam"])
    assert len(await team.step(job="morning", at="03-06 09:00")) == 0
    briefs = [
        await team.step(job="morning", at="03-09 09:00"),
        await team.ask_the_rules("U1", "what did I miss?", None),
    ]
    await team.say("U1", "/today")
    for brief in (*briefs, await team.click("U1", "catch_up")):
        for words in ("Valkey", "due Thu, Mar 12 · first Thu, Mar 5", "New schema"):
            assert words in brief.text
        assert "chairs" not in brief
    assert "Valkey" not in await team.step(job="morning", at="03-10 09:00")


async def test_a_question_finds_the_other_language_and_its_source_keeps_the_original(open_team):
    team = await open_team(daybook_embedder="local")
    await team.say("U2", "야간 백업은 새벽 3시에 돌아갑니다", "C2")
    await team.say("U1", "The staging database listens on port 6432", "C2")
    team.claude.says("The nightly backup runs at 3.", "백업")
    reply = await team.mention("U3", "when does the nightly backup run?")
    assert reply.text.startswith("The nightly backup runs at 3.") and "“야간 백업은 새벽 3시에 돌아갑니다”" in reply
    team.claude.says("스테이징 DB 포트는 6432예요.", "6432")
    reply = await team.mention("U2", "스테이징 데이터베이스 포트가 뭐야?")
    assert "listens on port 6432" in reply and not team.claude.prompts("Translations")


async def test_a_thumb_is_kept_with_its_run_and_can_be_changed(team):
    await team.mention("U1", "what is new?")
    await team.click("U3", "helpful")
    await team.click("U3", "unhelpful")
    view = await team.view("U3")
    (run,), (rating,) = await view.episodes(roles=[Role.RUN]), await view.episodes(roles=[Role.ACTION])
    assert (rating.text, rating.uses) == ("unhelpful", (run.id,))


async def test_after_ten_weeks_today_is_still_short_and_the_rest_is_one_press_away(team):
    chance, people, left_open = random.Random(7), ["U1", "U2", "U3", "U4", "U5"], []
    await team.play(users=[{"id": user, "tz": "Asia/Seoul"} for user in people])
    monday = team.stage.clock.now
    for week in range(10):
        at = monday + timedelta(weeks=week, minutes=1)
        for number, user in enumerate([*people, "U1", "U1"]):
            work = f"module{week * 10 + number}"
            await team.say(user, f"I'll rewrite {work} by Wednesday", "C2", at=at.isoformat())
            if chance.random() < 0.3:
                await team.say(user, f"I finished {work}", "C2")
            elif user == "U1":
                left_open.append(work)
        await team.github(week + 1, type="issue", title=f"Bug {week}", assignees=["sam"])
    await team.say("U1", "/today", at="05-07 09:00")
    await team.say("U1", f"I finished {left_open.pop()}")
    plan = await team.say("U1", "/today", at="05-08 09:00")
    assert len(plan.text.splitlines()) <= 12 and "Unconfirmed for over 14 days" in plan and "1 of 7 settled" in plan
    everything = await team.click("U1", "more")
    assert len(left_open) > 12 and all(f"{work} " in everything for work in left_open)
    await team.click("U1", "clean_up", "drop")
    assert "over 14 days" not in await team.say("U1", "/today")
    await team.click("U1", "undo")
    assert "over 14 days" in await team.say("U1", "/today")


async def test_a_state_is_leave_only_if_the_reader_says_so_whatever_its_words(team):
    said = {"at my sister's wedding": ["away"], "오후엔 병원": ["half_day"], "on vacation duty for the pager": []}
    for words, traits in said.items():
        team.claude.reads(claim(f"{words}, tomorrow", kind="state", text=words, when="tomorrow", traits=traits))
        await team.mention("U1", f"{words}, tomorrow")
    out = await team.ask_the_rules("U3", "anyone out tomorrow?")
    team.claude.does("away_or_blocked", first="2026-03-03", last="2026-03-03")
    await team.mention("U3", "anyone out tomorrow?")
    for listed in (out, [entry.get("text") for entry in _entries(team.claude.asked[-1])]):
        assert [words in listed for words in said] == [True, True, False]


def _entries(asked):
    known = {entry["id"]: entry for entry in asked.data["evidence"]}
    return [known.get(entry["id"], entry) for entry in asked.results[0]["evidence"]]


async def test_leave_warns_of_targets_in_it_and_ends_on_return_and_a_half_day_keeps_the_morning(team):
    await team.play(users=[{"id": "U1", "morning": "09:00"}, {"id": "U2", "morning": "09:00"}])
    await team.mention("U1", "I'll write the runbook by Thursday")
    assert "write the runbook: Thu, Mar 5 falls in" in await team.mention("U1", "I'm on leave Tue-Fri")
    await team.mention("U2", "금요일까지 정산 배치를 수정하겠습니다")
    await team.mention("U2", "내일 오후 반차입니다")
    assert [reply.user for reply in (await team.step(job="morning", at="03-03 09:00")).all] == ["U2"]
    assert "(2)" in await team.ask_the_rules("U3", "who is out?")
    await team.mention("U1", "I'm back", at="03-04 10:00")
    assert "(0)" in await team.ask_the_rules("U3", "who is out this Wednesday?")
    assert len(await team.step(job="morning", at="03-05 23:30")) == 0


async def test_a_blocker_lasts_until_the_next_stand_up_its_merge_or_a_week(team):
    await team.github(5, title="New schema", author="minji")
    await team.say("U1", "Today: pairing / Blockers: waiting on acme/web#5", "C2")
    await team.say("U2", "오늘: 배포 / 블로커: 휴가 신청 API 장애", "C2")
    await team.say("U3", "I'm blocked on the SSO cert", "C2")
    assert "(0)" in await team.ask_the_rules("U3", "who is out?")
    assert "(3)" in await team.ask_the_rules("U3", "who is blocked?", at="03-03 08:00")
    (news,) = (await team.github(5, state="merged")).all
    assert news.user == "U1"
    await team.say("U2", "오늘: 문서 정리", "C2", at="03-03 09:00")
    left = await team.ask_the_rules("U3", "who is blocked?", at="03-03 09:05")
    assert "(1)" in left and "SSO cert" in left
    assert "(0)" in await team.ask_the_rules("U3", "who is blocked?", at="03-11 09:00")


async def test_a_list_has_a_translation_beside_words_in_the_other_language(team):
    await team.github(5, title="썸네일 캐시", author="minji", reviewers=["sam"])
    team.claude.will("Translations", {"texts": ["Thumbnail cache"]})
    assert "(Thumbnail cache)" in await team.ask_the_rules("U1", "what did I miss?", None)
    await team.ask_the_rules("U1", "who is blocked?", None)
    assert len(team.claude.prompts("Translations")) == 1
    team.claude.will("Translations", {"texts": ["Thumbnail cache 2"]})
    assert "Thumbnail" not in await team.ask_the_rules("U1", "what did I miss?", None)
