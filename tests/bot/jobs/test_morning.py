"""The first minute, and the DMs that the bot begins."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.core.providers import open_github
from bot.core.settings import Settings
from integrations.github import GitHubError
from integrations.github.device import DeviceFlow


async def test_the_welcome_comes_once_in_the_persons_language(team):
    for expected in (1, 0):
        await team.slack.open_home("U2")
        assert (await team.settle()).text.count("민지 님, 안녕하세요") == expected


async def test_the_device_flow_links_whoever_entered_the_code_and_fills_in_two_weeks(team):
    team.hub.put("acme/vault", 1, title="Too old", author="dana-gh", state="merged", private=True)
    await team.play(at="03-11 10:00")
    team.hub.put("acme/vault", 2, title="Seal the log", author="dana-gh", state="merged")
    assert "only you see the code" in await team.mention("U3", "link", at="03-20 10:00")
    code = re.search(r"\w{4}-\w{4}", (await team.say("U3", "/daybook link sam")).text)[0]
    assert "not seen the code yet" in await team.click("U3", "linked")
    assert (await team.services.people.get("U3")).github is None
    team.hub.sign_in.approve(code, "dana-gh")
    await team.daybook.jobs.run("links")
    assert "Dana is linked to dana-gh" in await team.settle()
    log = await team.say("U3", "/worklog this month")
    assert "Seal the log> · Wed, Mar 11" in log and "Too old" not in log
    await team.say("U2", "/daybook link")
    await team.play(at="03-20 10:20")
    assert "만료" in await team.click("U2", "linked")


async def test_a_github_app_works_in_place_of_a_token(team, tmp_path):
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    (tmp_path / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    team.hub.put("acme/web", 1, title="Cache")
    app = {"github_app_id": 1, "github_app_installation_id": 2, "github_app_key_file": tmp_path / "key.pem"}
    github = open_github(Settings(github_api_url=team.hub.url, **app))
    with pytest.raises(GitHubError, match="auth"):
        await github.check()
    team.hub.sign_in.app_public_key = key.public_key().public_bytes(
        pem, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    await github.check()
    assert (await github.item("acme/web", 1)).title == "Cache"
    github.close()


def test_the_device_flow_is_on_the_web_host_of_github_and_of_an_enterprise_server():
    hosts = [DeviceFlow("id", url)._web_url for url in ("https://api.github.com", "https://git.example/api/v3")]
    assert hosts == ["https://github.com", "https://git.example"]


async def test_the_morning_plan_is_silent_on_days_off_and_asks_about_an_overdue_promise_once(team):
    assert "09:30" in await team.say("U2", "/daybook morning 오전 9시 반", at="04-27 10:00")
    await team.say("U2", "/daybook country kr")
    await team.say("U2", "오늘까지 배너를 수정하겠습니다")
    await team.say("U1", "I'll ship the export by tomorrow")

    async def morning(day, time="09:30"):
        return await team.step(job="morning", at=f"{day} {time}")

    assert len(await morning("04-27", "11:00")) == len(await morning("04-28", "09:29")) == 0
    (first,) = (await morning("04-28")).all
    assert (
        (first.to, first.user) == ("dm", "U2") and "배너 수정 · 결과 미확인" in first.text and "done" in first.buttons
    )
    assert len(await morning("04-28", "09:35")) == len(await morning("04-29")) == 0
    await team.say("U2", "5월 20일까지 문서를 정리하겠습니다")
    await team.say("U2", "5월 6일 연차입니다")
    days = ["04-30", "05-02", "05-03", "05-04", "05-05", "05-06", "05-07"]  # 5 May is Children's Day
    assert [day for day in days if len(await morning(day))] == ["04-30", "05-04", "05-07"]


@pytest.mark.parametrize(
    ("zone", "hour", "first"),
    [("America/Los_Angeles", "00:00", "03-05"), ("Africa/Cairo", "00:30", "04-22"), ("Africa/Cairo", "23:30", "10-27")],
)
async def test_a_clock_change_neither_skips_nor_repeats_a_morning(team, zone, hour, first):
    """Cairo changes its clocks on working days: it skips 00:30 on 24 April, and has 23:30 twice on 29 October."""
    await team.play(users=[{"id": "U1", "tz": zone, "morning": hour}])
    start, days = datetime.fromisoformat(f"2026-{first}").replace(tzinfo=UTC, minute=30), []
    team.stage.clock.now = start
    await team.say("U1", "I'll ship the export")
    for hours in range(7 * 24):
        team.stage.clock.now = start + timedelta(hours=hours)
        await team.daybook.jobs.handlers["morning"]("")
        days += re.findall(r"Your plan for (\w+, \w+ \d+)", (await team.settle()).text)
    assert len(days) == len(set(days)) and {day[:3] for day in days} == {"Mon", "Tue", "Wed", "Thu", "Fri"}


async def test_whoever_waited_on_a_pull_request_hears_of_its_merge_privately_and_once(team):
    await team.github(5, title="New schema", author="minji")
    await team.github(6, "acme/vault", title="Secret schema", author="minji", private=True)
    await team.mention("U3", "I'll ship the export once #5 is merged")
    await team.mention("U3", "I'll ship the import once acme/vault#6 is merged")
    (news,) = (await team.github(5, state="merged")).all
    assert (news.to, news.user) == ("dm", "U3") and "New schema" in news.text and "ship the export" in news.text
    assert len(await team.github(6, "acme/vault", state="merged")) == 0


async def test_fifty_people_fit_within_githubs_limits_at_a_snapshot_every_ten_minutes(team):
    clock = team.stage.clock

    async def wait(seconds):
        clock.now += timedelta(seconds=seconds)

    team.services.github._transport._sleep = wait
    await team.play(users=[{"id": "U1", "github": None}, {"id": "U2", "github": None}])
    await team.play(users=[{"id": f"P{number}", "github": f"dev{number}"} for number in range(50)])
    for number in range(50):
        team.hub.put("acme/web", number + 1, title="Work", author=f"dev{number}", reviewers=[f"dev{(number + 1) % 50}"])
    await team.step(job="github")
    team.hub.rate_limits, team.hub.calls[:] = True, []
    for number in range(10):
        team.hub.put("acme/web", number + 1, state="merged")
    started = clock.now = clock.now + timedelta(minutes=10)
    await team.step(job="github")
    searches = sum(path.startswith("/search") for _, path in team.hub.calls)
    assert clock.now - started < timedelta(minutes=10)
    assert searches <= 30 * 10 and (len(team.hub.calls) - searches) * 6 <= 1000
    assert not any(options.github_failed for options in (await team.services.people.all()).values())
