"""The rules read formats, and keep less when they are unsure. The people are fictional."""

import pytest

from tests.memory.learn.test_rules import MOVE, PROMISE, REPORT, read, readings
from tests.support.team import start

GLAZE, KILN = (REPORT, "glaze order", "02-27"), (PROMISE, "book the kiln", "03-02")
GLAZE_KO, KILN_KO = (REPORT, "유약 주문", "02-27"), (PROMISE, "가마 예약", "03-02")


@pytest.mark.parametrize(
    "text",
    [
        "Yesterday (Fri, Feb 27):\n• glaze order\nToday's plan:\n• book the kiln",
        ":rewind: Yesterday\n- glaze order\n:fire: Today 3/2\n- book the kiln",
        "Yesterday:\n\n• glaze order\n\nToday:\n\n• book the kiln\n\nHave a good one, all",
        "Morning! Yesterday: glaze order. Today: book the kiln. Blockers: none. Thanks!",
        "Yesterday: glaze order Today: book the kiln Blockers: none",
        "yesterday: glaze order | today: book the kiln",
        "Yesterday - glaze order; Today - book the kiln",
        "Sam's standup:\n1. Yesterday: glaze order\n2. Today: book the kiln",
    ],
)
def test_a_stand_up_is_read_in_any_layout(text):
    assert read(text) == [GLAZE, KILN]


@pytest.mark.parametrize(
    "text",
    [
        "어제: 유약 주문 오늘: 가마 예약",
        "[어제] 유약 주문 [오늘] 가마 예약",
        "■ 전일\n- 유약 주문\n■ 금일(월)\n- 가마 예약",
    ],
)
def test_a_korean_stand_up_is_read_in_any_layout(text):
    assert read(text) == [GLAZE_KO, KILN_KO]


def test_a_bullet_after_a_blank_line_stays_in_its_section():
    assert read("Today:\n• wedge the clay\n\n• book the kiln") == [(PROMISE, "wedge the clay", "03-02"), KILN]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yesterday:\n• glaze order\nOn deck\n• book the kiln", [GLAZE]),
        ("Yesterday:\n• glaze order\n• Later:\n• book the kiln", [GLAZE]),
        ("Yesterday:\n• glaze order\n• Later: book the kiln", [GLAZE]),
        ("• Yesterday\n  ◦ glaze order\n• On deck\n  ◦ book the kiln", [GLAZE]),
        ("Yesterday:\n• glaze order\n:dart:\n• book the kiln", [GLAZE]),
        ("Yesterday\nglaze order\nOn deck\nbook the kiln", [GLAZE]),
        ("Yesterday: glaze order. On deck: book the kiln", [GLAZE]),
        ("Yesterday: glaze order, on deck - book the kiln", [GLAZE]),
        ("어제\n- 유약 주문\n남은 일\n- 가마 예약 완료", [GLAZE_KO]),
        ("어제: 유약 주문, 오늘은 가마 예약, 초벌", [GLAZE_KO]),
        ("오늘 할 일:\n• 가마 예약 완료", []),
        ("이달의 목표\n• 가마 예약 완료", []),
        ("Aims:\n• kiln booking done", []),
        ("오늘 한 일: 유약 주문", [(REPORT, "유약 주문", "03-02")]),
    ],
)
def test_a_plan_is_never_called_done(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "form",
    [
        *("Imani wrote:\n{}", "Imani wrote: Hello. {}", "Imani said\n{}", "Imani:\n{}", "Imani: Hello. {}"),
        *("From the supplier\n{}", "Supplier email:\nHello\n\n{}", "--- Forwarded message ---\n{}"),
        *("Imani Okafor  9:14 AM\n{}", ">>> Hello\n{}", "> Hello. {}", '"Hello.\n{}\nBye"', "‘Hello.\n{}\nBye’"),
        *("하윤 님 메시지:\n{}", "[하윤]\n{}", "하윤님이 이렇게 말했어요.\n{}", "거래처 메일 전달드립니다\n{}"),
    ],
)
@pytest.mark.parametrize(
    "words", ["I'll book the kiln by Friday", "금요일까지 가마를 예약하겠습니다", "Today: book it"]
)
def test_relayed_words_are_not_the_senders(form, words):
    assert read(words) and read(form.format(words)) == []


@pytest.mark.parametrize(
    "text",
    [
        "I'll book the kiln by Friday\n— Imani",
        "I'll book the kiln by Friday. That is what Imani said.",
        "Imani wrote, I ordered the glaze and I'll book the kiln",
        "금요일까지 가마를 예약하겠습니다\n라고 하셨어요",
        "하윤: 금요일까지 가마를 예약하겠습니다",
        "Posting for Imani\nYesterday: glaze order",
    ],
)
def test_words_that_name_another_speaker_give_no_fact(text):
    assert read(text) == []


@pytest.mark.parametrize(
    "before",
    [
        "Quick update:",
        "My plan for this week:",
        "Imani wrote:\n> who books it?",
        'Imani said: "any news?"',
        "Thanks Imani",
    ],
)
def test_the_senders_own_words_beside_a_title_or_a_quotation_are_read(before):
    assert read(f"{before}\nI'll book the kiln by Friday") == [(PROMISE, "book the kiln", "03-06")]


