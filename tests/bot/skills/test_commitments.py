"""A promise through its seven statuses."""

from tests.support.scripted_reader import claim, date


def about(words, excerpt, owner="U1", **fields):
    """A claim that continues the known fact with these words."""
    return claim(excerpt, owner, about=words, **{"text": words} | fields)


async def tell(team, user, text, reading, channel="C1", **step):
    team.claude.reads(reading)
    return await team.mention(user, text, channel, **step)


async def test_a_passed_date_leaves_a_promise_unconfirmed(team):
    receipt = await team.mention("U2", "금요일까지 안내 페이지를 공개하겠습니다")
    assert "목표 3월 6일(금)" in receipt
    assert (await team.promise(at="03-06 23:59"))["status"] == "planned"
    assert (await team.promise(at="03-07 00:00"))["status"] == "unconfirmed"
    assert "결과 미확인" in await team.mention("U1", "안내 페이지 공개됐나요?", at="09-01 10:00")


async def test_a_target_with_an_hour_passes_at_that_hour_in_its_owners_zone(team):
    await team.play(users=[{"id": "U3", "tz": "America/New_York"}])
    assert "3월 2일(월) 15:00" in await team.mention("U2", "오후 3시까지 배너를 수정하겠습니다")
    assert "15:00 (민지 님 시간, Asia/Seoul)" in await team.mention("U3", "배너?")
    assert (await team.promise(at="03-02 14:59"))["status"] == "planned"
    assert (await team.promise(at="03-02 15:01"))["status"] == "unconfirmed"


async def test_a_relative_date_follows_the_messages_own_time(team):
    await team.say("U2", "내일까지 초안 올릴게요", sent="2026-03-03T00:30:00+09:00", at="06-10 10:00")
    assert (await team.promise("U2"))["target_date"] == "2026-03-04"


async def test_words_that_name_no_date_are_kept_and_set_none(team):
    assert "“다음 스프린트” (날짜 미정)" in await team.say("U2", "다음 스프린트에 검색을 개선하겠습니다")
    fact = await team.promise("U2", at="12-01 10:00")
    assert (fact["status"], fact["target_date"]) == ("planned", None)


async def test_the_guide_page_story_question_by_question(team):
    page = "안내 페이지 공개"
    await tell(
        team,
        "U2",
        "안내 페이지 공개는 금요일을 목표로 한다",
        claim("금요일을 목표로 한다", "U2", text=page, when="금요일"),
    )
    next_tuesday = date("다음 주 화요일", unit="week", count=1, weekday="tue")
    move = "검토가 늦어져 다음 주 화요일로 미룹니다"
    await tell(
        team,
        "U2",
        move,
        about(page, move, "U2", act="move", dates=[next_tuesday], reason="검토가 늦어져"),
        at="03-05 10:00",
    )
    team.claude.says("아직 공개 여부는 확인되지 않았고, 목표는 3월 10일로 바뀌었어요.", page)
    friday = await team.mention("U1", "지금 안내 페이지가 공개돼 있나요?", at="03-06 17:00")
    assert "아직 공개 여부는" in friday and "변경됨 · 목표 3월 10일(화)" in friday

    report = "화요일에 공개했습니다"
    await tell(team, "U2", report, about(page, report, "U2", act="report", when="화요일"), at="03-11 09:00")
    assert (await team.promise())["status"] == "reported"
    seen = "안내 페이지 열리는 것 확인했어요"
    await tell(team, "U1", seen, about(page, seen, "U2", act="check"), at="03-11 11:00")
    team.claude.says("처음 약속한 날짜는 3월 6일이에요.", page)
    assert "처음 약속한 날짜는 3월 6일이에요." in await team.mention("U1", "안내 페이지 처음 약속한 날짜는?")
    team.claude.down = True
    wednesday = await team.mention("U1", "안내 페이지는 화요일에 공개됐나요?")
    assert "민지 님이 3월 10일(화)에 했다고 보고(3월 11일(수) 보고)" in wednesday
    assert "Sam 님이 3월 11일(수)에 직접 봄" in wednesday
    assert (await team.promise(true_at="03-11 08:00"))["status"] == "reported"
    assert (await team.promise(known_at="03-11 08:00"))["status"] == "unconfirmed"


async def test_an_idea_is_no_commitment_and_a_condition_waits_until_it_is_met(team):
    await tell(team, "U2", "블로그는 공개할 생각이다", claim("블로그는 공개할 생각이다", "U2", kind="idea"))
    await tell(
        team,
        "U2",
        "약관은 승인되면 올리겠다",
        claim("승인되면 올리겠다", "U2", text="약관 올리기", condition="승인되면"),
    )
    facts = await team.facts(at="04-01 10:00")
    assert [(f["kind"], f["status"], f["condition"]) for f in facts] == [
        ("idea", None, None),
        ("commitment", "waiting", "승인되면"),
    ]
    await tell(team, "U2", "약관 승인 났어요", about("약관 올리기", "승인 났어요", "U2", act="unblock"))
    assert (await team.promise())["status"] == "planned"


