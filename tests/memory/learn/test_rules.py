"""What the rules read without a model, and what they leave alone."""

from datetime import datetime

import pytest

from memory.domain.episodes import Episode, Person, Role
from memory.learn.offline import rules
from tests.support.team import MONDAY


def readings(text, **fields):
    speaker, at = Person("U1", "Sam", "Asia/Seoul"), datetime.fromisoformat(MONDAY)
    usual = {"id": "e", "role": Role.STATEMENT, "place": "p", "scope": "s", "addressed": True}
    return rules.read(Episode(**usual | fields, speaker=speaker, said_at=at, text=text))


def read(text, **fields):
    found = readings(text, **fields)
    return [(f"{r.kind}/{r.act}", r.text, r.when and r.when.day and f"{r.when.day:%m-%d}") for r in found]


PROMISE, MOVE, REPORT, DROP = (f"commitment/{act}" for act in ("assert", "move", "report", "drop"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'll ship the export by Friday.", (PROMISE, "ship the export", "03-06")),
        ("ok, I’ll ship the export tomorrow :rocket:", (PROMISE, "ship the export", "03-03")),
        ("By Wednesday I will rewrite the runbook", (PROMISE, "rewrite the runbook", "03-04")),
        ("I'm going to update the docs next sprint", (PROMISE, "update the docs", None)),
        (
            "I'll move the database to the new cluster by Friday",
            (PROMISE, "move the database to the new cluster", "03-06"),
        ),
        ("I'll push the hotfix tomorrow", (PROMISE, "push the hotfix", "03-03")),
        ("I'll finish the report this week", (PROMISE, "finish the report", "03-06")),
        ("금요일까지 안내 페이지를 공개하겠습니다", (PROMISE, "안내 페이지 공개", "03-06")),
        ("제가 담주 월욜까지 초안 올릴게요!", (PROMISE, "초안 올리기", "03-09")),
        ("내일 쿠폰 API 배포 예정", (PROMISE, "쿠폰 API 배포", "03-03")),
        ("이번 달 말까지 대시보드를 만들겠어요", (PROMISE, "대시보드 만들기", "03-31")),
        ("금요일까지 요금제를 변경하겠습니다", (PROMISE, "요금제 변경", "03-06")),
        ("금요일까지 결제 취소 API를 배포할게요", (PROMISE, "결제 취소 API 배포", "03-06")),
        ("내일까지 로그인 화면 수정하겠습니다", (PROMISE, "로그인 화면 수정", "03-03")),
        ("I'm moving the export from Friday to next Tuesday.", (MOVE, "the export", "03-10")),
        ("I'll postpone the export to March 12", (MOVE, "the export", "03-12")),
        ("Pushing the export back to Thursday", (MOVE, "the export", "03-05")),
        ("검토가 늦어져서 안내 페이지는 다음 주 화요일로 미룹니다", (MOVE, "안내 페이지", "03-10")),
        ("배포는 목요일로 변경합니다", (MOVE, "배포", "03-05")),
        ("정산 배치 수정을 수요일로 연기하겠습니다", (MOVE, "정산 배치 수정", "03-04")),
        ("I finished the runbook yesterday.", (REPORT, "the runbook", "03-01")),
        ("The export is done", (REPORT, "The export", None)),
        ("I fixed the bug where login doesn't work", (REPORT, "fixed the bug where login doesn't work", None)),
        ("정산 배치 수정 완료", (REPORT, "정산 배치 수정", None)),
        ("금요일에 안내 페이지를 공개했습니다", (REPORT, "안내 페이지 공개", "02-27")),
        ("로그인 안 되는 버그 수정했어요", (REPORT, "로그인 안 되는 버그 수정", None)),
        ("I'm dropping the export.", (DROP, "the export", None)),
        ("안내 페이지 공개는 취소합니다", (DROP, "안내 페이지 공개", None)),
        ("I'm on leave until Thursday", ("state/assert", "on leave", "03-05")),
        ("다음 주 수~금 연차입니다", ("state/assert", "연차", "03-13")),
        ("저는 짧은 답변을 선호합니다", ("preference/assert", "짧은 답변 선호", None)),
        ("내일까지 아마존 S3 연동할게요", (PROMISE, "아마존 S3 연동", "03-03")),
        ("금요일까지 참고 문서 정리하겠습니다", (PROMISE, "참고 문서 정리", "03-06")),
        ("금요일까지 결제팀에서 요청한 API 만들게요", (PROMISE, "결제팀에서 요청한 API 만들기", "03-06")),
        (
            "I'll fix the crash when the cart is empty by Friday",
            (PROMISE, "fix the crash when the cart is empty", "03-06"),
        ),
        ("I'll drop the old table by Friday", (PROMISE, "drop the old table", "03-06")),
        ("I'll cancel the changelog", (DROP, "the changelog", None)),
        ("Shipped the export!", (REPORT, "Shipped the export", None)),
        ("runbook done", (REPORT, "runbook", None)),
        ("게이트웨이 교체 완료", (REPORT, "게이트웨이 교체", None)),
        ("정산 배치가 끝났어요", (REPORT, "정산 배치가", None)),
        ("결제가 안 되는 버그 수정 완료", (REPORT, "결제가 안 되는 버그 수정", None)),
        ("I'm moving the export to Monday", (MOVE, "the export", "03-09")),
        ("배포는 월요일로 미룰게요", (MOVE, "배포", "03-09")),
        ("I'm on leave, back on Monday", ("state/assert", "on leave", "03-09")),
        ("I'll ship the export next sprint Friday", (PROMISE, "ship the export Friday", None)),
        ("Blockers: no access to prod", ("state/assert", "Blockers: no access to prod", "03-09")),
        ("I'm taking tomorrow off", ("state/assert", "taking off", "03-03")),
        ("I'll be out on Friday", ("state/assert", "out", "03-06")),
        ("I'm stuck on the SSO cert", ("state/assert", "stuck on the SSO cert", None)),
        ("인증서 발급에서 막혔어요", ("state/assert", "인증서 발급에서 막혔어요", None)),
        ("I'm back!", ("state/assert", "back", "03-02")),
        ("I'll publish the notes after acme/web#1 is merged", (PROMISE, "publish the notes", None)),
        ("acme/web#1 머지 후에 안내 페이지를 공개할게요", (PROMISE, "안내 페이지 공개", None)),
        ("나는 결제팀이야", ("profile/assert", "결제팀", None)),
    ],
)
def test_a_plain_sentence_is_read(text, expected):
    assert read(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "Will I ship the export by Friday?",
        "I'll probably ship the export by Friday",
        "I will not ship the export",
        "I'll be honest, this is slow",
        "I haven't finished the export",
        "I almost finished the export",
        "I finished half of the export",
        "I wish I had finished the export",
        "I finished the export. Just kidding.",
        "The export is not done",
        "Tell me when the export is done",
        "Dana said the export is done",
        'Dana wrote "I will ship the export"',
        "> I'll ship the export by Friday",
        "```\nI'll ship the export by Friday\n```",
        "알겠습니다",
        "잘 모르겠어요",
        "금요일까지 끝내면 좋겠어요",
        "금요일까지는 배포 못 하겠습니다",
        "안내 페이지 공개했나요",
        "아직 배포 완료 안 됐어요",
        "배포 거의 완료했습니다",
        "배포하려고 했어요",
        "민지 님이 배포 완료했습니다",
        "배포 완료했다고 합니다",
        "배포 완료했습니다 농담이에요",
        "공개할 생각이다",
        "배포 미루지마세요",
        "배포 미룰까",
        "배포 미뤄주세요",
        "배포 연기하자",
        "Delayed jobs are piling up",
        "Push notifications are broken until Friday",
        "Moving average is wrong from Friday",
        "None of the migration is done",
        "I need the audit done",
        "Well done",
        "Dana가 알림 서버 이전 완료했어요",
        "도윤이 문서 정리 끝냈어요",
        "어제: 로그인 버그 수정 실패",
        "Yesterday: invoice rounding fix failed",
        "I finished the contract tomorrow",
        "내일 배포 완료",
        "많이 바쁘시겠어요",
        "내일 비 오겠어요",
        "고객이 좋아하겠네요",
        "점심 먹고 올게요",
        "병원 다녀오겠습니다",
        "먼저 들어가겠습니다",
        "민지가 금요일까지 배포 예정입니다",
        "블로커: 특이사항 없음",
        "블로커: 딱히 없어요",
        "Blockers: none so far",
        "Blockers: nothing at the moment",
        "I'll never touch that cron again",
        "Almost done",
        "Tests not done",
        "Failed the export",
        "Started the export",
        "export half done",
    ],
)
def test_anything_else_is_left_alone(text):
    assert read(text) == []


def test_a_stand_up_gives_a_claim_per_item_and_mondays_yesterday_is_friday():
    assert read("어제: 정산 배치 수정 / 오늘: 쿠폰 API 배포 예정 / 블로커: QA") == [
        (REPORT, "정산 배치 수정", "02-27"),
        (PROMISE, "쿠폰 API 배포", "03-02"),
        ("state/assert", "블로커: QA", "03-09"),
    ]
    assert read("*Yesterday*\n- worked on the export\n- fixed login\n*Today*\n1. write docs\nBlockers: none") == [
        (REPORT, "fixed login", "02-27"),
        (PROMISE, "write docs", "03-02"),
    ]


def test_two_things_in_one_sentence_are_two_claims():
    assert [kind for kind, *_ in read("I finished the export and I'll write the docs tomorrow")] == [REPORT, PROMISE]
    assert [kind for kind, *_ in read("배치 수정 완료했고 내일 문서 정리할게요")] == [REPORT, PROMISE]


def test_a_bare_done_counts_only_when_said_to_the_bot_or_in_a_thread():
    assert read("done!", addressed=False) == []
    assert len(read("done!", addressed=False, in_reply=True)) == 1
