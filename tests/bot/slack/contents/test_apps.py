"""Another app's posts are kept where the channel has allowed it, as observations and nothing more."""

import json
from pathlib import Path

import pytest

from bot.core.errors import BadInputError
from bot.sandbox.replay.script import read_script
from tests.bot.slack.test_downtime import outage
from tests.support.scripted_reader import claim

LIVE = "checkout v2 is live in production"


async def allow(team, name="Shipit", channel="C2", user="U3"):
    team.slack.install("Shipit")
    return await team.say(user, f"/daybook allow app {name}", channel)


async def post(team, text=LIVE, channel="C2", app="Shipit", **step):
    assert len(await team.step(app=app, say=text, channel=channel, **step)) == 0


async def test_posts_are_kept_only_while_the_app_is_allowed_in_a_channel_that_listens(offline):
    team = offline
    await post(team, "quince deployed")
    reply = await allow(team, "shipit")
    assert [one.to for one in reply.all] == ["channel", "ephemeral"] and "Shipit (AAPP1)" in reply
    assert "listen on" in await allow(team, channel="C1")
    await post(team, "medlar deployed", id="kept")
    await post(team, "damson deployed", "C1")
    await post(team, "pear deployed", app="Other")
    assert "Shipit (AAPP1)" in await team.say("U2", "/daybook 앱 목록", "C2")
    assert "더는 기억하지" in await team.say("U2", "/daybook 앱 허용 해제 Shipit", "C2")
    await post(team, "plum deployed")
    assert await team.hits("U1", "quince medlar damson pear plum deployed") == ["kept"]


async def test_a_guest_cannot_allow_an_app_and_an_unknown_name_allows_none(offline):
    await offline.play(users=[{"id": "G", "guest": True}])
    assert "full member" in await allow(offline, user="G")
    assert "know no app called Daybook" in await allow(offline, "Daybook")
    assert (await offline.services.channels.get("C2")).apps == {}


async def test_a_webhook_that_takes_an_allowed_name_is_another_app(offline):
    team = offline
    await allow(team)
    await team.play()
    await team.slack.post_as("Shipit", "quince deployed", "C2", webhook="BHOOK")
    assert await team.hits("U1", "quince") == []
    assert "Several apps" in await allow(team)
    await allow(team, "BHOOK")
    await team.play()
    await team.slack.post_as("Anything", "medlar deployed", "C2", webhook="BHOOK")
    assert len(await team.hits("U1", "medlar")) == 1


async def test_the_assistant_allows_an_app_only_after_confirm(team):
    team.slack.install("Shipit")
    team.claude.does("allow_app", name="Shipit", allow=True)
    assert "Shipit (AAPP1)" in await team.mention("U3", "can you keep what Shipit posts?", "C2")
    assert (await team.services.channels.get("C2")).apps == {}
    await team.click("U3", "confirm")
    assert list((await team.services.channels.get("C2")).apps) == ["AAPP1"]


async def test_its_words_are_read_from_blocks_and_attachments_and_masked(team):
    await allow(team)
    button = {"type": "button", "text": {"type": "plain_text", "text": "Roll back"}}
    blocks = [
        {"type": "header", "text": {"type": "plain_text", "text": "Deploy finished"}},
        {"type": "section", "fields": [{"type": "mrkdwn", "text": "*env* production"}], "accessory": button},
        {"type": "actions", "elements": [button]},
    ]
    card = {"title": "checkout v2", "fields": [{"title": "password", "value": "hunter2Xq9!"}], "fallback": "again"}
    await team.play()
    await team.slack.post_as("Shipit", "Deploy finished", "C2", layout={"blocks": blocks, "attachments": [card]})
    assert len(await team.settle()) == 0
    await team.facts()
    data = team.claude.prompts("Reading")[-1].data
    assert data["messages"][0]["text"].startswith("Deploy finished\nenv production\ncheckout v2\npassword: ")
    assert data["messages"][0]["app"] == "Shipit" and "app:AAPP1" not in data["people"]
    assert team.holds("hunter2Xq9") == []


async def test_a_deploy_confirms_the_promise_until_its_post_is_deleted(team):
    await allow(team)
    await team.say("U1", "I'll deploy checkout v2 by Friday", "C2")
    await team.facts()
    team.claude.reads(claim(LIVE, "", act="check", about="checkout v2"))
    await post(team, id="live")
    fact = await team.promise()
    assert (fact["status"], fact["owner"], fact["sources"][-1]) == ("confirmed", "U1", "live")
    assert "Shipit" in await team.ask_the_rules("U3", "is checkout v2 deployed?")
    await team.step(delete="live")
    assert (await team.promise())["status"] == "planned"


@pytest.mark.parametrize(
    "read",
    [
        {"owner": "U3"},
        {"owner": "U3", "act": "request"},
        {"act": "drop", "about": "checkout v2"},
        {"act": "accept", "about": "checkout v2"},
        {"kind": "decision"},
        {"kind": "preference", "owner": "U1"},
    ],
    ids=str,
)
async def test_an_app_makes_no_promise_or_decision_whatever_the_model_makes_of_it(team, read):
    await allow(team)
    await team.say("U1", "I'll deploy checkout v2 by Friday", "C2")
    before = await team.facts()
    team.claude.reads(claim(LIVE, **read))
    await post(team)
    assert await team.facts() == before


async def test_an_alert_is_a_fact_of_nobodys_that_ends_no_decision(team):
    await allow(team)
    await team.talk(("U1", "We use the quince cache", claim("We use the quince cache", kind="decision")))
    await team.facts()
    team.claude.reads(claim("quince cache is down", "U1", kind="state", traits=["away"], ends="quince cache"))
    await post(team, "quince cache is down")
    assert [(fact["kind"], fact["owner"]) for fact in await team.facts()] == [("decision", "U1"), ("state", None)]
    assert "Shipit" not in await team.ask_the_rules("U3", "who is out today?")
    assert "went wrong" not in await team.say("U1", "/worklog team", "C2")


async def test_an_app_is_never_answered_or_obeyed(team):
    await allow(team)
    for text in ("@daybook listen off", "@daybook what is due?"):
        await post(team, text)
    await team.facts()
    assert (await team.services.channels.get("C2")).listen and team.claude.prompts("Prose") == []


async def test_edits_and_posts_in_an_outage_are_followed(offline):
    team = offline
    await post(team, "pear deployed")
    await allow(team)
    await post(team, "quince deploying", id="edited")
    await team.step(edit="edited", say="medlar deployed")
    async with outage(team, "03-02 15:00"):
        await post(team, "damson deployed", id="missed")
    assert sorted(await team.hits("U1", "pear medlar damson")) == ["edited", "missed"]
    assert team.holds("quince") == []


async def test_a_replay_script_can_allow_an_app_and_is_refused_for_an_unknown_message(offline):
    await offline.play(channels=[{"id": "C2", "apps": ["Shipit"]}])
    await post(offline, id="live")
    assert await offline.hits("U1", "checkout") == ["live"]
    for step in ({"user": "U1", "react": "+1", "to": "m9"}, {"user": "U1", "say": "fyi", "forward": "m9"}):
        Path("bad.jsonl").write_text(f'{{"users": [{{"id": "U1"}}]}}\n{json.dumps(step)}')
        with pytest.raises(BadInputError, match=r"line 2: .* no earlier step brings in m9"):
            read_script(Path("bad.jsonl"))