async def test_a_blocking_pull_request_frees_a_promise_and_does_not_keep_it(team):
    await team.github(5, title="New schema", author="stranger")
    await team.mention("U1", "I'll ship the export once #5 is merged")
    assert (await team.promise())["status"] == "waiting"
    await team.github(5, state="merged")
    assert (await team.promise())["status"] == "planned"


async def test_only_a_merge_or_a_completed_issue_confirms_and_reopening_withdraws_it(team):
    await team.github(1, type="issue", title="Footer", assignees=["sam"])
    await team.mention("U1", "I'll fix the footer in #1 by Friday")
    for state, status in [
        ("not_planned", "planned"),
        ("open", "planned"),
        ("closed", "confirmed"),
        ("open", "planned"),
    ]:
        await team.github(1, state=state)
        assert (await team.promise())["status"] == status
    await team.click("U1", "undo")
    await team.github(2, title="Header", author="sam")
    await team.mention("U1", "I'll land the header in #2 by Friday")
    for change in ({"review": {"by": "minji", "state": "approved"}}, {"state": "closed"}):
        await team.github(2, **change)
        assert (await team.promise())["status"] == "planned"


async def test_a_merge_from_before_the_promise_confirms_nothing(team):
    await team.github(2, title="Header", author="sam", state="merged")
    await team.mention("U1", "I'll deploy #2 by Friday")
    await team.step(job="github")
    assert (await team.promise())["status"] == "planned"


async def test_a_stated_criterion_is_not_met_by_a_merge(team):
    await team.github(2, title="Pricing", author="sam")
    words = "I'll ship pricing in #2, done means live on the site"
    await tell(team, "U1", words, claim("I'll ship pricing in #2", text="ship pricing", criterion="live on the site"))
    await team.github(2, state="merged")
    assert (await team.promise())["status"] == "planned"
    await tell(team, "U1", "I see it live on the site", about("ship pricing", "I see it live on the site", act="check"))
    assert (await team.promise())["status"] == "confirmed"


async def test_ones_own_check_is_only_a_report_and_a_report_can_be_taken_back(team):
    await tell(team, "U1", "I'll ship pricing", claim("I'll ship pricing", text="ship pricing"))
    await tell(team, "U1", "I checked pricing", about("ship pricing", "I checked pricing", act="check"))
    assert (await team.promise())["status"] == "reported"
    await tell(team, "U1", "pricing broke, reopening", about("ship pricing", "pricing broke", act="resume"))
    assert (await team.promise())["status"] == "planned"


async def test_a_promise_changes_hands_only_when_the_one_it_was_offered_to_accepts(team):
    await tell(
        team,
        "U1",
        "I'll ship pricing by Friday",
        claim("I'll ship pricing", text="ship pricing", when="Friday"),
        id="p",
    )
    offer = about("ship pricing", "handing this to @Dana", act="offer", to="U3")
    await tell(team, "U1", "handing this to @Dana", offer, thread="p")
    await tell(team, "U2", "제가 맡을게요", about("ship pricing", "제가 맡을게요", "U2", act="accept"), thread="p")
    assert [fact["owner"] for fact in await team.facts()] == ["U1", "U2"]  # 민지 has only made a promise of her own
    await team.click("U2", "undo")
    await tell(team, "U3", "sure, taking it", about("ship pricing", "taking it", "U3", act="accept"), thread="p")
    assert "ship pricing" in await team.say("U3", "/today")
    assert "ship pricing" not in await team.say("U1", "/today")
    await team.click("U3", "done")
    fact = await team.promise("U1", "C1")
    assert (fact["owner"], fact["status"], fact["target_date"]) == ("U3", "reported", "2026-03-06")


async def test_a_short_reply_takes_its_task_from_the_thread(team):
    await team.say("U1", "민지 님, 환불 문서 업데이트 부탁드려요", "C1", id="ask")
    reading = claim("내일까지 할게요", "U2", text="환불 문서 업데이트", when="내일")
    await tell(team, "U2", "넵, 내일까지 할게요", reading, thread="ask")
    assert "환불 문서" in str(team.claude.asked[-1].data["earlier"])
    fact = await team.promise()
    assert (fact["text"], fact["owner"], fact["target_date"]) == ("환불 문서 업데이트", "U2", "2026-03-03")


