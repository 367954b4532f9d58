"""Faults that similar products had, where no feature's own tests would show them. The people are fictional."""

from dataclasses import replace

from graphiti_core.driver.falkordb_driver import FalkorDriver

from memory.domain.claims import Kind, Reading
from memory.domain.episodes import Role


async def test_a_write_in_one_channel_does_not_hide_another_before_or_after_a_restart(open_team):
    team = await open_team()
    await team.mention("U1", "The kiln is booked", "C1")
    await team.mention("U1", "The glaze has arrived", "C3")
    assert "The kiln is booked" in await team.mention("U3", "is the kiln booked?", "C1", at="03-03 10:00")
    await open_team.close()
    team = await open_team()
    await team.mention("U1", "The clay is late", "C3", at="03-04 09:00")
    assert "The kiln is booked" in await team.mention("U3", "is the kiln booked?", "C1", at="03-04 10:00")


async def test_a_word_in_five_thousand_facts_is_ranked_without_a_scan_of_the_graph(team, monkeypatch):
    person = (await team.services.directory.profile("U1")).person
    texts = [f"release of part{n % 2000} step{n}" for n in range(4999)] + ["release status is green"]
    for start in range(0, 5000, 100):
        readings = [
            Reading(kind=Kind.EVENT, text=text, excerpt=text, subject=text.split()[2], owner=person)
            for text in texts[start : start + 100]
        ]
        episode = replace(team.daybook.intake.private(str(start), person), role=Role.ACTION)
        await team.services.memory.record(episode, readings)
    await team.daybook.jobs.run("index")
    await team.hits("U1", "release")
    queries, execute = [], FalkorDriver.execute_query

    async def watched(driver, query, **parameters):
        queries.append(query)
        return await execute(driver, query, **parameters)

    monkeypatch.setattr(FalkorDriver, "execute_query", watched)
    hits = (await team.play(user="U1", recall="release status", limit=10)).hits
    assert len(hits) == 10 and "release status is green" in hits[0]["text"]
    # Graphiti's own keyword query matches every hit against every edge.
    assert 0 < len(queries) < 10 and not any("fulltext.queryRelationships" in query for query in queries)


async def test_bold_that_ends_in_a_bracket_works_beside_korean_in_an_edited_draft(team):
    await team.mention("U1", "I'll fix the cache by Thursday")
    await team.say("U1", "/worklog")
    await team.click("U1", "destination", form={"channel": "C1"})
    await team.click("U1", "edit_report", form={"text": "점검은 **3월 5일(목)**까지입니다"})
    assert "{'type': 'text', 'text': '3월 5일(목)', 'style': {'bold': True}}" in str(team.slack.calls[-3:])
