"""Dates are read from Korean and English text, or not at all."""

import unicodedata
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.domain.dates import Lean, When, find_dates, read_range, vague_words

SEOUL = ZoneInfo("Asia/Seoul")
WEDNESDAY = datetime(2026, 3, 4, 10, tzinfo=SEOUL)


def day(text: str) -> date:
    return date.fromisoformat(text if len(text) > 5 else f"2026-{text}")


def only(text: str, now: datetime = WEDNESDAY, lean: Lean = "future") -> When:
    (when,) = find_dates(text, now, lean)
    assert text[when.start : when.end] == when.words
    return when


def rows(table: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


@pytest.mark.parametrize(
    ("text", "words", "due"),
    rows("""
        I'll send it by Friday. | Friday | 03-06
        done by Wednesday | Wednesday | 03-04
        on sat | sat | 03-07
        by next Tuesday | next Tuesday | 03-10
        it broke last Wednesday | last Wednesday | 02-25
        Thursday of next week | Thursday of next week | 03-12
        sometime next week | next week | 03-13
        early next week | early next week | 03-10
        by the end of next week | end of next week | 03-13
        by EOW | EOW | 03-06
        by the end of the month | end of the month | 03-31
        by end of April | end of April | 04-30
        by COB | COB | 03-04
        by EOD tomorrow | EOD tomorrow | 03-05
        tomorrow afternoon | tomorrow afternoon | 03-05
        Friday after lunch | Friday | 03-06
        over the weekend | weekend | 03-08
        ready in three weeks | in three weeks | 03-25
        within 5 days | within 5 days | 03-09
        in 3 business days | in 3 business days | 03-09
        4 days ago | 4 days ago | 02-28
        two days after March 10 | two days after March 10 | 03-12
        due 2026.3.20 | 2026.3.20 | 03-20
        ships 3/15 | 3/15 | 03-15
        by 4/5 | 4/5 | 04-05
        3/6 배포할게요 | 3/6 | 03-06
        this coming Wednesday | this coming Wednesday | 03-11
        on March 3rd | March 3rd | 2027-03-03
        on 3 March 2026 | 3 March 2026 | 03-03
        by Fri, Mar 6 | Fri, Mar 6 | 03-06
        by the 20th | 20th | 03-20
        수요일까지 할게요 | 수요일 | 03-04
        금욜까지요 | 금욜 | 03-06
        담주 월욜에 | 담주 월욜 | 03-09
        다음주금요일까지 | 다음주금요일 | 03-13
        지난 금요일에 | 지난 금요일 | 02-27
        차주 중으로 | 차주 | 03-13
        금주 내로 | 금주 | 03-06
        낼까지 | 낼 | 03-05
        오늘내로 | 오늘 | 03-04
        모레 드릴게요 | 모레 | 03-06
        이번 달 말까지 | 이번 달 말 | 03-31
        월말에 | 월말 | 03-31
        퇴근 전까지 | 퇴근 전 | 03-04
        금요일 EOD까지 | 금요일 EOD | 03-06
        Friday까지 할게요 | Friday | 03-06
        3일 안에 | 3일 안 | 03-07
        일주일 이내로 | 일주일 이내 | 03-11
        2주 후에 | 2주 후 | 03-18
        2주 뒤 금요일 | 2주 뒤 금요일 | 03-20
        3영업일 안에 | 3영업일 안 | 03-09
        27일까지 | 27일 | 03-27
        3월 15일 안에 | 3월 15일 | 03-15
        3/6(금)까지 | 3/6(금) | 03-06
        3/2(월)에 | 3/2(월) | 03-02
        금요일 전날까지 | 금요일 전날 | 03-05
    """),
)
def test_a_deadline_is_read_with_its_words(text: str, words: str, due: str) -> None:
    when = only(text)
    assert (when.words, when.due, when.at) == (words, day(due), None)


@pytest.mark.parametrize(
    ("text", "due", "at"),
    rows("""
        by 3pm | 03-04 | 15:00
        by 9am | 03-05 | 09:00
        by 15:00 Friday | 03-06 | 15:00
        tomorrow at 3 | 03-05 | 15:00
        tonight at 9 | 03-04 | 21:00
        by noon | 03-04 | 12:00
        by midnight Friday | 03-06 | 23:59
        by tomorrow morning | 03-05 | 12:00
        Friday 5pm PT | 03-07 | 10:00
        by 09:00 UTC | 03-04 | 18:00
        in 2 hours | 03-04 | 12:00
        2026-03-09T14:30 | 03-09 | 14:30
        오후 3시까지 | 03-04 | 15:00
        9시까지 | 03-04 | 21:00
        내일 오전까지 | 03-05 | 12:00
        수요일 오후 5시 반까지 | 03-04 | 17:30
        내일 자정까지 | 03-05 | 23:59
        내일 오전 9시 UTC | 03-05 | 18:00
        내일 3시부터 5시까지 | 03-05 | 17:00
        한 시간 안에 | 03-04 | 11:00
    """),
)
def test_an_hour_is_given_in_the_speakers_zone(text: str, due: str, at: str) -> None:
    when = only(text)
    assert (when.first, when.due, when.at) == (day(due), day(due), time.fromisoformat(at))


@pytest.mark.parametrize(
    ("text", "first", "last"),
    rows("""
        Wed-Fri next week | 03-11 | 03-13
        March 2 to March 6 | 03-02 | 03-06
        March 2-6 | 03-02 | 03-06
        9-13 March | 03-09 | 03-13
        Dec 28 to Jan 3 | 12-28 | 2027-01-03
        2026-03-02..2026-03-06 | 03-02 | 03-06
        last 7 days | 02-26 | 03-04
        다음 주 수~금 휴가 | 03-11 | 03-13
        3월 2일부터 6일까지 | 03-02 | 03-06
        5월 2~6일 | 05-02 | 05-06
        3/9(월)~3/11(수) | 03-09 | 03-11
        내일부터 3일간 | 03-05 | 03-07
        지난 3일간 | 03-02 | 03-04
    """),
)
def test_a_range_is_one_period(text: str, first: str, last: str) -> None:
    when = only(text)
    assert (when.first, when.last) == (day(first), day(last))


@pytest.mark.parametrize(
    ("text", "due"),
    rows("""
        moved from Friday to next Tuesday | 03-10
        moved from March 20 to March 12 | 03-12
        from Friday to tomorrow | 03-05
        금요일에서 다음 주 화요일로 | 03-10
        3월 20일에서 12일로 변경 | 03-12
    """),
)
def test_a_move_ends_on_the_new_date(text: str, due: str) -> None:
    assert find_dates(text, WEDNESDAY)[-1].due == day(due)


@pytest.mark.parametrize(
    "text",
    [
        *("I may fix it", "step 2 may fail", "we sat down", "sun icon", "v1.2", "acme/pay#31", "24/7"),
        *("1/2 done", "12/15 tests pass", "our 1:1", "localhost:8080", "on the 3rd floor", "good morning"),
        *("https://example.com/2026/03/02", "logs/2026-03-02.txt", "`sleep until tomorrow`"),
        *("release-2026-03-02", "February 30", "2026-13-01", "Thu, Mar 6", "Black Friday banner"),
        *("Monday.com", "two days after the launch", "3 weeks after Christmas", "Friday after next sprint"),
        *("within 3 days of the launch", "the first Monday of April", "last week of May", "every Friday"),
        *("step 3/8", "at 3/4 speed", "Sat down with Kim", "the second Monday of next month"),
        *("1.5배", "일정 정리", "월 정산", "다음 스프린트", "주간 보고", "오늘의집", "2월 30일", "3/6(목)"),
        *(
            "3월 6일 목요일",
            "3일 걸려요",
            "출시 이틀 후",
            "배포 후 3일 안에",
            "다음 스프린트 금요일",
            "지금 할게요",
        ),
    ],
)
def test_what_only_looks_like_a_date_gives_none(text: str) -> None:
    assert find_dates(text, WEDNESDAY) == []


@pytest.mark.parametrize(("text", "expected"), [("Friday", "02-27"), ("수요일", "03-04"), ("27일에", "02-27")])
def test_leaning_to_the_past_takes_the_latest_occurrence(text: str, expected: str) -> None:
    assert only(text, lean="past").last == day(expected)


@pytest.mark.parametrize("text", ["this week", "이번 주"])
def test_a_week_is_due_on_sunday_once_its_friday_is_past(text: str) -> None:
    assert only(text, WEDNESDAY.replace(day=7)).due == day("03-08")


@pytest.mark.parametrize("text", ["next business day", "1영업일 후"])
def test_business_days_skip_weekends_and_holidays(text: str) -> None:
    (when,) = find_dates(text, WEDNESDAY.replace(day=6), holidays={day("03-09")})
    assert when.due == day("03-10")


def test_a_clock_change_moves_hours_and_not_days() -> None:
    eve = datetime(2026, 3, 7, 23, 30, tzinfo=ZoneInfo("America/New_York"))
    assert only("tomorrow", eve).due == day("03-08")
    assert only("in 4 hours", eve).at == time(4, 30)


def test_a_listed_weekday_shares_the_week_before_it() -> None:
    found = find_dates("다음 주 목요일이나 금요일", WEDNESDAY)
    assert [when.due for when in found] == [day("03-12"), day("03-13")]


def test_dates_come_in_the_order_of_the_text() -> None:
    found = find_dates("초안은 내일, review on Friday, 배포는 3월 20일", WEDNESDAY)
    assert [when.words for when in found] == ["내일", "Friday", "3월 20일"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("다음 스프린트에 할게요", "다음 스프린트"),
        ("on it ASAP", "ASAP"),
        ("조만간요", "조만간"),
        ("by Friday", None),
    ],
)
def test_vague_words_are_kept_verbatim(text: str, words: str | None) -> None:
    assert vague_words(text) == words


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        *rows("""
            for  LAST   week! | 02-23 | 03-01
            friday | 02-27 | 02-27
            may | 2025-05-01 | 2025-05-31
            march | 03-01 | 03-31
            since Monday | 03-02 | 03-04
            2026-02-02 2026-02-06 | 02-02 | 02-06
            2/2 2/6 | 02-02 | 02-06
            Feb 2 Feb 6 | 02-02 | 02-06
            from March 2 to March 6 | 03-02 | 03-06
            저번주 | 02-23 | 03-01
            금주 | 03-02 | 03-08
            지난달의 | 02-01 | 02-28
            3월 | 03-01 | 03-31
            월요일부터 | 03-02 | 03-04
            2월 2일부터 6일까지 | 02-02 | 02-06
            2월 2일 2월 6일 | 02-02 | 02-06
        """),
        (unicodedata.normalize("NFD", "어제"), "03-03", "03-03"),
    ],
)
def test_a_worklog_argument_leans_to_the_past(text: str, first: str, last: str) -> None:
    when = read_range(text, WEDNESDAY)
    assert when is not None
    assert (when.first, when.last) == (day(first), day(last))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "today please fix",
        "3pm",
        "01/02/2026",
        "2026-03-06..2026-03-02",
        "Feb 6 to Feb 2",
        "2월 6일부터 2일까지",
    ],
)
def test_a_worklog_argument_must_be_wholly_a_period(text: str) -> None:
    assert read_range(text, WEDNESDAY) is None


FRAGMENTS = "Fri|next |week|May |31|0|9999|/|-|~|:|.| |in |days| after |pm|PT|내일|월|일|시|후|안에|부터|(|İ|ſ|٣"


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS.split("|")) | st.text(max_size=2), max_size=12).map("".join))
def test_no_text_raises(text: str) -> None:
    read_range(text, WEDNESDAY)
    vague_words(text)
    end = 0
    for when in find_dates(text, WEDNESDAY):
        assert end <= when.start < when.end
        assert when.first <= when.due <= when.last
        end = when.end
