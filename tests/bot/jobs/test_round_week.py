"""A week of rounds for eight fictional people in three zones, through restarts of the app."""

from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path

from bot.app import open_bot
from bot.core.settings import Settings
from bot.sandbox.github import GitHubSandbox
from bot.sandbox.replay.script import read_script
from bot.sandbox.replay.stage import Stage, VirtualClock, aimed_at
from bot.sandbox.replay.steps import Job
from bot.sandbox.slack import SlackSandbox
from bot.slack.manifest import EVENTS, SCOPES


async def test_each_person_is_asked_once_on_each_working_day_and_each_day_has_one_digest(tmp_path):
    script = read_script(Path(__file__).parent / "round_week.jsonl")
    clock, asked, digests, seen = VirtualClock(script[0].at), defaultdict(list), {}, []
    async with SlackSandbox(clock, SCOPES, EVENTS) as slack, GitHubSandbox(clock) as hub, AsyncExitStack() as running:
        settings = aimed_at(Settings(daybook_home=tmp_path / "home", daybook_embedder="off"), slack, hub)
        stage = Stage(clock, slack, hub, None)
        for step in script:
            if stage.daybook is None or step.note == "restart":
                await running.aclose()
                stage.daybook = await running.enter_async_context(
                    open_bot(settings, clock, scripted=True, queued=False)
                )
                await slack.connected()
            for reply in (await stage.play(step)).replies:
                seen.append(reply.text)
                if reply.to == "dm" and isinstance(step, Job):
                    assert reply.buttons == ("post", "edit", "skip")
                    local = (await stage.daybook.services.directory.profile(reply.user)).person.local(clock())
                    assert f"{local:%H:%M}" == "09:30"
                    asked[reply.user].append(local.day)
                elif reply.to == "channel" and reply.text.startswith("Stand-up"):
                    digests[reply.message.ts] = reply.text
    every = [2, 3, 4, 5, 6, 9]
    assert asked == {
        **dict.fromkeys(("U1", "U2", "U3"), every[1:]),
        **dict.fromkeys(("U4", "U6", "U8"), every),
        "U5": [2, 3, 6, 9],
        "U7": [2, 3, 4, 5, 9],
    }
    assert [int(text.splitlines()[0].split()[-1]) for text in digests.values()] == every
    monday, tuesday, wednesday, _, friday, _ = digests.values()
    assert "Cache the thumbnails" in monday and "Sketched the checkout page" in monday
    assert "Cache the thumbnails" not in tuesday and "Sam" not in tuesday and "쿠폰 테스트 작성" in tuesday
    assert tuesday.splitlines()[1] == "Blockers" and "who can clear it: 민지" in tuesday.splitlines()[2]
    assert "Mon, Mar 2 has had more" in tuesday
    assert wednesday.index("정산 배치") < wednesday.index("Away") < wednesday.index("Jonas")
    assert "Ben" not in friday and "Away" not in friday
    assert "acquisition" not in "".join(seen) and "<@" not in "".join(seen)