async def test_relayed_words_stay_searchable(offline):
    await offline.say("U1", "Imani wrote:\nI'll book the kiln by Friday", "C2", id="relay")
    assert await offline.facts("U1") == [] and await offline.hits("U3", "kiln") == ["relay"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'll file last week's receipts", (PROMISE, "file last week's receipts", None)),
        ("I'll file Friday's receipts tomorrow", (PROMISE, "file Friday's receipts", "03-03")),
        ("I'll rename the Tomorrow column", (PROMISE, "rename the Tomorrow column", None)),
        ("I'll file the receipts from Thursday", (PROMISE, "file the receipts from Thursday", None)),
        ("I'll write up the leak on February 26", (PROMISE, "write up the leak on February 26", None)),
        ("I'll mend the pot that cracked on Thursday", (PROMISE, "mend the pot that cracked on Thursday", None)),
        ("I'll glaze the pots before Friday's fair", (PROMISE, "glaze the pots before Friday's fair", "03-06")),
        ("I finished tomorrow's labels", (REPORT, "tomorrow's labels", None)),
        ("I'm postponing Friday's fair", (MOVE, "Friday's fair", None)),
        ("Today: file yesterday's receipts", (PROMISE, "file yesterday's receipts", "03-02")),
        ("어제 영수증 정리하겠습니다", (PROMISE, "어제 영수증 정리", None)),
        ("어제 영수증 내일 정리하겠습니다", (PROMISE, "어제 영수증 정리", "03-03")),
        ("3월 판매 보고서 작성하겠습니다", (PROMISE, "3월 판매 보고서 작성", None)),
        ("목요일에 전시할 그릇을 포장하겠습니다", (PROMISE, "목요일에 전시할 그릇 포장", None)),
    ],
)
def test_a_date_in_a_tasks_name_is_no_deadline(text, expected):
    assert read(text) == [expected]


@pytest.mark.parametrize(
    ("words", "day", "hour"),
    [
        *(
            (f"4pm {zone} Thursday", "03-05", None)
            for zone in ("NZDT on", "(IST)", "Lisbon time", "Africa/Lagos", "AoE")
        ),
        ("Thursday 4pm HKT", "03-05", None),
        ("4pm local time on Thursday", "03-05", "16:00"),
        ("4pm UTC+5:30 on Thursday", "03-05", "19:30"),
    ],
)
def test_an_unknown_zone_costs_only_the_hour(words, day, hour):
    (reading,) = readings(f"I'll book the kiln by {words}")
    assert (f"{reading.when.day:%m-%d}", reading.when.at and f"{reading.when.at:%H:%M}") == (day, hour)


@pytest.mark.parametrize(
    "words", ["베트남 시간으로 목요일 오후 4시", "목요일 오후 4시(베트남 시간)", "목요일 현지 시간 4시"]
)
def test_an_unknown_zone_in_korean_costs_only_the_hour(words):
    (reading,) = readings(f"{words}까지 가마를 예약하겠습니다")
    assert (reading.text, f"{reading.when.day:%m-%d}", reading.when.at) == ("가마 예약", "03-05", None)


@pytest.mark.parametrize(
    ("text", "year"),
    [
        *((f"I'll renew the lease by {words}", 2027) for words in ("2027 April 9", "2027, 9 April", "2027-Apr-09")),
        *((f"I'll renew the lease by {words}", 2027) for words in ("next year, April 9", "April 9 next year")),
        *((f"{words}까지 계약을 갱신하겠습니다", 2027) for words in ("27년 4월 9일", "2027년 4/9", "내년 4/9")),
        ("I'll pay invoice 2031 by April 9", 2026),
        ("I'll draft the budget for next year by April 9", 2026),
    ],
)
def test_a_year_counts_on_either_side_of_its_day(text, year):
    assert [str(reading.when.day) for reading in readings(text)] == [f"{year}-04-09"]


async def test_working_days_skip_the_speakers_public_holidays(offline):
    await offline.play(users=[{"id": "U1", "country": "KR"}], at="10-08 10:00")  # Friday the 9th is Hangul Day
    await offline.say("U1", "I'll book the kiln in 2 business days")
    assert (await offline.promise())["target_date"] == "2026-10-13"
    await offline.say("U1", "/today")
    await offline.click("U1", "move", form={"date": "3영업일 후", "reason": ""})
    assert (await offline.promise())["target_date"] == "2026-10-14"
    await offline.say("U1", "I'll order the glaze this week")
    assert [f["target_date"] for f in await offline.facts() if "glaze" in f["text"]] == ["2026-10-08"]
    await offline.say("U1", "Yesterday: swept the studio", at="10-12 10:00")
    assert [f["valid_from"][:10] for f in await offline.facts(kind="event")] == ["2026-10-08"]


async def test_every_promise_of_a_long_message_is_kept(offline):
    promises = [f"I'll glaze batch{n} by Friday." for n in range(70)]
    await offline.say("U1", " ".join([*["The kiln is warm."] * 120, *promises]), "C2")
    assert len(await offline.facts(kind="commitment")) == 70


async def test_a_sentence_too_long_to_read_is_owned_up_to(offline):
    shelves = " and ".join(f"shelf {n}" for n in range(50))
    assert "too long to read" in await offline.say("U1", f"I'll clean {shelves} by Friday. I'll book the kiln.")
    assert (await offline.promise())["text"] == "book the kiln"
    counts = await offline.services.memory.unread.refusal_counts(start())
    assert counts["claims"] == {"too_long": 1}


@pytest.mark.parametrize(
    ("words", "status"),
    [
        *(
            (f"I'll {work}", "planned")
            for work in ("deploy #4", "roll out #4", "merge #4 and release it", "fix #4 in prod")
        ),
        *((f"#4 {work}겠습니다", "planned") for work in ("배포하", "머지하고 반영하")),
        *((words, "confirmed") for words in ("I'll merge #4", "I'll finish #4", "#4 머지하겠습니다")),
    ],
)
async def test_a_merge_confirms_only_what_it_surely_finishes(offline, words, status):
    await offline.github(4, title="Kiln timer", author="sam")
    await offline.mention("U1", words)
    await offline.github(4, state="merged", at="03-02 12:00")
    assert (await offline.promise())["status"] == status
