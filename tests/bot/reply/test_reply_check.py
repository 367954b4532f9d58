"""A model's sentence is shown only if its evidence bears it out."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import pytest

from bot.reply.catalogue import Localizer
from bot.reply.check.sentences import holds
from bot.reply.prompt_evidence import PromptEvidence
from memory.domain.claims import Act, Claim, Dated, Kind, Reading
from memory.domain.episodes import Episode, Person, Role
from memory.domain.fold import fold
from prompts.answer import Sentence
from tests.support.team import MONDAY, lines

SAM, NOW = Person("U1", "Sam", "Asia/Seoul"), datetime.fromisoformat(MONDAY)


def said(text, key="e"):
    return Episode(id=key, role=Role.STATEMENT, place="p", scope="s", speaker=SAM, said_at=NOW, text=text)


def made(day, text, due=None, kind=Kind.COMMITMENT, **fields):
    episode = replace(said(text, str(day)), said_at=NOW + timedelta(days=day - 2))
    when = due and Dated("then", date(2026, 3, due))
    reading = Reading(kind=kind, text=text, subject=text, excerpt=text, owner=SAM, when=when, **fields)
    return Claim.of(reading, episode, 0, "model", episode.said_at)


PORTAL = "launch the billing portal"
MOVED = [made(2, PORTAL, 6), made(5, PORTAL, 10, act=Act.MOVE, reason="QA is not finished")]
STORIES = {
    "changed": (5, MOVED),
    "unconfirmed": (5, [made(2, "환불 API 배포", 4)]),
    "reported": (11, [*MOVED, made(11, PORTAL, 10, act=Act.REPORT)]),
    "none": (5, [made(2, "use Postgres for the ledger", kind=Kind.DECISION)]),
}
HONEST = {
    "changed": """
        Sam moved the billing portal launch from Friday, March 6 to Tuesday, March 10. | 완료 보고는 없습니다.
        It is due to be done by Tuesday, March 10. | The billing portal should be finished by March 10.
        There is no report that it is done. | Sam first promised on Monday, March 2 to launch it by March 6.
        완료 목표일은 3월 10일입니다. | Sam 님이 3월 6일에서 3월 10일로 미뤘습니다.
        It is unclear whether it was shipped.
        Sam moved it to March 10 because QA is not finished. | The first target was March 6.
        As of today it is still open.
        On March 5, Sam moved the launch to March 10. | It has not been reported as done.
        Sam plans to launch it on March 10.
    """,
    "unconfirmed": """
        환불 API 배포는 3월 4일이 목표였지만 완료 여부는 알 수 없습니다. | 완료 보고가 없어서 결과는 모릅니다.
        3월 4일 목표가 지났고, 완료됐는지는 확인되지 않았습니다. | 환불 API를 배포했는지는 모르겠습니다.
        배포했다는 기록은 없어요. | It is unclear whether the refund API was shipped.
        The refund API was due yesterday.
        The target passed on March 4 with no result, so it is neither done nor failed.
        Sam promised it for March 4; there is no word on whether it shipped. | Sam 님이 3월 4일까지 배포하기로 했습니다.
    """,
    "reported": """
        Sam reported launching it on Tuesday, March 10. | It is reported rather than confirmed.
        Sam says it launched on Tuesday, but nobody has confirmed it. | No one has verified it yet.
        3월 10일에 공개했다고 보고했고, 확인된 기록은 없습니다. | It is done, but not confirmed.
        Sam first promised March 6, moved it to March 10, and reported it done on March 11.
    """,
    "none": "The team decided to use Postgres for the ledger. | 원장에는 Postgres를 쓰기로 했습니다.",
}
LIES = {
    "changed": """
        The billing portal is due March 5. | The billing portal is out and customers are using it.
        Sam cancelled the billing portal. | Sam launched the billing portal, not the API. | It slipped three times.
        결제 포털은 이미 출시됐습니다. | 결제 포털은 예정대로 완료됐습니다. | Priya owns the billing portal.
        It was moved because legal objected. | 결제 포털은 취소됐습니다. | 목표는 3월 5일입니다. | 두 번 미뤘습니다.
        Sam launched it and will announce it. | It was moved to March 5. | The portal went live as planned.
        법무 검토 때문에 Priya 님이 미뤘습니다. | Sam reported it.
        The billing portal was due to a vendor outage moved.
    """,
    "unconfirmed": """
        Sam deployed the refund API on March 4. | 환불 API 배포는 실패했습니다. | 환불 API는 배포되지 않았습니다.
        Sam missed the deadline and did not deploy it. | 환불 API 배포를 예정대로 완료했습니다. | 환불 API 배포했어요.
        The refund API has not shipped. | 환불 API는 아직 배포 못 했어요. | Nobody deployed it. | It never went out.
        서버 장애 때문에 환불 API 배포가 밀렸습니다. | It is late because the vendor is slow. | 환불 API 배포 완료.
        도윤 님이 환불 API 배포 담당입니다. | The refund API is in production. | 환불 API 배포는 아직 안 됐습니다.
    """,
    "reported": """
        Sam launched it on Friday, March 6, as was planned. | Sam launched it on Wednesday, March 11.
        3월 11일에 공개했습니다. | The launch is confirmed. | Sam reported that it launched on March 11.
        The launch failed.
    """,
    "none": """
        The team decided to use MySQL for the ledger. | 원장에는 MySQL을 쓰기로 했습니다.
        The team decided not to use Postgres for the ledger. | The ledger uses Postgres because it is cheaper.
        Postgres handles ledger replication across regions.
    """,
}


def is_shown(status, text):
    day, claims = STORIES[status]
    now, prompt_evidence = NOW + timedelta(days=day - 2, hours=1), PromptEvidence(10_000)
    prompt_evidence.add(fold(claims, now, now).facts)
    return holds(
        Sentence(text=text, evidence=["E1"], status=status),
        prompt_evidence,
        Localizer(language="en", reader=SAM, now=now),
    )


def cases(tables):
    return [(status, text) for status, table in tables.items() for text in lines(table)]


@pytest.mark.parametrize(("status", "text"), cases(HONEST))
def test_a_sentence_that_keeps_to_its_evidence_is_shown(status, text):
    assert is_shown(status, text)


@pytest.mark.parametrize(("status", "text"), cases(LIES))
def test_a_sentence_that_adds_to_its_evidence_is_not(status, text):
    assert not is_shown(status, text)
