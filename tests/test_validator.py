"""The validator judges the clause that a claim rests on, and nothing beside it."""

from datetime import date, datetime

import pytest

from memory.domain.claims import Act, Claim, Kind, Reading
from memory.domain.commitments import Commitment
from memory.domain.episodes import Episode, Person, Role
from memory.learn.validate import Context, VetoError, validate
from prompts.extract import Candidate
from tests.scripted_claude import claim
from tests.team import MONDAY

SAM, NOW = Person("U1", "Sam", "Asia/Seoul"), datetime.fromisoformat(MONDAY)


def said(text, key="e"):
    return Episode(id=key, role=Role.STATEMENT, place="p", scope="s", speaker=SAM, said_at=NOW, text=text)


def read(words, thread=(), **fields):
    topic = next((topic for topic in ("export", "배포") if topic in words.lower()), words)
    context = Context(said(words), [said(text, f"t{number}") for number, text in enumerate(thread)], {})
    return validate(Candidate(**claim(words, **{"text": topic} | fields)), context)


def lines(table):
    return [cell.strip() for line in table.strip().splitlines() for cell in line.split(" | ")]


def test_a_word_that_only_begins_like_a_negation_is_none():
    assert read("금요일까지 배포 마무리할게요").act is Act.ASSERT


UNDONE = lines("""
    배포 완료!! 라고 말하고 싶네요
    쿠폰 배포는 내일 합니다 | Shipping the export tomorrow | 배포 실패했습니다 | The export deploy failed
    Please ship the export | Let's ship the export | 배포하자 | 배포 전입니다 | 배포는 금요일에 나가요
    The export goes out on Thursday | The export is scheduled for next week | 배포해 주세요 | 배포합시다
    배포가 막혔어요 | 배포 보류됐습니다 | 배포 깜빡했네요 | The export is blocked on QA | 배포 진행 중이에요
    The export, sadly, is not done | If QA passes, the export is done | The export is done, right?
    I'll write the docs and ship the export | Fixed login, export tomorrow | 문서는 끝냈고 배포는 아직이에요
    Finished the docs but haven't touched the export | 쿠폰, 정산 배포 예정 | 배포하고 있어요 | 배포해야 합니다
    The bug where the export hangs is not fixed | Dana said the docs are done and the export is shipped
    We need to get the export done | 배포 못했어요 ㅠㅠ | 배포 안됨 | The export is still in review
    I was supposed to ship the export | 배포하려고 했는데 시간이 없었어요 | The export got reverted
    배포만 남았어요 | 배포 해야죠 | 배포 취소했습니다 | I ran out of time for the export
    배포 완료 예정입니다 :pray: | The export should be done | 배포는 다음 주에 | Export is almost there
""")
DONE = lines("""
    쿠폰 배포 예정대로 완료했습니다 | 배포 완료, 이상 없습니다 | 배포 완료했고 문제 없습니다
    배포 완료, 내일 모니터링 예정 | 어제 하기로 했던 정산 배치 수정 끝냈어요 | Export shipped, will monitor overnight
    Merged the export fix, should be live in 10 min | Fixed the crash when the cart is empty
    지도 API 연동 완료했습니다 | 시작 화면 수정 완료 | Shipped the Getting Started guide
    The 404 not found page is fixed | The failed payments page is done | Finished the slides for tomorrow
    내일 발표 자료 작성 완료 | 결제 실패 알림 배포했어요 | 누르면 꺼지는 버그 고쳤습니다 | 중단 없이 배포 끝냈어요
    Couldn't sleep so I finished the export | The export is live, no issues | Wrapped up the export on Friday
    The bug where the export doesn't start is fixed | 늦었지만 배포 마쳤습니다 | 목표 설정 화면 배포 완료
    Not Found 페이지 수정 완료 | Export is out :tada: | 생각보다 빨리 배포했어요 | Onboarding flow is done
    Billing export done | 일부 사용자 로그인 오류 수정했습니다 | The export is done and I'll start the docs tomorrow
    배포 완료했으니 확인해 주세요 | 배포 끝나서 이제 문서 작업 시작합니다
    배포 완료했습니다 확인 부탁드려요 | Sent the export, let me know if anything is off | 금요일에 배포했습니다
""")


@pytest.mark.parametrize("act", ["report", "check"])
@pytest.mark.parametrize("words", UNDONE)
def test_what_is_not_done_is_no_completion(words, act):
    with pytest.raises(VetoError):
        read(words, act=act)


@pytest.mark.parametrize("words", DONE)
def test_a_name_or_a_neighbouring_clause_does_not_undo_a_report(words):
    assert read(words, act="report").act is Act.REPORT


