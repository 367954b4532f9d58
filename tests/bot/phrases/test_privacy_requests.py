"""Ordinary wordings of a privacy request are obeyed, and work talk is not taken for one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.phrases.privacy_requests import ASIDE, LAST, ME, THREAD, is_aside, privacy_request, wish_in
from tests.support.team import lines

TABLES = {
    ("off_record", ""): """
        off the record | off the record please | let's go off the record | /daybook off the record
        이 스레드 기록하지 마
        기록하지 말아주세요 | 오프 더 레코드로 해주세요 | don't record this thread | this thread is off the record
        hey, off the record from now on 🙏 | 지금부터 오프더레코드로 할게요 | 오프더레코드요 ㅎㅎ
        don't record this thread :pray:
    """,
    ("off_record", ASIDE): """
        off the record: I'm interviewing at X | 이건 기록하지 마. 나 X로 이직해 | Off the record I'm leaving
        I'm leaving in May (off the record) | don’t remember this, but I'm leaving | 오프더레코드인데 나 이직해
        I'm leaving. Please don't record this. | 나 이직해. 이건 기억하지 말아줘
        between us and strictly off the record Noor is leaving | an off-the-record heads up: we are moving
        off the record mode on, I'm leaving | Off the record features are being cut
        이직 얘기는 오프더레코드로 부탁해요
        🤐 don't record this 🤐 Noor is leaving | @Noor Haddad please don't keep this, I quit
        [이건 기록하지 마] 저 이직해요 | 이건 기록에 남기지 말아 주세요. 저 이직해요 | 저 이직해요 (기록 금지)
        기록은 남기지 마: 저 이직해요 | [오프레] 저 이직해요 | not for the record, I quit
        signing off the record I quit
        off record: I quit | (OTR) I quit | the off the record button is late, and off the record, so am I
    """,
    ("on_record", ""): "back on the record | on the record please | 다시 기록해 주세요",
    ("isolate", ""): "isolate | please isolate this thread | 이 스레드 격리해주세요 | 격리해줘",
    ("opt_out", ""): "stop recording me | opt out please | please opt me out | 기록 거부할게요 | /daybook optout",
    ("opt_in", ""): "/daybook optin | resume | opt me back in | 기록 재개",
    ("pause", ""): "pause | 일시정지 | 일시 정지해줘",
    ("pause", "an hour"): "pause for an hour",
    ("pause", "2 hours"): "pause 2 hours | please pause for 2 hours",
    ("pause", "2시간"): "2시간 일시정지 | 2시간 동안 일시정지해줘 | /daybook pause 2시간",
    ("pause", "soon"): "/daybook pause soon",
    ("use", "프로필 off"): "프로필 사용 끄기 | 프로필 사용 꺼줘",
    ("export_mine", ""): "/daybook export | export my data please | 내 데이터 내보내줘",
    ("forget_words", ME): """
        delete my data | forget me please | 내 기록 전부 삭제해줘 | 나에 대한 거 다 잊어줘 | /daybook delete me
        delete everything about me | /daybook 나를 잊어줘
    """,
    ("forget_words", THREAD): "이 스레드 잊어줘요 | forget this thread please | can you forget this thread?",
    ("forget_words", LAST): "don't remember this | forget that | forget it | 방금 거 잊어줘 | 잊어 줄래?",
    ("forget_words", "해달 보고서"): "해달 보고서 지워줘 | 해달 보고서 기억 삭제해줘 | 해달 보고서 좀 잊어줘",
    ("forget_words", "the lease"): "forget the lease | delete what I said about the lease",
    ("forget_words", "lease"): "/daybook delete lease",
    None: """
        I'll delete the old bucket | 로그 파일 삭제했어요 | 그거 자꾸 잊어
        delete the old bucket | I don't remember this
        don't forget the release | the off the record button is done | Off the record mode shipped | pause the rollout
        로그에 토큰 저장하지 마세요 | @민지 로그 파일 삭제해줘 | I'll isolate this bug
        export is done | 배포 재개했어요
        Delete my data migration script by Friday | don't store this in S3 | 배포 일시정지 했어요
        I'll kick off the record cleanup | we signed off the records policy | 로그에는 기록 남기지 마세요
        kick off the recording | Turn it off. The record is wrong | it was a one-off record | 레코드 오프셋 고쳤어요
        what does "off the record" mean? | 오프더레코드가 뭐예요? | 오프 더 레코드 기능 배포했어요
    """,
}


@pytest.mark.parametrize(("expected", "text"), [(key, text) for key in TABLES for text in lines(TABLES[key])])
def test_words_ask_for_the_control_that_they_mean(expected, text):
    assert privacy_request(text) == expected


SPELLINGS = [
    *("off the record", "OFF THE RECORD", "Off-The-Record", "offtherecord", "off_the_record", "off  the\u00a0record"),
    *(
        "o f f  t h e  r e c o r d",
        "off\u200bthe\u200brecord",
        "of\u00adf the rec\u200dord",
        "ｏｆｆ　ｔｈｅ　ｒｅｃｏｒｄ",
    ),
    *(
        "off *the* record",
        "Off. The. Record.",
        "off :clap: the :clap: record",
        "off the\nrecord",
        "off\u3164the record",
    ),
    *(
        "오프더레코드",
        "오프 더 레코드",
        "오프더 레코드로",
        "오프-더-레코드",
        "오프 더 레코드입니다",
        "오프\u200b더레코드요",
        "오프레코",
    ),
]
DECORATIONS = [
    *("{}", "*{}*", "_{}_", "`{}`", "```{}```", "[{}]", "({})", "【{}】", "“{}”", "'{}'", "<{}>", "#{}", ":{}:", "{}…"),
    *("🤫 {}", "{}🤫", "⚠️ {} ⚠️", ":shushing_face: {}", ":wave::skin-tone-3: {} :+1:", "> {}", "• {}", "1. {}", "{}："),
    *("@Noor {}", "@Noor Haddad {}", "@민지 님 {}", "{} @here", "btw {}", "ok so, {}", "참고로 {}", "\ufeff{}", "{}!!"),
]
PLACES = [
    "{} Noor joins Quokka",
    "Noor joins Quokka {}",
    "Noor joins\n{}\nQuokka",
    "{} 저 쿼카 가요",
    "저 쿼카 가요 {}",
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_off_the_record_holds_whatever_decorates_it(spelling):
    for decorated in (decoration.format(spelling) for decoration in DECORATIONS):
        assert privacy_request(decorated) == ("off_record", ""), decorated
        for text in (place.format(decorated) for place in PLACES):
            assert is_aside(text) and privacy_request(text) == ("off_record", ASIDE), text


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("🤫 btw, *off the record*: I quit", ""),
        ("I quit [off the record]", "[2 words] off the record"),
        ("oops, that was off the record", "[1 words] that was off the record"),
        ("don't keep this my boss quit", "don't keep this [3 words]"),
        ("the kiln is booked", ""),
    ],
)
def test_a_wish_that_may_be_about_earlier_messages_is_told_apart(text, wish):
    assert wish_in(text) == wish


GUARDED = st.text("zq쿼카🦘:@_ \n,", max_size=12)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(GUARDED, st.sampled_from([*SPELLINGS, "off 🦘 the :zq: record", "don't keep this", "이건 기록하지 마"]), GUARDED)
def test_a_wish_holds_none_of_the_words_that_it_guards(before, wish, after):
    text = f"{before}\n{wish}\n{after}"
    assert is_aside(text) and set(wish_in(text)).isdisjoint("zq쿼카🦘")
