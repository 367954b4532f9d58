"""The reader names a date's parts, and code places them. Unless a case says so, it is Wednesday 4 March 2026."""

from datetime import datetime
from zoneinfo import ZoneInfo

import holidays
import pytest

from memory.domain.claims import Act, Kind, Reading
from memory.domain.episodes import Episode, Person, Role
from memory.learn.dates import NotYetError, with_dates
from prompts.reader import DateParts

SAM = Person("U1", "Sam", "Asia/Seoul")


def placed(*dates, kind="commitment", act="assert", at="03-04 10:00", owner=SAM):
    said_at = datetime.fromisoformat(f"2026-{at}").replace(tzinfo=ZoneInfo(SAM.zone))
    said = Episode(id="e", role=Role.STATEMENT, place="p", scope="s", speaker=SAM, said_at=said_at)
    reading = Reading(kind=Kind(kind), act=Act(act), text="t", excerpt="t", owner=owner)
    parts = [DateParts(**{"words": "w", "role": "on"} | given) for given in dates]
    found = with_dates(reading, parts, said, holidays.country_holidays("KR"))
    when = found.when
    values = (found.starts or (when and when.earliest), when and when.day, when and when.at and f"{when.at:%H:%M}")
    return " ".join(str(value).removeprefix("2026-") for value in values if value)


def span(first, last):
    return [{"role": "from", **first}, {"role": "until", **last}]


WEEK, NEXT_WEEK = {"unit": "week"}, {"unit": "week", "count": 1}


@pytest.mark.parametrize(
    ("dates", "context", "expected"),
    [
        ([{"day": 22}], {}, "03-22"),
        ([{"day": 2}], {}, "04-02"),
        ([{"day": 2}], {"act": "report"}, "03-02"),
        ([{"day": 31}], {"at": "04-04 10:00"}, "05-31"),
        ([{"month": 1, "day": 5}], {}, "2027-01-05"),
        ([{"weekday": "wed"}], {}, "03-04"),
        ([{"weekday": "wed"}], {"act": "move"}, "03-11"),
        ([{"weekday": "mon"}], {}, "03-09"),
        ([{"weekday": "fri"}], {"act": "report"}, "02-27"),
        ([{"weekday": "fri", "month": 3, "day": 13}], {}, "03-13"),
        ([NEXT_WEEK | {"weekday": "tue"}], {}, "03-10"),
        ([WEEK], {}, "03-06"),
        ([WEEK], {"at": "03-07 10:00"}, "03-08"),
        ([WEEK], {"at": "09-21 10:00"}, "09-23"),
        ([WEEK], {"act": "report"}, "03-02 03-04"),
        ([{"unit": "week", "count": -1}], {"act": "report"}, "02-23 02-27"),
        ([{"unit": "month"}], {}, "03-31"),
        ([{"unit": "month", "count": 1, "day": 15}], {}, "04-15"),
        ([{"month": 6}], {}, "06-30"),
        ([{"unit": "year", "count": 1, "month": 2}], {}, "2027-02-28"),
        ([{"unit": "workday", "count": 3}], {"at": "09-23 10:00"}, "09-30"),
        ([{"unit": "workday", "count": -1}], {"at": "03-03 10:00", "act": "report"}, "02-27"),
        ([{"unit": "day", "count": 1}], {"at": "03-04 00:30"}, "03-05"),
        ([{"unit": "hour", "count": 3}], {"at": "03-04 22:00"}, "03-05 01:00"),
        ([{"time": "9:00"}], {}, "03-05 09:00"),
        ([{"weekday": "fri"}, {"time": "15:00"}], {}, "03-06 15:00"),
        ([{"weekday": "fri", "time": "15:00", "zone": "America/Los_Angeles"}], {}, "03-07 08:00"),
        ([{"weekday": "fri", "time": "15:00"}], {"owner": Person("U2", "Lee", "Europe/Berlin")}, "03-06 07:00"),
        (span({"day": 16}, {"day": 18}), {}, "03-16 03-18"),
        (span({"day": 3}, {"day": 6}), {"kind": "state"}, "03-03 03-06"),
        (span({"day": 30}, {"day": 2}), {"kind": "state"}, "03-30 04-02"),
        (span({"month": 5, "day": 4}, {"day": 8}), {"kind": "state"}, "05-04 05-08"),
        (span({"day": 30}, {"month": 5, "day": 2}), {"kind": "state"}, "04-30 05-02"),
        (span({"weekday": "fri"}, {"weekday": "thu"}), {"kind": "state"}, "03-06 03-12"),
        (span(NEXT_WEEK | {"weekday": "wed"}, {"weekday": "fri"}), {"kind": "state"}, "03-11 03-13"),
        (span(WEEK, NEXT_WEEK), {}, "03-04 03-13"),
        ([NEXT_WEEK], {"kind": "state"}, "03-09 03-15"),
        ([{"role": "before", "weekday": "wed"}], {"kind": "state"}, "03-10"),
        ([{"role": "since", "weekday": "mon"}, {"role": "until", "weekday": "fri"}], {"kind": "state"}, "03-02 03-06"),
        ([{"role": "from", "weekday": "mon"}], {}, ""),
        ([{"unit": "day", "count": -1}], {"act": "resume"}, ""),
        ([{"month": 3, "day": 2}], {}, "03-02"),
        ([{"role": "was", "weekday": "mon"}], {"kind": "state"}, "03-02 03-02"),
        ([{"role": "was", "weekday": "mon"}], {"kind": "decision"}, ""),
        (
            [{"role": "from", "weekday": "mon"}, {"role": "for", "unit": "day", "count": 3}],
            {"kind": "state"},
            "03-09 03-11",
        ),
        ([{"role": "for", "unit": "week", "count": 2}], {"kind": "state"}, "03-04 03-17"),
        (span({"weekday": "fri", "time": "10:00"}, {"time": "11:00"}), {"kind": "state"}, "03-06 03-06 11:00"),
        (span({"day": 3}, {"day": 6}), {}, "03-04 03-06"),
        ([{}], {}, ""),
    ],
)
def test_parts_are_placed_on_the_speakers_calendar(dates, context, expected):
    assert placed(*dates, **context) == expected


@pytest.mark.parametrize(
    "dates",
    [
        [{"month": 2, "day": 30}],
        [{"month": 13}],
        [{"day": -1}],
        [{"weekday": "mon", "month": 3, "day": 13}],
        [{"unit": "workday", "count": 10**9}],
        [{"year": 1066}],
        [{"role": "for", "unit": "day"}],
        [{"time": "25:00"}],
        [{"time": "15:00", "zone": "Mars/Olympus"}],
        span(NEXT_WEEK, {"unit": "day"}),
    ],
)
def test_a_date_that_does_not_exist_is_refused(dates):
    with pytest.raises(ValueError):
        placed(*dates)


def test_nothing_was_done_on_a_day_to_come():
    with pytest.raises(NotYetError):
        placed({"unit": "day", "count": 1}, act="report")
