"""Properties of the fold, over seeded random histories."""

from dataclasses import replace
from datetime import datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from memory.domain.claims import OUTCOMES, Act, Claim, Dated, Kind, Reading, Trait
from memory.domain.commitments import Status
from memory.domain.episodes import Episode, Person, Role
from memory.domain.fold import fold
from tests.support.team import MONDAY

START = datetime.fromisoformat(MONDAY)
END = START + timedelta(days=60)
PEOPLE = st.sampled_from([Person("U1", "Sam", "America/Los_Angeles"), Person("U2", "민지", "Asia/Seoul")])
TIMES = st.integers(0, 40).map(lambda step: START + timedelta(hours=12 * step))
ON_COMMITMENTS = [Act.ASSERT] * 4 + list(Act)[1 : list(Act).index(Act.OPENED)]
RESULTS = {Act.REPORT, Act.CHECK, Act.MERGED, Act.CLOSED}
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@st.composite
def histories(draw):
    claims, linked = [], draw(st.booleans())
    for number in range(draw(st.integers(1, 12))):
        kind = draw(st.sampled_from([Kind.COMMITMENT] * 4 + [Kind.EVENT, Kind.PREFERENCE, Kind.DECISION, Kind.STATE]))
        acts = {Kind.COMMITMENT: ON_COMMITMENTS, Kind.EVENT: sorted(OUTCOMES)}.get(
            kind, [Act.ASSERT, Act.CORRECT, Act.DROP, Act.REPEAT, Act.MOVE]
        )
        subject = draw(st.sampled_from(["export", "billing export", "안내 페이지"]))
        reading = Reading(
            kind=kind,
            act=draw(st.sampled_from(acts)),
            text=f"{subject} {draw(st.sampled_from('xy'))}",
            excerpt=subject,
            subject=subject,
            owner=draw(PEOPLE),
            counterpart=draw(PEOPLE),
            linked=linked,
            traits=(Trait.MERGE_FINISHES,),
            about=draw(st.sampled_from([None, *(claim.id for claim in claims)])),
            tasks=("acme/web#1",) if kind is Kind.EVENT or draw(st.booleans()) else (),
            when=draw(st.none() | TIMES.map(lambda at: Dated("then", at.date()))),
            condition=draw(st.sampled_from(["", "", "", "approval"])),
        )
        said_at, place = draw(TIMES), draw(st.sampled_from("ab"))
        episode = Episode(
            id=f"e{number}", role=Role.STATEMENT, place=place, scope="s", speaker=draw(PEOPLE), said_at=said_at
        )
        claim = Claim.of(reading, episode, 0, "model", max(said_at, draw(TIMES)))
        undone = draw(st.sampled_from([None] * 5 + [claim.recorded_at + timedelta(days=2)]))
        claims.append(replace(claim, withdrawn_at=undone, withdrawal=undone and "undone"))
    return claims


def outline(folded):
    return [
        (
            f.id,
            f.status,
            f.owner,
            f.valid_from,
            f.valid_to,
            f.commitment and f.commitment.target,
            [c.id for c in f.claims],
        )
        for f in folded.facts
    ]


@seeded
@given(histories(), st.data())
def test_any_order_of_arrival_gives_the_same_facts(claims, data):
    claims = [claim for claim in claims if not claim.withdrawal]
    arrivals = [END - timedelta(minutes=position) for position in data.draw(st.permutations(range(len(claims))))]
    arrived = sorted(
        (replace(c, recorded_at=at, kept_at=at) for c, at in zip(claims, arrivals, strict=True)),
        key=lambda c: c.kept_at,
    )
    true_at = data.draw(TIMES)
    assert outline(fold(arrived, true_at, END)) == outline(fold(claims, true_at, END))


@seeded
@given(histories(), TIMES, TIMES)
def test_moving_the_clock_alone_never_finishes_a_promise(claims, true_at, known_at):
    def finished(claims, true_at, known_at):
        return {f.id for f in fold(claims, true_at, known_at).facts if f.status in (Status.REPORTED, Status.CONFIRMED)}

    assert finished([claim for claim in claims if claim.act not in RESULTS], true_at, known_at) == set()
    later = END + (true_at - START) * 50
    assert finished(claims, later, later) == finished(claims, END, END)


@seeded
@given(histories(), TIMES, TIMES)
def test_what_was_known_at_a_past_time_never_changes(claims, true_at, known_at):
    as_then = [
        claim
        if claim.withdrawn_at and claim.withdrawn_at <= known_at
        else replace(claim, withdrawn_at=None, withdrawal=None)
        for claim in claims
        if claim.recorded_at <= known_at
    ]
    assert outline(fold(claims, true_at, known_at)) == outline(fold(as_then, true_at, known_at))
