"""`/today`."""


async def test_the_plan_is_ranked_and_only_ones_own(team):
    await team.say("U1", "I'll write the retro notes by March 20.")
    await team.say("U1", "I'll renew the domain by today.")
    await team.say("U1", "I'll send the invoice by tomorrow.")
    await team.say("U1", "I'll fix the footer in acme/web#1 by Wednesday.")
    await team.say("U3", "I'll order the chairs by tomorrow.", "C2")
    await team.github(1, type="issue", title="Footer typo", author="minji", assignees=["sam"])
    await team.github(2, title="Resize uploads", author="minji", reviewers=["sam"])
    await team.github(3, type="issue", title="Dark mode", author="minji", assignees=["sam"])
    plan = await team.say("U1", "/today", "C1", at="03-03 09:00")
    order = ["send the invoice", "renew the domain", "Resize uploads", "fix the footer", "Dark mode", "retro notes"]
    assert sorted(order, key=plan.text.index) == order
    assert "chairs" not in plan and "Footer typo" not in plan
    assert [reply.to for reply in plan.all] == ["ephemeral"]


async def test_mondays_plan_is_set_against_fridays(team):
    await team.say("U2", "오늘까지 배포 체크리스트를 정리하겠습니다", at="03-06 09:00")
    await team.say("U2", "오늘까지 회고 자료를 작성하겠습니다")
    assert "지난 계획" not in await team.say("U2", "/today")
    await team.say("U2", "배포 체크리스트 정리 완료했습니다")
    plan, previous = (await team.say("U2", "/today", at="03-09 09:00")).text.split("지난 계획")
    assert "회고 자료 작성 · 결과 미확인" in plan
    assert "2건: 1건 정리, 1건 이월" in previous and "배포 체크리스트 정리 · 완료 보고" in previous
    assert "지난 계획" not in await team.say("U2", "/today", at="03-12 09:00")


async def test_an_empty_plan_names_the_next_step(team):
    plan = await team.say("U3", "/today")
    assert "Tell me one" in plan and "/daybook link" in plan


async def test_as_a_mention_the_plan_shows_only_what_the_channel_may_see(team):
    await team.say("U1", "I'll book the Otter interview by today.")
    await team.mention("U1", "I'll renew the domain by today.")
    for words in ("today", "/today", "What should I do today?", "오늘 할 일 알려줘"):
        plan = await team.mention("U1", words)
        assert "renew the domain" in plan and "Otter" not in plan


async def test_the_prompt_holds_the_plan_and_what_search_found_around_it(team):
    await team.github(2, title="Resize uploads", author="minji", reviewers=["sam"])
    await team.say("U3", "acme/web#2 blocks the launch", "C2")
    team.claude.says("Start with Resize uploads, which blocks the launch.", "Resize", "launch")
    plan = await team.say("U1", "/today")
    data = team.claude.asked[-1].data
    assert "Resize uploads" in str(data["plan"]) and "blocks the launch" in str(data["evidence"])
    assert "Start with Resize uploads" in plan


async def test_a_promise_hides_only_its_own_task_and_what_is_left_untouched_folds(offline):
    await offline.github(1, title="Resize uploads", author="minji", reviewers=["sam"])
    await offline.github(2, type="issue", title="Dark mode", assignees=["sam"])
    await offline.github(3, title="New schema", author="minji")
    await offline.mention("U1", "I'll write the announcement for #1")
    await offline.mention("U1", "I finished #2")
    await offline.mention("U1", "I'll ship the export")
    await offline.mention("U1", "I'll ship it after #3 is merged")
    plan = await offline.say("U1", "/today")
    assert "Resize uploads" in plan and "On hold: ship the export" in plan
    assert "Dark mode" not in plan and "ship it" not in plan
    assert "may need a new plan" in await offline.github(3, state="closed")
    assert "over 14 days: 2" in await offline.say("U1", "/today", at="04-20 10:00")


async def test_the_last_working_day_is_the_one_before_a_public_holiday(offline):
    await offline.play(users=[{"id": "U1", "country": "KR"}], at="10-08 10:00")  # the 9th is Hangul Day
    await offline.say("U1", "I finished the kiln report")
    assert "kiln report" in await offline.say("U1", "/daybook standup", at="10-12 09:00")


async def test_a_bulk_done_of_any_size_can_be_undone(offline):
    for start in (0, 40):
        await offline.say("U1", " ".join(f"I'll paint shed{n} by Friday." for n in range(start, start + 40)))
    await offline.say("U1", "/today", at="04-06 10:00")
    assert "80" in await offline.click("U1", "clean_up", "report")
    await offline.click("U1", "undo")
    assert {fact["status"] for fact in await offline.facts()} == {"unconfirmed"}
