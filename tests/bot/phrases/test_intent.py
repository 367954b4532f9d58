"""Free words to the bot are a question, a request for a review, or something to remember."""

import pytest

from bot.phrases.intent import intent
from tests.support.team import lines

TABLES = {
    "remember": """
        Search indexing is done | List view is done | Did the export migration yesterday | 몇 가지 버그 수정했어요
        왜 느린지 찾아서 고쳤어요 | 배포 완료. 다음 할 일 뭐야? | Export done. What's next? | Export done, what's next?
        @Dana could you take over the rollout plan? | @민지 배포 맡아 주실 수 있나요? | Was out sick yesterday
        내일까지 환불 코드 리뷰 다시 할게요 | 민지님께 리뷰 부탁드렸어요 | Review done for <PR> | <PR> 리뷰 반영함
        Waiting for review on <PR> | I'll review <PR> tomorrow | <PR> is in review | 리뷰해 줘서 고마워요
        Update on the export: shipped | I'll update the status | Find and replace is merged | Review of <PR> is done
        I'll fix the bug and review <PR> by Friday | 누가 바꿨는지 확인했어요 | Search page will ship Friday
    """,
    "answer": """
        status of the TLS certs | any update on the export | 배포 언제 | 쿠폰 담당자 누구 | export status
        Hi! what is due this week? | did the export ship | list my open promises | show promises that are done
        search for the runbook | 왜 미뤄졌어요 | 왜 느린지 알아요 | who reviewed <PR>? | <PR> 리뷰 누가 했어?
        what did @Dana promise? | is the export done | ETA for the export | 배포 어떻게 됐는지
        Quick question. Who is on call?
    """,
    "review": """
        I finished the fix, can you review <PR> | Is this safe? please review <PR> | review again | 다시 리뷰
        review <PR> focusing on what is slow | review this | <PR> 리뷰 | <PR> 리뷰 좀 | <PR> review please
        <PR> 수정했어요 리뷰 부탁해요 | re-review | I need a review of <PR> | <PR> 보안 위주로 리뷰해 주세요
        hey can you review <PR> | 리뷰 다시 해줘 | <PR> 코드 리뷰 부탁드립니다
    """,
}


@pytest.mark.parametrize(("expected", "text"), [(name, text) for name in TABLES for text in lines(TABLES[name])])
def test_words_go_to_the_skill_that_they_ask_for(expected, text):
    assert intent(text.replace("<PR>", "https://github.com/acme/web/pull/4")) == expected
