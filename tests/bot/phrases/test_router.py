"""Which skill a wording reaches."""

import pytest

from bot.skills.router import route
from tests.support.team import lines, start

TABLES = {
    "due": """
        anything due this week? | what's due this week for me? | 이번 주 마감? | what's overdue? | my promises
        hey, what’s due today?
        what deadlines do we have this week? | 금요일까지 해야 할 일 알려줘 | 이번 주에 마감인 일 뭐 있어요?
    """,
    "blocked": """
        anyone blocked? | who is currently blocked? | are there any blockers? | who's blocked and on what?
        블로커 있는 사람? | 지금 막힌 사람 누구예요? | 막혀있는 사람 있나요
    """,
    "out": """
        anyone out today? | who is out sick today | 누가 다음 주에 휴가야? | 이번 주 휴가자 알려줘 | 오늘 누가 쉬어?
        오늘 반차 누구야? | who is on PTO next week
    """,
    "waiting_on_me": """
        anyone waiting on me? | what needs my review? | am I blocking anyone? | 내 리뷰 기다리는 PR 있어?
    """,
    "catch_up": """
        I'm back, what did I miss? | catch me up please | what changed while I was away? | 내가 놓친 거 있어?
        휴가 다녀왔는데 뭐 바뀌었어? | what did I miss while I was out?
    """,
    "lateness": """
        how many deadlines has Dana missed? | 누가 마감 제일 많이 어겼어? | who is late the most?
        rank the team by missed deadlines
    """,
    "answer": """
        when is the export due? | why is the export blocked? | who has the most deadlines this week? | is it blocked?
        who usually handles late payments? | 누가 가장 늦게까지 온콜이야? | 마감이 언제야? | 휴가 신청 API 누가 만들어?
    """,
    "remember": """
        업무일지 작성 완료 | 오늘 업무일지 작성 완료 | 주간보고 완료 | I'm blocked | I'm out tomorrow | 내일 휴가입니다
        Blockers: none | we are blocked | 금요일까지 마감할게요 | I'm back | 민지님께 #7 검토 부탁드렸어요
        I'll take a look at #7 tomorrow | I'll draft my weekly report by Friday | 내일 연차
    """,
    "worklog": """
        주간보고 부탁해 | draft my weekly report | 주간 보고서 초안 만들어줘 | 지난주 내 업무 일지
        can you write my weekly report for last week? | what have I done this week?
    """,
    "standup": "오늘 스탠드업 | write my standup for today | 스탠드업 써줘",
    "today": "오늘 내 할 일 | what's on my plate today? | 오늘 할 일 알려 줄래?",
    "morning_hour": "morning at 9 | 아침 9시",
    "review": """
        #7 검토해 줘 | PTAL #7 | #8 좀 봐줘 | #7 보안 위주로 리뷰 | review security of #7 | review PR 7 | 7번 PR 리뷰
        can you look at acme/web#7?
    """,
    "dismiss_words": "dismiss 1, it's intended | dismiss finding 2 | 1번 무시해 줘, 의도한 거예요",
}


@pytest.mark.parametrize(("skill", "text"), [(name, text) for name in TABLES for text in lines(TABLES[name])])
def test_a_wording_reaches_its_skill(skill, text):
    assert route(text, start()).skill == skill