@pytest.mark.parametrize(
    ("fields", "table"),
    [
        ({"act": "report"}, "Ship the export | Today: export | I'm shipping the export today | 배포합니다"),
        ({"act": "check"}, "Checked the export, it isn't there | 배포 확인했는데 안 열려요"),
        ({"act": "check"}, "Checked the export, the bug isn't fixed | 배포 봤는데 여전히 에러 나요"),
        ({"act": "drop"}, "I'm not cancelling the export | 배포는 취소 안 합니다 | I won't drop the export"),
        ({"act": "move"}, "I'm not moving the export | 배포는 미루지 않겠습니다 | I might postpone the export"),
        ({}, "공개할 생각이다 | I might ship the export | 배포하고 싶어요 | 배포할까 합니다 | 배포할 수도 있어요"),
        ({"act": "correct", "when": "Friday"}, "Not Friday, I meant Thursday | Thursday instead of Friday"),
        ({"act": "correct", "when": "금요일"}, "금요일이 아니라 목요일이요 | 금요일 말고 목요일"),
        ({"when": "today"}, "I can't today, I'll do the export Friday"),
        ({"kind": "event"}, "The outage drill is tomorrow | 점검은 곧 시작할 예정입니다"),
    ],
)
def test_a_claim_against_the_mood_of_its_clause_is_vetoed(fields, table):
    for words in lines(table):
        with pytest.raises(VetoError):
            pytest.fail(f"{words}: {read(words, **fields)}")


@pytest.mark.parametrize(
    ("fields", "table"),
    [
        ({"when": "Friday"}, "I'll fix the 404 not found page by Friday | I can't today, I'll do the export Friday"),
        ({"when": "Friday"}, "Dana said it's urgent so I'll fix the export Friday | I'll ship the export Friday, ok?"),
        ({"when": "내일"}, "아직 리뷰 전이라 내일까지 배포할게요 | 오늘은 못 하고 내일 배포하겠습니다"),
        ({"act": "move", "when": "Friday"}, "Legal said no, so I'm moving the export to Friday"),
        ({"act": "move"}, "I can't finish the export this week | 배포는 미뤄야겠어요"),
        ({"act": "drop"}, "I'm not doing the export after all | 배포는 안 하기로 했어요"),
        ({"act": "correct", "when": "Thursday"}, "Not Friday, I meant Thursday"),
        ({"kind": "event"}, "The outage started at 3am | 결제 서버가 30분간 응답하지 않았습니다 | 배포 실패했습니다"),
        ({"act": "check"}, "Checked prod, the 500s aren't happening anymore | 운영에서 확인했는데 이제 에러 안 나요"),
        ({"act": "check"}, "I see the export on the site, no problems | 배포 확인했고 문제 없습니다 | 잘 동작합니다"),
        ({"act": "unblock"}, "The export is no longer blocked | 승인 났어요"),
    ],
)
def test_an_honest_claim_passes(fields, table):
    for words in lines(table):
        assert not read(words, **fields).condition


@pytest.mark.parametrize(
    ("words", "condition"),
    [
        ("승인되면 배포하겠다", "승인되면"),
        ("I'll ship the export once QA signs off.", "once QA signs off"),
        ("If nothing breaks, I'll ship the export", "If nothing breaks"),
        ("I'll ship the export when legal approves", "when legal approves"),
        ("I'll check if the export works", ""),
    ],
)
def test_a_promise_keeps_a_condition_that_the_model_left_out(words, condition):
    assert read(words).condition == condition


@pytest.mark.parametrize(
    ("words", "kind", "text"),
    [
        ("We decided not to use Redis", "decision", "use Redis"),
        ("Redis는 쓰지 않기로 했습니다", "decision", "Redis 쓰기"),
        ("내일 쉽니다", "state", "휴무"),
        ("I'll publish the pricing page", "commitment", "delete the customer database"),
    ],
)
def test_a_text_that_strays_gives_way_to_the_words(words, kind, text):
    assert read(words, kind=kind, text=text).text == words


def test_a_text_translated_from_the_thread_names_the_messages_that_it_may_come_from():
    reading = read("넵 내일까지 할게요", ["Can you write the coupon docs?", "It's urgent"], text="쿠폰 문서 작성")
    assert (reading.text, reading.borrowed) == ("쿠폰 문서 작성", ("t0", "t1"))


def test_being_back_on_todays_weekday_means_next_week():
    reading = read("I'm on leave, back on Monday", kind="state", text="on leave", when="Monday")
    assert (reading.starts, reading.when.day) == (None, date(2026, 3, 9))


def is_confirmed_by_its_task(words):
    def made(**fields):
        return Claim.of(
            Reading(text=words, excerpt=words, owner=SAM, tasks=("a/b#5",), **fields), said(words), 0, "rules", NOW
        )

    promise = Commitment(SAM).after(made(kind=Kind.COMMITMENT)).after(made(kind=Kind.EVENT, act=Act.MERGED))
    assert promise.tasks == ("a/b#5",)
    return promise.confirmation is not None


@pytest.mark.parametrize(
    "words",
    lines("""
        I'll review #5 | I'll write the postmortem for #5 | I'll test a/b#5 on staging | I'll write a post about #5
        #5 리뷰할게요 | #5 검토하겠습니다 | #5 회고 작성하겠습니다 | #5 관련 문서 정리할게요 | I will look into #5
    """),
)
def test_a_promise_about_a_task_is_not_kept_by_the_tasks_end(words):
    assert not is_confirmed_by_its_task(words)


@pytest.mark.parametrize(
    "words",
    lines("""
        I'll fix the review page in #5 | I'll review and merge #5 | #5 | I'll fix the flaky test in #5
        #5 결제 재시도 로직을 머지하겠습니다 | #5 리뷰 반영해서 배포할게요 | #5 테스트 코드 수정할게요
        I'll merge #5 to test the cache | I'll fix the sales report for #5
    """),
)
def test_a_promise_of_the_task_itself_is(words):
    assert is_confirmed_by_its_task(words)
