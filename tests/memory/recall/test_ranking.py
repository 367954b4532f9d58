"""The order of hits, and whether any of them bears on the question."""

from datetime import UTC, datetime, timedelta

import pytest

from integrations.embedders.local import MODEL
from memory.recall import search
from memory.recall.ranking import rank
from memory.recall.recipes import ANSWER, Query
from memory.recall.relevance import bears_on

ENGLISH = [
    "The nightly backup is copied to a second region at three",
    "Visitors can park for free if the front desk stamps their ticket",
    "We decided to keep invoices in Postgres",
    "I'll ship the order export by Friday",
]
KOREAN = [
    "결제 모듈을 오늘 오후에 배포했습니다",
    "통근 버스는 역 북쪽 출구에서 여덟 시에 출발합니다",
    "점심은 국수집에서 먹어요",
    "금요일까지 정산 보고서를 작성하겠습니다",
]
CHATTER = [
    f"the {thing} in the {place} is noisy"
    for thing in ("printer", "heater", "clock", "lamp", "fridge")
    for place in ("lobby", "garage", "kitchen", "annex", "library", "studio", "garden")
]


async def say_apart(team, texts, start=datetime(2026, 3, 3, tzinfo=UTC)):
    """An hour apart, so that none is another's context."""
    for hours, text in enumerate(texts):
        await team.say("U1", text, "C2", id=text, at=f"{start + timedelta(hours=hours):%m-%d %H:%M}")


async def judge(team, question, embedder=MODEL):
    """The verdict on a real recall, and how many hits that has."""
    recall = await (await team.view("U3")).recall(ANSWER, Query(text=question))
    edges = await team.daybook.graph.run("MATCH ()-[e:RELATES_TO]->() RETURN e.uuid AS id")
    return bears_on(question, recall.evidence, recall.similarity, len(edges), embedder), len(recall.evidence)


async def test_graphitis_order_settles_a_close_call(offline, monkeypatch):
    filler = "clay glaze " * 200  # so long that one word more hardly changes the score
    await say_apart(offline, [f"kiln {filler}one", f"kiln {filler}one extra"])
    closer, further = await offline.hits("U3", "kiln")
    assert further.endswith("extra")

    def reordered(found, *rest):
        found.rows.reverse()
        return rank(found, *rest)

    monkeypatch.setattr(search, "rank", reordered)
    assert await offline.hits("U3", "kiln") == [further, closer]


async def test_the_stretch_that_discusses_a_subject_ranks_above_passing_mentions(offline):
    await say_apart(offline, ["Casing samples arrived", "Casing invoice paid", "Battery drawer tidied"])
    discussion = ["Next is the battery", "A thin casing leaves little room inside", "Coin battery cells would fit"]
    for text in discussion:
        for line in (text, *CHATTER[:3]):
            await offline.say("U1", line, "C2", id=line if line == text else None, at="03-05 10:00")
    assert set((await offline.hits("U1", "battery casing"))[:3]) == set(discussion)


async def test_what_opens_a_conversation_ranks_above_the_same_words_in_passing(offline):
    opening, passing = "The kiln cracked overnight", "The kiln cracked apparently"
    for day, lines in (("03-03", [opening, *CHATTER[:4]]), ("03-04", [CHATTER[4], passing, *CHATTER[5:8]])):
        for minute, line in enumerate(lines):
            await offline.say("U1", line, "C2", id=line, at=f"{day} 10:0{minute}")
    await offline.say("U1", "Kiln cracked", "C2", at="03-05 10:00")  # the best match alone ties with any stretch
    hits = await offline.hits("U3", "kiln cracked")
    assert hits.index(opening) < hits.index(passing)


async def test_much_talk_does_not_bury_a_lone_better_match(offline):
    await offline.say("U1", "The kiln permit is renewed", "C2", id="permit")
    for number in range(20):
        await offline.say("U3", f"kiln firing {number} needs a permit check at some point", "C2", at="03-03 10:00")
    assert "permit" in (await offline.hits("U2", "kiln permit"))[:2]


@pytest.mark.parametrize(
    "texts", [ENGLISH, KOREAN, ENGLISH + KOREAN + CHATTER], ids=["english", "korean", "mixed and larger"]
)
async def test_nothing_bears_on_a_subject_that_memory_never_heard_of(open_team, texts):
    team = await open_team(model=False, daybook_embedder="local")
    await say_apart(team, texts)
    for question in ("kubernetes", "쿠버네티스", "photosynthesis", "how do volcanoes form?"):
        verdict, hits = await judge(team, question)
        assert hits and not verdict, question
    assert (await judge(team, "kubernetes", embedder="one with another scale"))[0]


async def test_a_paraphrase_a_long_question_and_the_other_language_keep_their_hits(open_team):
    team = await open_team(model=False, daybook_embedder="local")
    await say_apart(team, ENGLISH + KOREAN + CHATTER)
    for question in (
        "where do guests leave their cars?",
        "A customer's questionnaire asks about redundancy and how often we take a backup, so what should I answer?",
        "when does the shuttle leave?",
        "where do we eat lunch?",
        "야간 백업은 언제 돌아가나요?",
        "출근할 때 회사 버스는 어디서 타요?",
        "Postgres",
    ):
        assert (await judge(team, question))[0], question


async def test_with_no_embedder_a_shared_word_is_enough_and_a_shared_syllable_is_not(offline):
    await say_apart(offline, [*ENGLISH, *KOREAN, "스타벅스 티스푼 세트가 왔어요"])
    assert await judge(offline, "kubernetes") == (False, 0)
    assert await judge(offline, "쿠버네티스") == (False, 1)
    for question in ("재배포를", "Before the audit starts next quarter, could someone remind me about our backups?"):
        assert (await judge(offline, question))[0], question
