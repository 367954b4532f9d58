"""One call per message, and the rules while the model is away."""

from tests.scripted_claude import claim


async def test_a_message_costs_one_call_and_small_talk_none(smart):
    for words in ("ok", "👍", ":thumbsup:", "넵!"):
        await smart.say("U1", words, "C2")
    assert smart.claude.asked == []
    await smart.mention("U1", "We use Valkey", twice=True)
    await smart.step(job="sweep")
    (asked,) = smart.claude.asked
    assert asked.body["model"] == "claude-haiku-5-5"


async def test_extraction_in_a_channel_is_shown_no_private_fact(smart):
    smart.claude.reads(claim("I'll book the Otter interview"))
    await smart.say("U1", "I'll book the Otter interview")
    await smart.say("U1", "I booked the interview", "C2")
    assert "Otter" not in smart.claude.asked[-1].text
    await smart.say("U1", "I booked the interview")
    assert "Otter" in smart.claude.asked[-1].text


async def test_the_returning_model_replaces_the_rules_claims_except_those_acted_on(smart):
    smart.claude.down = True
    assert "simple rules" in await smart.say("U1", "I'll ship the export by Friday")
    await smart.say("U1", "I'll renew the domain by Friday")
    await smart.click("U1", "undo")
    await smart.step(job="sweep")
    assert (await smart.promise())["text"] == "ship the export"
    smart.claude.down = False
    smart.claude.reads(claim("I'll ship the export", text="export shipping", when="Friday"))
    smart.claude.reads(claim("I'll renew the domain", when="Friday"))
    assert len(await smart.step(job="sweep", at="03-02 12:00")) == 0
    assert (await smart.promise())["text"] == "export shipping"
    assert (await smart.promise(known_at="03-02 11:00"))["text"] == "ship the export"


async def test_a_claim_about_someone_else_waits_until_they_accept_it(smart):
    smart.claude.reads(claim("@Dana will order the chairs", "U3", text="order the chairs"))
    assert "Waiting for review" in await smart.mention("U1", "@Dana will order the chairs", id="said")
    assert await smart.facts() == [] and await smart.hits("U1", "chairs") == []
    assert "not yours" in await smart.click("U1", "accept")
    await smart.click("U3", "edit", form={"text": "order six chairs", "date": "Friday"})
    fact = await smart.promise()
    assert (fact["owner"], fact["text"], fact["target_date"]) == ("U3", "order six chairs", "2026-03-06")
