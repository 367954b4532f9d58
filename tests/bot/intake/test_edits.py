"""An edit keeps whatever it did not change."""

import pytest


async def standing(team):
    return [(fact["text"], fact["status"]) for fact in await team.facts(kind="commitment")]


@pytest.mark.parametrize(
    ("promise", "later", "typo", "right", "expected"),
    [
        ("I'll paint the gaarage by Friday", "I finished the gaarage", "gaarage", "garage", "reported"),
        ("I'll paint the gaarage by Friday", "I'm moving the gaarage to March 12", "gaarage", "garage", "changed"),
        ("I'll paint the garage by Friday", "I'm dropping the garage", "Friday", "Thursday", "dropped"),
        ("금요일까지 견적소를 보내겠습니다", "견적소 보냈습니다", "견적소", "견적서", "reported"),
    ],
)
@pytest.mark.parametrize("edited", ["promise", "later"])
async def test_mending_a_typo_keeps_a_promises_history(offline, promise, later, typo, right, expected, edited):
    said = {"promise": promise, "later": later}
    for key, words in said.items():
        await offline.say("U1", words, id=key)
    await offline.step(edit=edited, say=said[edited].replace(typo, right) + ".")
    assert [status for _, status in await standing(offline)] == [expected]


@pytest.mark.parametrize("model", [False, True])
async def test_other_work_put_in_by_an_edit_is_not_done(open_team, model):
    team = await open_team(model=model)
    await team.say("U1", "I'll ship the export by Friday", id="said")
    await team.say("U1", "/today")
    await team.click("U1", "done")
    await team.step(edit="said", say="I'll ship the import by Friday")
    assert await standing(team) == [("ship the import", "planned")]


@pytest.mark.parametrize(
    ("typed", "edited", "stored"),
    [
        ("password: hunter2Xq9! do not deploy on Friday", "do not deploy on Friday", None),
        ("password: hunter2Xq9! do not deploy on Friday", "Hey team do not deploy v2.1 on Friday", None),
        ("token=ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8 I'll ship it by Friday", "I'll ship it by Friday", None),
        ("password: hunter2Xq9 for staging", "for staging, type hunter2Xq9.", "for staging, type [masked]."),
    ],
)
async def test_an_edit_masks_a_secret_that_is_still_there_and_nothing_else(offline, typed, edited, stored):
    await offline.say("U1", typed, "C2", id="said")
    await offline.step(edit="said", say=edited)
    said = await (await offline.view("U1", "C2")).episodes(places=["channel:C2"])
    assert [message.text for message in said] == [stored or edited]
