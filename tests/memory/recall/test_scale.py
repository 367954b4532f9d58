"""What is left unread for speed changes no result."""

import asyncio
import math
import random
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
import sqlalchemy as sa
from falkordb.asyncio import FalkorDB
from graphiti_core.driver.falkordb_driver import FalkorDriver
from graphiti_core.search.search_filters import SearchFilters
from graphiti_core.search.search_utils import edge_fulltext_search, episode_fulltext_search

from memory.domain.audience import Viewer
from memory.domain.claims import OUTCOMES, Act, Claim, Kind, Reading, Trait
from memory.domain.episodes import Episode, Person, Role
from memory.domain.fold import fold
from memory.graph import index, keywords, store
from memory.graph.scores import highest
from memory.graph.vectors import Vectors, encode
from memory.journal.related_claims import related_claims, with_related_claims
from memory.journal.rows import Learning
from memory.journal.tables import ties
from memory.journal.ties import ties_of
from tests.support.team import MONDAY

START = datetime.fromisoformat(MONDAY)
END = START + timedelta(days=60)
PEOPLE = [Person("U1", "Sam"), Person("U2", "민지"), Person("U3", "Dana")]
ACTS = [Act.ASSERT] * 9 + [Act.REPORT, Act.ACCEPT, Act.OFFER] * 2 + list(Act)[: list(Act).index(Act.OPENED)]
SUBJECTS = ["it", "export", "billing exports", "kiln", "안내 페이지", "안내페이지", "내페", "페이지를", "키"]


def history(seed):
    """Any claim on any promise, by the reader or the rules, whether or not it makes sense."""
    chance, claims = random.Random(seed), []
    linked, shared = chance.choice([0, 0.5, 1]), chance.choice([0, 0.1, 0.4])
    subjects = ["", *chance.choices(SUBJECTS, k=chance.choice([1, 2, 9]))]
    tasked, threads = chance.choice([0, 0.2, 0.7]), chance.choice([2, 25, 25])

    def sometimes(share, values, otherwise=None):
        return chance.choice(values) if chance.random() < share else otherwise

    for number in range(chance.choice([4, 5, 6, 16])):
        ids = [f"gone{seed}", *(claim.id for claim in claims if claim.kind is Kind.COMMITMENT)]
        owner = chance.choice(PEOPLE[: 2 + seed % 2])
        event, subject, by_model = chance.random() < 0.1, chance.choice(subjects), chance.random() < linked
        reading = Reading(
            kind=Kind.EVENT if event else Kind.COMMITMENT,
            act=chance.choice([*sorted(OUTCOMES), Act.REVIEWED] if event else ACTS),
            text=sometimes(0.3, SUBJECTS, subject),
            excerpt="",
            subject=subject,
            owner=owner,
            counterpart=sometimes(shared, PEOPLE),
            linked=by_model and not event,
            traits=(chance.choice([Trait.MERGE_FINISHES, Trait.REVIEW]),),
            about=None if event else sometimes(0.6 if by_model else 0.1, ids),
            other=None if event else sometimes(0.1, ids),
            choices=tuple(chance.choices(ids, k=sometimes(0.1, [1, 2], 0))),
            tasks=sometimes(1 if event else tasked, [("acme/web#1",), ("acme/web#2",)], ()),
            condition=sometimes(0.2, ["approval"], ""),
            verb=sometimes(0.2, ["ship"], ""),
        )
        episode = Episode(
            id=f"e{seed}-{number}", role=Role.ACTION, place=f"{seed}{chance.choice('aaabc')}", scope="s",
            speaker=sometimes(shared, PEOPLE, owner), said_at=START + timedelta(hours=number + chance.randrange(6)),
            thread=f"{seed}-{chance.randrange(threads)}", in_reply=chance.random() < 0.6,
        )  # fmt: skip
        if seed % 3 == 0 and number < 2:  # it changes hands
            episode = replace(episode, place=f"{seed}a", speaker=PEOPLE[number], said_at=START - timedelta(2 - number))
            reading = replace(reading, kind=Kind.COMMITMENT, act=[Act.REQUEST, Act.ACCEPT][number], linked=True)
            reading, event = replace(reading, owner=PEOPLE[0], about=ids[-1]), False
        claim = Claim.of(reading, episode, 0, "tracker" if event else sometimes(0.1, ["person"], "model"), START)
        claims.append(replace(claim, replaces=() if event else sometimes(0.1, [(f"gone{seed}",)], ())))
        yield episode, claims[-1]


async def test_a_fold_of_the_tied_claims_gives_the_facts_of_a_fold_of_all(offline):
    memory, read, there = offline.daybook.services.memory, 0, 0
    for seed in range(400):
        said = list(history(seed))
        await asyncio.gather(*(memory.journal.record(one, [claim], START, Learning.DONE) for one, claim in said))
        view = memory.view(Viewer.of(f"{seed}a", f"{seed}b"))
        visible = [claim for _, claim in said if claim.place in view.viewer.places]
        whole = fold(visible, END, END)
        for claim in (claim for claim in visible if claim.kind is Kind.COMMITMENT):
            related = await with_related_claims(view, [claim])
            narrow, read, there = fold(related, END, END), read + len(related), there + len(visible)
            assert all(fact in whole.facts for fact in narrow.facts), seed
            assert narrow.fact_of(claim.id) == whole.fact_of(claim.id), seed
            assert narrow.doubts.get(claim.id) == whole.doubts.get(claim.id), seed
        for person in PEOPLE:
            narrow = fold(await related_claims(view, [Kind.COMMITMENT], [person.id]), END, END)
            own = [fact for fact in whole.facts if fact.owner == person and fact.first.kind is Kind.COMMITMENT]
            assert [f for f in narrow.facts if f.owner == person and f.first.kind is Kind.COMMITMENT] == own, seed
    assert read < there * 0.8


