"""The audience table: where a reply goes decides what it may draw on."""


async def test_each_destination_draws_on_its_own_places_only(team):
    await team.play(users=[{"id": "G", "name": "Gil", "guest": True}])
    await team.play(
        channels=[
            {"id": "C4", "members": ["U1", "G"], "repos": ["acme/bound"]},
            {"id": "C5", "kind": "shared", "members": ["U1"]},
            {"id": "G1", "kind": "group", "members": ["U1", "U3"]},
        ]
    )
    for channel in (None, "C1", "C3", "C4", "C5", "G1"):
        await team.say("U1", f"@daybook marker in {channel or 'dm'}", channel, id=channel or "dm")
    for repo, private in (("open", False), ("vault", True), ("bound", True)):
        await team.github(1, f"acme/{repo}", title="marker", author="sam", private=private, readers=["sam"])
    expected = {
        ("U1", None): "dm C1 C3 C4 C5 G1 open vault bound",
        ("U2", None): "C1 C3 C4 open",
        ("U3", None): "C1 C4 G1 open",
        ("G", None): "C4 open",
        ("U1", "C1"): "C1 C4 open",
        ("U1", "C3"): "C1 C3 C4 open",
        ("U1", "G1"): "C1 C4 G1 open",
        ("U1", "C4"): "C4 bound",
        ("U1", "C5"): "C5",
    }
    for (user, channel), places in expected.items():
        hits = await team.hits(user, "marker", channel, limit=20)
        assert {hit.split("/")[4] if "/" in hit else hit for hit in hits} == set(places.split()), (user, channel)


async def test_a_private_postponement_shows_in_the_channel_only_once_shared_and_without_its_reason(team):
    await team.mention("U1", "I'll deliver the capacity report by Friday.")
    await team.say("U1", "I'm moving the capacity report to March 11 because of the dentist.")
    assert (await team.promise("U1"))["target_date"] == "2026-03-11"
    assert (await team.promise("U1", "C1"))["target_date"] == "2026-03-06"
    assert "share" in (await team.say("U1", "/today")).buttons
    await team.click("U1", "share")
    reply = await team.mention("U3", "when is the capacity report due?")
    assert "due Wed, Mar 11" in reply and "dentist" not in reply
    assert "share" not in (await team.say("U1", "/today")).buttons


async def test_a_stale_index_cannot_leak(team):
    await team.say("U1", "my locker word is quince")
    await team.daybook.graph.run("MATCH ()-[e:RELATES_TO]->() SET e.place = 'channel:C1'")
    assert await team.hits("U3", "locker word", "C1") == []


async def test_where_github_cannot_say_who_may_read_the_answer_is_no(team):
    await team.github(1, "acme/vault", type="issue", title="Rotate the seal", assignees=["sam"], private=True)
    team.hub.down = True
    plan = await team.say("U1", "/today")
    assert "Rotate the seal" not in plan and "could not read GitHub" in plan
