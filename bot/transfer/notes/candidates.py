"""Candidates from a file, checked against the note that they claim to come from."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bot.core.errors import BadInputError
from bot.core.textfile import read_text
from bot.transfer.notes.dates import without_guessed_dates
from bot.transfer.notes.note import MOST_BYTES, Note, squeeze
from memory.domain.claims import Dated, Kind, Reading, day_start
from memory.domain.dates import find_dates
from memory.domain.episodes import Person
from memory.domain.tasks import find_tasks
from memory.learn.offline.dating import has_just_passed
from memory.learn.offline.traits import with_traits
from memory.redact import redact
from prompts.notes import Proposal, Relation

Candidate = Proposal | Relation
LONGEST = 2000
_NEXT_ANSWER = re.compile(r'\{\s*"(?:candidates|relations)"')


def read_candidates(path: Path) -> Iterator[Candidate | str]:
    """A string is the fault of one candidate. The JSON may lie in a code fence, with a chat's words around it."""
    text = read_text(path, MOST_BYTES)
    fence = re.search(r"```[\w ]*\s*(?=\{)", text)
    start = max(text.find("{", fence.end() if fence else 0), 0)
    while True:
        try:
            data, end = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise BadInputError(f"{path}: not valid JSON ({error})") from None
        yield from _candidates(path, data)
        if not (more := _NEXT_ANSWER.search(text, end)):  # a chat may answer once for each note
            return
        start = more.start()


def _candidates(path: Path, data: Any) -> Iterator[Candidate | str]:
    if (
        not isinstance(data, dict)
        or not isinstance(data.get("candidates"), list)
        or not isinstance(data.get("relations") or [], list)
    ):
        raise BadInputError(f'{path}: expected {{"candidates": [...], "relations": [...]}}')
    for key, shape in (("candidates", Proposal), ("relations", Relation)):
        for number, entry in enumerate(data.get(key) or (), 1):
            try:
                yield shape.model_validate(_tidy(entry) if isinstance(entry, dict) else entry)
            except ValidationError as error:
                fault = error.errors()[0]
                yield f"{key[:-1]} {number}: {'.'.join(map(str, fault['loc'])) or 'shape'}: {fault['msg']}"


def _tidy(entry: dict[str, Any]) -> dict[str, Any]:
    choices = (key for key in ("kind", "confidence") if isinstance(entry.get(key), str))
    plain = {key: unicodedata.normalize("NFKC", entry[key]).strip(" .") for key in choices}
    return {key: value for key, value in entry.items() if value is not None} | plain


def by_note(candidates: Iterable[Candidate], notes: Sequence[Note]) -> dict[Path, list[Candidate]]:
    """Each goes to the first note that has its excerpt. A line that several repeat comes once for each of them."""
    text, starts = "\n".join(note.flat for note in notes), [0, *accumulate(len(note.flat) + 1 for note in notes)]
    found: dict[Path, list[Candidate]] = {note.path: [] for note in notes}
    onward: dict[str, int] = {}
    for candidate in candidates:
        excerpt, key = _clean(candidate.excerpt), repr(candidate)
        if (at := text.find(excerpt, onward.get(key, 0))) < 0 and key in onward:
            at = text.find(excerpt)
        number = bisect_right(starts, max(at, 0)) - 1
        onward[key] = starts[number + 1]
        found[notes[number].path].append(candidate)
    return found


def reading_of(candidate: Candidate, note: Note, author: Person, holidays: Container[date]) -> Reading:
    """Raises ValueError with the cause."""
    excerpt = _clean(candidate.excerpt)
    if not excerpt or excerpt not in note.flat:
        raise ValueError("its excerpt is not in the note")
    if isinstance(candidate, Relation):
        subject = _clean(candidate.source)
        relation = _clean(candidate.type).lower().replace(" ", "_"), _clean(candidate.to)
        if not all((subject, *relation)):
            raise ValueError("its from, type or to is empty")
        reading = Reading(
            kind=Kind.CONCEPT,
            text=" ".join((subject, *relation)),
            excerpt=excerpt,
            owner=author,
            subject=subject,
            relation=relation,
            facet=" ".join(relation),
        )
    else:
        name, text = _clean(candidate.owner), _clean(candidate.text)
        reading = Reading(
            kind=Kind(candidate.kind),
            text=text,
            excerpt=excerpt,
            subject=_clean(candidate.subject),
            owner=owner_named(name, author),
            tasks=find_tasks(excerpt),
            reason=_clean(candidate.reason)[:LONGEST],
            confidence=candidate.confidence,
        )
        if reading.kind in (Kind.COMMITMENT, Kind.STATE):
            reading = replace(reading, when=_when(_clean(candidate.when), excerpt, note, author, holidays))
    if not reading.text or max(len(reading.text), len(excerpt)) > LONGEST:
        raise ValueError(f"a text is empty, or longer than {LONGEST} characters")
    return with_traits(reading if note.dated or not reading.when else without_guessed_dates(reading))


def owner_named(name: str, author: Person) -> Person:
    mine = name.casefold() in ("", "i", "me", "나", "저", author.name.casefold())
    return author if mine else Person(f"name:{name.casefold()}", name, author.zone)


def _when(words: str, excerpt: str, note: Note, author: Person, holidays: Container[date]) -> Dated | None:
    if words not in excerpt and words not in note.flat:
        raise ValueError("its date is not in the note")
    find = partial(find_dates, now=day_start(note.day, author.zone), holidays=holidays)
    dates = (words in excerpt and find(excerpt)) or find(words)
    dates = [when for when in dates if when.words in words or words in when.words]
    if not words and len({when.due for when in dates}) > 1:
        return None  # which of them is the deadline would be a guess
    if not dates:
        return Dated(words) if words else None
    ahead = dates[-1]
    overdue = (when for when in find(ahead.words, lean="past") if has_just_passed(ahead.first, when.first, note.day))
    when = next(overdue, ahead)
    return Dated(when.words, when.due, when.at)


def _clean(text: str) -> str:
    return redact(squeeze(text.replace("\0", "").encode(errors="replace").decode()))