async def test_a_promise_is_read_without_its_owners_others_and_its_ties_go_with_it(offline):
    memory = offline.daybook.services.memory
    for words in ("I'll ship the export by Friday", "I'll fix the kiln by Friday", "I finished the export"):
        await offline.say("U1", words)
    view = await memory.everywhere()
    export, kiln, report = await view.claims(kinds=[Kind.COMMITMENT])
    assert set(await with_related_claims(view, [export])) == {export, report}
    await memory.forget([export.episode, report.episode])
    assert set(await memory.journal.database.values(sa.select(ties.c.key))) == ties_of(kiln)


def test_stored_ties_are_made_as_they_were():
    """If this fails, add a migration that makes the ties anew, and only then change the number."""
    assert sum(key for seed in range(20) for _, claim in history(seed) for key in ties_of(claim)) % 10**9 == 86364167


@pytest.mark.parametrize("share", [1, 0.1])
def test_keywords_score_as_plain_bm25_over_the_admitted_rows(share, monkeypatch):
    monkeypatch.setattr(keywords, "SEGMENT", 3000)
    chance, postings, lengths = random.Random(1), keywords.Postings(), []
    words, weights = [f"w{rank}" for rank in range(300)], [1 / rank for rank in range(1, 301)]
    texts = [chance.choices(words, weights, k=chance.randrange(20)) for _ in range(2000)]
    for start in range(0, 2000, 100):
        lengths += postings.add([" ".join(text) for text in texts[start : start + 100]], start)
    admitted = np.array([chance.random() < share for _ in range(1950)])
    rows = np.flatnonzero(admitted)
    held, usual = Counter(w for row in rows for w in set(texts[row])), np.mean([lengths[row] for row in rows])

    def score(word, text):
        rarity, times = math.log(1 + (len(rows) - held[word] + 0.5) / (held[word] + 0.5)), text.count(word)
        return rarity * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * len(text) / usual))

    for _ in range(40):
        asked = {*chance.choices(words, weights, k=4), "absent"}
        plain = np.array([sum(score(word, texts[row]) for word in asked) for row in rows])
        best, scores = keywords.Keywords(postings, asked, np.array(lengths, np.float32), admitted).best(10)
        assert admitted[best].all()
        assert scores[best] == pytest.approx(np.sort(plain[plain > 0])[::-1][:10], rel=1e-4)
        assert scores[rows] == pytest.approx(plain, rel=1e-4)


def test_among_many_vectors_the_closest_are_those_of_an_exact_scan_in_both_languages():
    """As an embedder's do, they share one direction, another for their language, and a third for their subject."""
    chance, count = np.random.default_rng(1), 70_000
    common, languages, subjects = (chance.standard_normal((n, 384), np.float32) for n in (1, 2, 30))
    korean, full = chance.random(count + 20) < 0.2, chance.standard_normal((count + 20, 384), np.float32)
    full += 2 * common + 0.7 * languages[korean * 1] + 0.7 * subjects[chance.integers(30, size=len(full))]
    full /= np.linalg.norm(full, axis=1, keepdims=True)
    vectors = Vectors()
    vectors.set(dict(enumerate(map(encode, full[:count]))))
    for share in (1, 0.5, 0.01):
        admitted, kept = chance.random(count) < share, []
        for query, in_korean in zip(full[count:], korean[count:], strict=True):
            compared = vectors.compare(query.tolist(), admitted, korean == in_korean)
            exact = full[:count] @ query
            assert admitted[compared.near].all() and len(compared.near) < count / 3
            for language in (korean[:count], ~korean[:count]):
                rows = np.flatnonzero(admitted & language)
                kept.append(np.isin(rows[highest(exact[rows], 10)], compared.near).mean())
            found = compared.near[highest(compared.cosines[compared.near], 10)]
            kept.append(np.isin(found, highest(exact * admitted, 10)).mean())
        assert np.reshape(kept, (-1, 3)).mean(axis=0).min() >= 0.98


async def test_a_large_graph_sheds_the_indexes_that_only_a_stock_client_reads_and_which_it_makes_again(
    offline, monkeypatch
):
    graph, indexed = offline.daybook.graph, "CALL db.indexes() YIELD properties WHERE 'fact' IN properties RETURN 1"
    await offline.say("U1", "The kiln is booked", "C2", id="kiln")
    assert await offline.hits("U1", "kiln") == ["kiln"] and await graph.run(indexed)
    for module in (store, index):
        monkeypatch.setattr(module, "LARGE", 1)
    await offline.say("U1", "The lathe is booked", "C2", id="lathe")
    assert sorted(await offline.hits("U1", "booked")) == ["kiln", "lathe"] and not await graph.run(indexed)
    driver = FalkorDriver(falkor_db=FalkorDB.from_url(graph.url), database=graph.name)
    await driver.build_indices_and_constraints()
    while await graph.run("CALL db.indexes() YIELD status WHERE status <> 'OPERATIONAL' RETURN 1"):
        await asyncio.sleep(0.01)
    for search in (edge_fulltext_search, episode_fulltext_search):
        assert len(await search(driver, "kiln", SearchFilters())) == 1
    await driver.close()
