"""Boxes, notes, tags and leads, and dates that only say which things are meant. The people are fictional."""

import pytest

from memory.domain.episodes import Person
from tests.memory.learn.test_rules import PROMISE, REPORT, read
from tests.memory.learn.test_rules_abstain import GLAZE, GLAZE_KO, KILN


@pytest.mark.parametrize(
    "item",
    [
        *("[ ] fire the pots", "[ ] fired the pots", "☐ fire the pots", ":x: fire the pots", "fire the pots ❌"),
        *("fire the pots (no gas, sadly)", "fired the pots (undone)", "fire the pots :hourglass:", "초벌 (미완료)"),
        *("초벌 [드랍]", "[보류] 초벌했습니다", "[패스] 초벌", ":construction: fire the pots"),
    ],
)
def test_an_item_with_an_open_box_or_an_unread_mark_is_not_done(item):
    assert read(f"Yesterday:\n- {item}\n- [x] glaze order\nToday:\n- [ ] book the kiln") == [GLAZE, KILN]


@pytest.mark.parametrize("item", ["[x] 유약 주문", "✅ 유약 주문", "유약 주문 :white_check_mark:", "유약 주문 (완료)"])
def test_a_tick_is_read(item):
    assert read(f"어제:\n- {item}") == [GLAZE_KO]


@pytest.mark.parametrize("title", ["[Later]", "【나중】"])
def test_brackets_alone_on_a_line_are_another_heading(title):
    assert read(f"Yesterday:\n- glaze order\n- {title}\n- book the kiln") == [GLAZE]


def test_marks_among_todays_plans():
    text = "Today:\n- [x] glaze order\n- fire the pots (cancelled)\n- sweep :x:\n- [studio] book the kiln"
    assert read(text) == [(REPORT, "glaze order", "03-02"), (PROMISE, "[studio] book the kiln", "03-02")]


@pytest.mark.parametrize("text", ["- [ ] kiln booking done", "가마 예약 완료 :x:", "[목표] 가마 예약 완료"])
def test_a_mark_keeps_a_sentence_from_being_a_report(text):
    assert read(text) == []


@pytest.mark.parametrize(
    "text",
    [
        *("I'll shred receipts printed before Feb 20", "I'll shred receipts printed before March 20"),
        *("I'll pack orders paid by Thursday", "I'll total the sales until yesterday"),
        *("2월 20일까지의 영수증 정리하겠습니다", "목요일까지의 영수증 정리하겠습니다"),
        *("어제까지 받은 주문 정리하겠습니다", "오늘까지 입고된 점토 정리하겠습니다"),
    ],
)
def test_a_date_that_limits_a_thing_stays_in_its_name(text):
    assert read(text) == [(PROMISE, text.removeprefix("I'll ").removesuffix("하겠습니다"), None)]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        *((f"I'll {work} by Thursday", "03-05") for work in ("get the pots glazed", "send the mugs you ordered")),
        ("I'll mend the jug Imani dropped by Thursday", "03-05"),
        ("I'll renew the lease by December 20", "12-20"),
        ("목요일까지 간단한 도안 보내겠습니다", "03-05"),
        ("수요일까지 모인 주문은 목요일에 포장하겠습니다", "03-05"),
    ],
)
def test_a_deadline_beside_a_description_holds(text, day):
    assert [due for *_, due in read(text)] == [day]


@pytest.mark.parametrize("words", ["the end of this week", "EOW", "end of week", "late this week"])
async def test_a_week_ends_on_its_last_working_day(offline, words):
    await offline.play(users=[{"id": "U1", "country": "KR"}], at="10-06 10:00")  # Friday the 9th is Hangul Day
    await offline.say("U1", f"I'll book the kiln by {words}")
    assert (await offline.promise())["target_date"] == "2026-10-08"


@pytest.mark.parametrize(
    "lead",
    [
        *("@Imani ", "@Imani Okafor ok, ", "@Imani @Tomas ", "Thanks Imani, ", "Hello all, ", ":wave: ", "👌 "),
        *("As I promised, ", "Update on the fair: ", "가을 전시 건: "),
    ],
)
@pytest.mark.parametrize("words", ["I'll book the kiln by Friday", "금요일까지 가마를 예약하겠습니다"])
def test_a_lead_changes_nothing(lead, words):
    assert read(lead + words, mentions=(Person("U7", "Imani Okafor", "UTC"),)) == read(words) != []


@pytest.mark.parametrize(
    ("text", "work"),
    [
        ("POT-7: I'll book the kiln by Friday", "POT-7 book the kiln"),
        ("POT-7: I'll fix it by Friday", "POT-7 fix it"),
        ("[공방] 금요일까지 가마를 예약하겠습니다", "[공방] 가마 예약"),
        ("The wheel is wobbling. I'll fix it by Friday", "fix it (The wheel is wobbling)"),
        ("물레가 흔들린다고 하네요. 금요일까지 제가 수리하겠습니다", "수리 (물레가 흔들린다고 하네요)"),
    ],
)
def test_a_tag_or_the_sentence_before_names_the_work(text, work):
    assert read(text) == [(PROMISE, work, "03-06")]


@pytest.mark.parametrize(
    "lead",
    [
        *("Received this from the supplier\n", "@Imani: ", "@Imani says ", "Hi Sam, ", "Xiaoming: ", "[하윤 님] "),
        *("[Imani] ", "[정하윤] ", "Quoting: "),
        *("[Imani] [9:14 AM] ", "[studio] Imani: ", "A text that the clay man left at noon: ", "Imani on the phone: "),
    ],
)
def test_a_lead_that_may_name_the_speaker_gives_no_fact(lead):
    assert read(f"{lead}I'll book the kiln by Friday") == []


def test_what_a_mentioned_colleague_did_is_not_the_senders():
    assert read("@Imani finished the jug I wanted") == []


@pytest.mark.parametrize("lead", ["POT-7: ", "[studio] "])
async def test_a_label_edited_in_keeps_the_promise_and_its_move(offline, lead):
    await offline.say("U1", "I'll book the kiln by Friday", id="kiln")
    await offline.say("U1", "I'm moving the kiln to next Tuesday")
    await offline.play(edit="kiln", say=f"{lead}I'll book the kiln by Friday")
    assert (await offline.promise())["target_date"] == "2026-03-10"
