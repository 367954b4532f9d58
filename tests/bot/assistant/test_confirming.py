"""What a Confirm is offered for, how long it waits, and what is known of it afterwards."""

import pytest

from tests.support.scripted_claude import Raw, tool_use


async def asks(team, tool, user="U1", where=None, words="could you do that?", step=(), **arguments):
    team.claude.does(tool, **arguments)
    return await team.say(user, f"@daybook {words}", where, **dict(step))


def last_turn(team):
    return team.claude.prompts("Prose")[-1].data["conversation"][-1]["text"]


def together(*calls):
    return Raw([call.content[0] | {"id": f"toolu_{n}"} for n, call in enumerate(calls)], "tool_use")


@pytest.mark.parametrize(
    ("name", "value", "later", "field"),
    [
        ("pause", "1h", "optout", "opted_out"),
        ("pause", "1h", "pause 3d", "paused"),
        ("language", "ko", "language en", "language"),
    ],
)
async def test_an_old_undo_does_not_end_a_later_choice(team, name, value, later, field):
    await asks(team, "change_setting", name=name, value=value)
    await team.say("U1", f"/daybook {later}")
    chosen = getattr(await team.services.people.get("U1"), field)
    assert "undone nothing" in await team.click("U1", "undo")
    assert getattr(await team.services.people.get("U1"), field) == chosen


async def test_no_confirm_is_offered_for_a_value_that_is_not_understood_or_would_be_refused(team):
    await team.say("U1", "a plan", "C2", id="top")
    await team.mention("U1", "isolate this thread", "C2", thread="top")
    for user, where, name, value, answer in (
        ("U3", None, "token", "off", "Nothing was changed"),
        ("U3", None, "token", "revoke all", "Nothing was changed"),
        ("U3", "C2", "listen", "disable", "Nothing was changed"),
        ("U3", None, "opt_out", "off", "Nothing was changed"),
        ("U3", None, "listen", "on", "in a channel that I am in"),
        ("U3", "C1", "retention", "workspace 1", "Only a workspace admin"),
        ("U3", "C1", "unbind", "acme/web", "Only a workspace admin"),
        ("U1", "C1", "retention", "0", "in days"),
        ("U1", "C1", "bind", "acme/nothing", "I cannot find"),
        ("U3", "C2", "on_record", "", "Only the person who"),
    ):
        step = {"thread": "top"} if name == "on_record" else {}
        reply = await asks(team, "change_setting", user, where, step=step, name=name, value=value)
        assert answer in reply and "confirm" not in reply.buttons, (name, value)


async def test_removing_a_retention_period_is_not_previewed_as_an_erasure(team):
    reply = await asks(team, "change_setting", where="C1", name="retention", value="off")
    assert "remove that retention period" in reply and "erased" not in reply


async def test_a_confirmed_issue_gets_its_link_in_the_thread_and_in_the_conversation(team):
    await team.github(1, type="issue", title="First")
    await team.say("U3", "The cert expires soon", "C1", id="top")
    await asks(team, "create_issue", where="C1", step={"thread": "top"}, title="Renew the cert", body="Soon")
    (result,) = (await team.click("U1", "confirm")).all
    assert result.to != "ephemeral" and result.thread == team.stage.messages["top"].ts and "issues/2" in result.text
    await team.mention("U1", "did that go through?", thread="top")
    assert "Opened acme/web#2" in last_turn(team)


@pytest.mark.parametrize(("button", "outcome"), [("confirm", "Sent to Dana."), ("cancel", "Nothing was done.")])
async def test_a_follow_up_knows_which_button_was_pressed(team, button, outcome):
    await asks(team, "nudge", person="U3", text="The quote, please")
    await team.click("U1", button)
    await team.say("U1", "did you send it?")
    assert outcome in last_turn(team)


@pytest.mark.parametrize(("name", "value"), [("token", ""), ("link", "minji")])
async def test_a_private_result_reaches_neither_the_thread_nor_the_model(team, name, value):
    await asks(team, "change_setting", where="C1", step={"id": "top"}, name=name, value=value)
    assert {one.to for one in (await team.click("U1", "confirm")).all} == {"ephemeral"}
    await team.mention("U1", "did that work?", thread="top")
    assert last_turn(team).endswith("Only they were shown the result.")


async def test_the_outcome_is_not_recorded_for_someone_who_has_opted_out_since(team):
    await asks(team, "nudge", person="U3", text="The quote, please")
    await team.say("U1", "/daybook optout")
    assert "Sent to Dana." in await team.click("U1", "confirm") and not team.holds("Sent to Dana")


async def test_an_act_that_failed_is_reported_unless_it_was_then_retried_with_success(team):
    good, bad = (tool_use("post", text="Lunch is here", channel=name) for name in ("web", "nowhere"))
    reminder = tool_use("remind", text="eat", when={"at": "15:00"})
    for rounds, reported in (
        ([reminder, bad], True),
        ([bad, reminder], True),
        ([together(bad, good)], True),
        ([bad, good], False),
        ([bad, tool_use("post", text="Lunch is here", channel="neither"), good], False),
    ):
        team.claude.will("Prose", *rounds, "All done.")
        assert ("Part of that failed" in await team.say("U1", "can you do both?")) is reported


@pytest.mark.parametrize(
    ("tool", "to", "target"), [("post", {"channel": "web"}, "#web"), ("nudge", {"person": "U3"}, "@Dana")]
)
async def test_the_asker_is_told_of_a_confirmed_message_that_slack_never_took(team, tool, to, target):
    await asks(team, tool, text="Lunch is here", **to)
    team.slack.fail("chat.postMessage", error="restricted_action")
    assert "keep trying" in await team.click("U1", "confirm")
    await team.play(at="03-02 10:45")
    (notice,) = (await team.job("watch")).all
    assert (notice.to, notice.user) == ("dm", "U1") and f"to {target}, and have stopped" in notice.text
    assert not (await team.job("watch")).all


@pytest.mark.parametrize(
    ("draft", "sent"), [("Lunch?", True), ("Renew the certificates", False), ("인증서 갱신해 주세요", False)]
)
async def test_a_waiting_act_goes_only_with_a_source_whose_words_it_may_hold(team, draft, sent):
    await team.say("U3", "The quince certificate expires", "C2", id="source")
    await asks(team, "nudge", words="can you ask Dana about the quince?", person="U3", text=draft)
    assert team.claude.prompts("Prose")[-1].id_of("certificate expires")
    await team.step(edit="source", say="The quince certificate expires soon")
    assert ("Sent to Dana" in await team.click("U1", "confirm")) is sent


async def test_a_corrected_draft_replaces_only_the_earlier_one_for_its_target_in_its_conversation(team):
    async def waiting():
        return sorted(e.text.split('"')[3] for e in await (await team.view("U1")).episodes(roles=["proposal"]))

    await asks(team, "post", where="C1", channel="web", text="elsewhere")
    await asks(team, "post", channel="leads", text="to others")
    team.claude.will("Prose", together(*(tool_use("post", channel="web", text=t) for t in ("at 3", "in B"))), "Here.")
    assert "replaces" not in await team.say("U1", "can you post these two?")
    assert await waiting() == ["at 3", "elsewhere", "in B", "to others"]
    assert "replaces the earlier draft" in await asks(team, "post", channel="web", text="at 4")
    assert await waiting() == ["at 4", "elsewhere", "to others"]
