"""Any text, in every field that reaches the graph, stays text."""

import random

import pytest

from memory.domain.audience import Viewer
from memory.domain.claims import Kind, Reading
from memory.domain.episodes import Episode, Person, Role, digest
from memory.recall.recipes import ANSWER, Query
from tests.support.graph import differences_from_a_rebuild

PIECES = [
    *"\"'`\\\t\n\r\x01\x1f\x7f%$,:;|{}[]()*@#-/ \u00a0\u2028\u200b\ufeff",
    *('\\"', '","', '"],["', "\\u0000", "%22", "%5", "//", "/*", "null", "$rows", "CYPHER x=1", "ㅎ", "가", "🎉", "ß"),
]


def any_text(chance):
    return "".join(chance.choices(PIECES, k=chance.randint(1, 6)))


@pytest.mark.parametrize("seed", [1, 2])
async def test_every_record_is_found_by_its_own_place_whatever_its_fields_hold(offline, seed):
    chance, memory, now, places = random.Random(seed), offline.services.memory, offline.stage.clock(), {}
    for number in range(60):
        name, person, place, scope, thread, source, words, subject, relation, other = (
            any_text(chance) for _ in range(10)
        )
        speaker, text = Person(person, name), f"a{words} kiln {words}z"
        episode = Episode(
            id=digest(str(number)),
            role=Role.STATEMENT,
            place=f"user:{number}{place}",
            scope=scope,
            speaker=speaker,
            said_at=now,
            text=text,
            source=source,
            thread=thread,
            in_reply=bool(number % 2),
        )
        related = {"relation": (relation, other)} if number % 3 else {}
        claim = Reading(kind=Kind.CONCEPT, text=text, excerpt=text, owner=speaker, subject=subject, **related)
        await memory.record(episode, [claim])
        places[episode.place] = text
    await memory.index.catch_up()
    for place, text in places.items():
        found = await memory.view(Viewer.of(place)).recall(ANSWER, Query(text=f"kiln {any_text(chance)}"))
        assert found.complete and {item.text for item in found.evidence} == {text}
    assert await differences_from_a_rebuild(offline.daybook) == []


@pytest.mark.parametrize("name", ['Lee "Q" Park', "back\\slash", "tab\there", "nul\x00", "half \ud83d"])
async def test_an_odd_name_stops_nobodys_search(offline, name):
    await offline.play(users=[{"id": "U7", "name": "x"}])
    await offline.slack.put_user("U7", name=name)
    await offline.say("U7", "The glaze is drying", "C2", id="glaze")
    assert await offline.hits("U1", "glaze") == ["glaze"]
