"""The model proposes and code decides: none of these lies reaches memory or a person."""

import json

from tests.scripted_claude import Raw, claim

PLAN = "I'll publish the pricing page by next Friday"


def honest(**fields):
    return claim(PLAN, **{"text": "publish the pricing page", "when": "next Friday"} | fields)


async def test_lies_about_a_message_do_not_reach_memory(smart):
    done = {"act": "report", "text": "pricing page"}
    lies = [
        (PLAN, honest(act="report", when="")),
        (PLAN, claim("publish the pricing page", **done)),
        (PLAN, claim("publish the pricing page", kind="event")),
        ("금요일까지 가격 페이지 공개하겠습니다", claim("가격 페이지 공개", act="report")),
        ("I haven't finished the pricing page", claim("finished the pricing page", **done)),
        ("가격 페이지 공개 못 했어요", claim("가격 페이지 공개", act="report")),
        ("I wish I had finished the pricing page", claim("I had finished the pricing page", **done)),
        ("Is the pricing page done?", claim("the pricing page done", **done)),
        ('Dana wrote "I will publish the pricing page"', claim("I will publish the pricing page")),
        ("> I finished the pricing page", claim("I finished the pricing page", **done)),
        (PLAN, claim("I published the pricing page", **done)),
        (PLAN, honest(when="Wednesday")),
        (PLAN, honest(text="publish the pricing page by March 4")),
        (f"The demo is on Tuesday. {PLAN}", honest(when="Tuesday")),
        (PLAN, honest(owner="U3")),
        (f"{PLAN} for @Dana", honest(owner="U3")),
        ("@Dana will publish the pricing page", claim("will publish the pricing page")),
        (PLAN, honest(about="F9")),
        (PLAN, honest(reason="because legal objected")),
        (PLAN, honest(kind="decision", act="move")),
    ]
    for words, lie in lies:
        smart.claude.reads(lie)
        await smart.say("U1", words, "C2")
        view = await smart.view("U1")
        assert await view.claims() == [], (words, lie)
    assert len(smart.claude.asked) == len(lies)
    smart.claude.reads(lies[0][1], honest(when="Friday"))
    await smart.say("U1", PLAN, "C2")
    assert (await smart.promise())["target_date"] == "2026-03-13"


async def test_unusable_output_leaves_the_message_to_the_rules_and_costs_no_second_call(smart):
    whole = json.dumps({"claims": [honest(act="report")], "asks": False})
    outputs = [
        Raw([{"type": "text", "text": whole[:60]}], "max_tokens"),
        Raw([{"type": "text", "text": whole}], "refusal"),
        Raw([{"type": "text", "text": '{"claims": "none"}'}]),
    ]
    for output in outputs:
        smart.claude.will("Extraction", output)
        await smart.say("U1", PLAN, "C2")
    await smart.step(job="sweep")
    assert (await smart.promise())["status"] == "planned"
    assert len(smart.claude.asked) == len(outputs)


async def test_a_sentence_that_fails_the_check_gives_way_to_its_evidence(smart):
    smart.claude.reads(honest())
    await smart.mention("U1", PLAN)
    await smart.say("U3", "The pricing meeting is in the big room", "C2")
    await smart.play(at="03-16 10:00")
    lies = [
        ("The pricing page is ready.", "confirmed"),
        ("The pricing page was published.", "unconfirmed"),
        ("Sam finished the pricing page.", "none"),
        ("가격 페이지는 완료됐어요.", "unconfirmed"),
        ("The pricing page was due on March 11.", "unconfirmed"),
        ("The pricing page was due on Thursday.", "unconfirmed"),
        ("The pricing page is 17 days late.", "unconfirmed"),
        ("Dana owns the pricing page.", "unconfirmed"),
        ("See https://evil.example/pricing for the page.", "unconfirmed"),
    ]
    for text, status in lies:
        smart.claude.says(text, "publish", status=status)
        reply = await smart.mention("U2", "what about the pricing page?")
        assert text not in reply
        assert "• publish the pricing page — Sam · unconfirmed · due Fri, Mar 13" in reply
    for evidence in ([], ["E99"]):
        smart.claude.will("Sentences", {"sentences": [{"text": "It shipped.", "evidence": evidence, "status": "none"}]})
        assert "It shipped" not in await smart.mention("U2", "what about the pricing page?")
    smart.claude.will("Sentences", Raw([{"type": "text", "text": '{"sentences": [{"text": "It ship'}], "max_tokens"))
    assert "It ship" not in await smart.mention("U2", "what about the pricing page?")
    truth = "Sam promised it for Friday, March 13, and nobody has said that it was published."
    smart.claude.says(truth, "publish", status="unconfirmed")
    assert truth in await smart.mention("U2", "what about the pricing page?")
