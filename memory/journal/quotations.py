"""A person's words inside a colleague's message, which go when that person is forgotten."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby

import sqlalchemy as sa

from memory.domain.episodes import Episode, Role, Via
from memory.domain.transcripts import turns_of
from memory.domain.words import RUN, fold_case, sentences
from memory.journal.erasure import erase_passages
from memory.journal.tables import COPY, EPISODE, episodes, uses
from memory.sql.database import Database

LEAST_WORDS, LEAST_SYLLABLES, PAGE = 3, 5, 2000
_QUOTED = re.compile(
    r"^>>>(?s:.*)|^[ \t]*>.*|```(?s:.*?)```|\"[^\"\n]+\"|“[^“”]+”|「[^「」]+」|‘[^‘\n]+’|(?<!\w)'.+?'(?![A-Za-z])",
    re.MULTILINE,
)


async def unquote(database: Database, said: Sequence[Episode]) -> None:
    """`said` is one person's messages, oldest first."""
    if not said:
        return
    person, after = said[0].speaker, ""
    theirs = "\n".join(f" {_words(message.text)} " for message in said)
    whole = {_words(sentence) for message in said for sentence in sentences(message.text)}
    names = {fold_case(message.speaker.name) for message in said}
    others = sa.select(episodes.c.body).where(
        episodes.c.speaker != person.id,
        episodes.c.said_at >= said[0].said_at,
        episodes.c.role.in_([Role.STATEMENT, Role.REQUEST]),
    )
    while page := await database.values(others.where(episodes.c.id > after).order_by(episodes.c.id).limit(PAGE)):
        for message in map(EPISODE.validate_json, page):
            named = person in message.mentions or any(name in fold_case(message.text) for name in names)
            passages = [*_matching(_QUOTED.findall(message.text), lambda words: f" {words}" in theirs)]
            # With no marks, only their name tells a quotation from the same sentence said by two people.
            passages += _matching(re.split(r"(?<=:) ", message.text) if named else (), whole.__contains__)
            if passages:
                await database.transact(erase_passages, message.id, passages)
            after = message.id


async def erase_turns(database: Database, names: Collection[str]) -> None:
    """What shared files have under a label with one of these names. A turn may go on in the next passage."""
    copies = sa.select(uses.c.episode).where(uses.c.source.startswith(COPY))
    bodies = await database.values(sa.select(episodes.c.body).where(episodes.c.id.in_(copies)).order_by(episodes.c.id))
    passages = (episode for episode in map(EPISODE.validate_json, bodies) if episode.via is Via.FILE)
    for _, file in groupby(passages, lambda passage: (passage.part_of, passage.copy_of)):
        lines = [(passage.id, line) for passage in file for line in passage.text.split("\n")]
        marked = zip(lines, turns_of(names, [line for _, line in lines]), strict=True)
        turns = defaultdict[str, list[str]](list)
        for (key, theirs), run in groupby(marked, lambda pair: (pair[0][0], pair[1])):
            if theirs:
                turns[key].append("\n".join(line for (_, line), _ in run))
        for key, found in turns.items():
            await database.transact(erase_passages, key, sorted(found, key=len, reverse=True))


def _matching(passages: Sequence[str], is_theirs: Callable[[str], bool]) -> Iterator[str]:
    for sentence in (sentence for passage in passages for sentence in sentences(passage)):
        words = _words(sentence)
        telling = len(words.split()) >= LEAST_WORDS or len(re.findall("[가-힣]", words)) >= LEAST_SYLLABLES
        if telling and is_theirs(words):
            yield sentence


def _words(text: str) -> str:
    return " ".join(RUN.findall(fold_case(text)))
