"""Wishes not to be recorded, and secrets, that only the reader can recognise."""

import pytest

from bot.skills.home.status import read_status
from tests.support.scripted_reader import claim


def also(team, **found):
    """The next reading also returns these, each a function of the prompt."""
    team.claude.will("Reading", lambda asked: team.claude.reading(asked) | {k: v(asked) for k, v in found.items()})


def wish(words, *erase):
    return lambda asked: [
        {"message": asked.message_id(words), "excerpt": words, "erase": list(map(asked.message_id, erase))}
    ]


async def test_a_wish_erases_only_the_speakers_own_messages_and_only_they_are_told(team):
    team.claude.reads(claim("I'll see the narwhal doctor"), claim("I'll cover", text="cover the narwhal visit"))
    lines = [("U2", "I'll see the narwhal doctor"), ("U3", "I'll cover"), ("U2", "아까 그 얘긴 안 남았으면 해요")]
    for user, words in lines:
        await team.say(user, words, "C2")
    also(team, off_record=wish("안 남았으면", "narwhal", "I'll cover", "안 남았으면"))
    told, receipt = (await team.step(job="sweep")).all
    assert (receipt.to, receipt.user, receipt.buttons) == ("dm", "U2", ("receipt",))
    assert (told.to, told.user) == ("ephemeral", "U2") and "2건" in told.text
    assert team.holds("narwhal") == team.holds("남았으면") == []
    assert [fact["text"] for fact in await team.facts()] == ["I'll cover"]
    assert (await read_status(team.services)).refusals["fields"] == {"not_theirs": 1}


async def test_a_wish_that_is_put_to_daybook_reaches_the_message_before_and_gets_no_public_reply(team):
    await team.mention("U1", "I'll interview at Otter")
    also(team, off_record=wish("rather that stayed between us", "Otter", "between us"))
    replies = await team.mention("U1", "I'd rather that stayed between us")
    assert [reply.to for reply in replies.all] == ["ephemeral", "dm"] and team.holds("Otter") == []


async def test_a_wish_that_nobody_uttered_erases_nothing(team):
    await team.say("U1", "the kiln is booked", "C2", id="said")
    also(
        team,
        off_record=lambda _: [{"message": "m1", "excerpt": "forget it", "erase": ["m1"]}],
        secrets=lambda _: ["oven", "is"],
    )
    assert await team.hits("U1", "kiln booked") == ["said"] and team.holds("the kiln is booked")


async def test_a_secret_that_the_mask_missed_is_masked_in_its_message_and_its_copies(team):
    team.claude.reads(claim("the door takes 모과나무열매", kind="concept"))
    await team.mention("U1", "the door takes 모과나무열매", "C2", id="said")
    assert "모과나무열매" in await team.mention("U3", "what does the door take?")
    await team.say("U3", "don't paste that here", "C2")
    also(team, secrets=lambda _: ["모과나무열매"])
    (told,) = (await team.step(job="sweep")).all
    assert (told.to, told.user) == ("ephemeral", "U1") and "가렸어요" in told.text
    assert team.holds("모과") == [] and [fact["text"] for fact in await team.facts()] == ["the door takes [masked]"]


async def test_a_receipt_never_repeats_the_secret(team):
    team.claude.reads(claim("I'll change plumtree", text="change plumtree"))
    also(team, secrets=lambda _: ["plumtree"])
    (receipt,) = (await team.say("U1", "I'll change plumtree, it opens the vault")).all
    assert "change [masked]" in receipt.text and "looks like a secret" in receipt.text and team.holds("plumtree") == []


@pytest.mark.parametrize("words", ["oops, please don't keep that", "please don't keep this", "이건 기록하지 마"])
@pytest.mark.parametrize("mention", ["", "@daybook "])
async def test_a_wish_in_the_usual_words_also_reaches_the_message_before(team, words, mention):
    await team.say("U1", "I'll interview at Otter", "C2")
    also(team, off_record=wish(words[-6:], "Otter"))
    replies = await team.say("U1", mention + words, "C2")
    assert await team.facts() == [] and team.holds("Otter") == team.holds(words[-12:]) == []
    assert not [reply for reply in replies.all if reply.to != "ephemeral" and "Otter" in reply.text]


async def test_the_reader_gets_a_wish_without_the_words_that_it_guards(team):
    await team.say("U1", "I am leaving for Otter, please don't keep this", "C2")
    assert team.holds("Otter") == [] and await team.facts() == []
    assert team.claude.asked[-1].new == ["[5 words] please don't keep this"] and team.holds("keep this") == []


async def test_a_secret_is_masked_in_any_letter_case_and_stays_masked_through_an_edit(team):
    said = "the vault opens with PlumTree"
    await team.talk(("U1", said, claim(said, kind="concept", text="The vault's word is plumtree")))
    also(team, secrets=lambda _: ["PlumTree"])
    await team.facts()
    await team.step(edit=said, say="the staging vault opens with PlumTree")
    assert team.holds("PlumTree") == team.holds("plumtree") == [] and team.holds("staging vault")
    await team.step(edit=said, say="PlumTree is what opens it")
    assert team.holds("PlumTree") == [] and team.holds("[masked] is what opens it")
    await team.step(edit=said, say="Ask Sam what opens it")
    assert team.holds("Ask Sam what opens it")


async def test_a_secret_in_a_question_is_not_sent_on_for_the_answer(team):
    await team.say("U1", "the vault is in room four")
    also(team, secrets=lambda _: ["plumtree"])
    await team.say("U1", "why won't plumtree open the vault?")
    assert team.claude.asked[-1].schema != "Reading" and "plumtree" not in team.claude.asked[-1].text


async def test_words_that_a_claim_translated_go_with_their_message(team):
    asked, taken = "수달전자 실사는 누가 맡나요", "me, then"
    await team.talk(("U2", asked), ("U3", taken, claim(taken, text="audit Otter Electronics")))
    assert (await team.promise())["text"] == "audit Otter Electronics"
    await team.step(delete=asked)
    assert (await team.promise())["text"] == taken and team.holds("Otter") == []