async def test_todays_yesterday_closes_yesterdays_today(team):
    await team.say("U1", "Today:\n• fix the login bug\n• write the docs", "C2")
    await team.say("U1", "Yesterday:\n• fixed the login bug\n• worked on the docs", "C2", at="03-03 10:00")
    assert [fact["status"] for fact in await team.facts()] == ["reported", "unconfirmed"]


async def test_a_correction_is_no_postponement(team):
    await team.say("U2", "금요일까지 안내 페이지를 공개하겠습니다")
    await team.say("U2", "아니, 목요일이라고 했잖아", at="03-02 12:00")
    for times in ({}, {"true_at": "03-02 11:00"}):
        fact = await team.promise("U2", **times)
        assert (fact["status"], fact["target_date"], fact["first_target_date"]) == (
            "planned",
            "2026-03-05",
            "2026-03-05",
        )
    assert (await team.promise("U2", known_at="03-02 11:00"))["target_date"] == "2026-03-06"


async def test_when_two_promises_fit_the_bot_asks_and_changes_nothing(team):
    await team.say("U2", "금요일까지 안내 페이지를 공개하겠습니다")
    await team.say("U2", "금요일까지 배너를 수정하겠습니다")
    question = await team.say("U2", "그거 끝났어요")
    assert "어느 약속인가요?" in question and question.buttons.count("pick") == 2
    facts = await team.facts("U2")
    assert [fact["status"] for fact in facts] == ["planned", "planned"]
    await team.click("U2", "pick", value=facts[0]["id"])
    assert [fact["status"] for fact in await team.facts("U2")] == ["reported", "planned"]


async def test_a_report_of_other_work_keeps_no_promise(offline):
    await offline.mention("U1", "I'll publish the billing export by Friday", id="p")
    for words in (
        "I finished the billing report",
        "I reviewed the billing export",
        "I finished the billing export design",
    ):
        await offline.mention("U1", words)
    await offline.mention("U3", "I finished the billing export", thread="p")
    assert (await offline.promise())["status"] == "planned"
    await offline.mention("U1", "I published the billing export")
    assert (await offline.promise())["status"] == "reported"


async def test_a_change_that_arrives_before_its_promise_is_matched_later(offline):
    assert "no promise" in await offline.say("U1", "I'm moving the export to March 12", at="03-04 10:00")
    await offline.say("U1", "I'll ship the export by Friday", sent="2026-03-02T11:00:00+09:00")
    fact = await offline.promise()
    assert (fact["status"], fact["first_target_date"]) == ("changed", "2026-03-06")


async def test_buttons_do_what_the_words_do_and_only_for_those_who_may(team):
    await team.mention("U1", "I'll ship the export by Friday")
    await team.mention("U1", "what about the export?")
    for name in ("done", "move", "drop"):
        assert "Only Sam can" in await team.click("U3", name)
    assert "not yours" in await team.click("U3", "undo")
    assert "could not read “whenever”" in await team.click("U1", "move", form={"date": "whenever"})
    assert "due Tue, Mar 10" in await team.click("U1", "move", form={"date": "next Tuesday", "reason": "QA"})
    assert (await team.promise("U3", "C1"))["status"] == "changed"
    await team.click("U1", "drop")
    assert (await team.promise("U3", "C1"))["status"] == "dropped"
    assert "settled already" in await team.click("U1", "done")
    await team.click("U1", "undo")
    await team.click("U1", "done")
    await team.mention("U3", "what about the export?")
    assert "A colleague has to" in await team.click("U1", "confirm")
    assert (await team.promise("U3", "C1"))["status"] == "reported"
    await team.click("U3", "confirm")
    assert (await team.promise("U3", "C1"))["status"] == "confirmed"


async def test_why_shows_the_message_the_claim_and_the_answer(team):
    words = "Heads up, I'll ship the export by Friday"
    await tell(team, "U1", words, claim("I'll ship the export", text="ship the export", when="Friday"))
    team.claude.says("Sam aims for Friday.", "export")
    await team.mention("U3", "when is the export due?", id="asked")
    for reply in (await team.click("U3", "why"), await team.mention("U3", "Why do you think that?", thread="asked")):
        assert words in reply and "Sam aims for Friday." in reply
        assert "“Friday” → Fri, Mar 6 (read by the model" in reply


async def test_a_promise_that_one_message_moves_and_blocks_is_shown_once_with_one_undo_for_both(team):
    await team.say("U1", "I'll rotate the keys by Wednesday")
    team.claude.reads(
        claim("make it Friday", act="move", about="rotate", when="Friday"),
        claim("I need access", act="block", about="rotate", condition="I need access"),
    )
    assert (await team.say("U1", "make it Friday, I need access")).text.count("rotate the keys") == 1
    await team.click("U1", "undo")
    assert ((promise := await team.promise())["status"], promise["target_date"]) == ("planned", "2026-03-04")
