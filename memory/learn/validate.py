"""The validator: a model's candidate becomes a reading only if the message bears it out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from memory.domain.claims import Act, Dated, Kind, Reading
from memory.domain.dates import Lean, When
from memory.domain.episodes import Episode, Person
from memory.domain.facts import Fact
from memory.domain.tasks import find_tasks
from memory.domain.words import coverage, keywords, widen
from memory.learn import vocabulary
from memory.learn.dating import dated, dates_in, lean_of, names_an_end
from prompts.extract import Candidate

_ANY_KIND = frozenset({Act.ASSERT, Act.CORRECT, Act.DROP})
_AS_SUBJECT = r"(?:\s?님?(?:이|가|은|는|께서)\s|['’]ll| (?:will|is|has|\w+ed)\b)"


class VetoError(Exception):
    """Names the rule that a candidate broke, and holds none of its words."""


@dataclass(frozen=True)
class Context:
    """All that the model was shown."""

    episode: Episode
    thread: Sequence[Episode]
    known: Mapping[str, Fact]

    @property
    def people(self) -> dict[str, Person]:
        said = (*self.thread, self.episode)
        everyone = [fact.owner for fact in self.known.values()] + [p for e in said for p in (*e.mentions, e.speaker)]
        return {person.id: person for person in everyone}


def validate(candidate: Candidate, context: Context) -> Reading:
    episode, kind, act = context.episode, Kind(candidate.kind), Act(candidate.act)
    excerpt = candidate.excerpt.strip()
    _require(bool(excerpt) and excerpt in episode.text, "excerpt")
    _require(bool(candidate.text.strip()) and (kind is Kind.COMMITMENT or act in _ANY_KIND), "shape")
    _require(act is not Act.BLOCK or bool(candidate.condition), "shape")
    _require(
        all(words in episode.text for words in (candidate.condition, candidate.criterion, candidate.reason)),
        "quote",
    )
    about = context.known.get(candidate.about)
    _require(not candidate.about or (about is not None and about.kind is kind), "about")
    _check_mood(candidate, episode.text, excerpt)
    _check_wording(candidate, context)
    owner = _owner(candidate, context, about)
    counterpart = about.owner if about and act is Act.ACCEPT else context.people.get(candidate.counterpart)
    _require(act not in (Act.OFFER, Act.ACCEPT) or counterpart not in (None, episode.speaker), "counterpart")
    blockers = find_tasks(candidate.condition, episode.repository)
    tasks = find_tasks(f"{excerpt}\n{candidate.text}", episode.repository)
    reading = Reading(
        kind=kind,
        act=act,
        text=candidate.text.strip(),
        excerpt=excerpt,
        owner=owner,
        subject=candidate.subject.strip(),
        about=about.id if about else None,
        tasks=tuple(task for task in tasks if task not in blockers),
        condition=candidate.condition,
        blockers=blockers,
        criterion=candidate.criterion if owner == episode.speaker else "",
        reason=candidate.reason,
        counterpart=counterpart if act in (Act.OFFER, Act.ACCEPT) else None,
        confidence=candidate.confidence,
        borrowed=_borrowed(candidate, context),
    )
    return _with_dates(reading, candidate, context)


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise VetoError(rule)


def _check_mood(candidate: Candidate, text: str, excerpt: str) -> None:
    if candidate.act in ("report", "check", "unblock") or candidate.kind == "event":
        _require(not vocabulary.is_no_completion(text, excerpt), "not a completion")
    elif (candidate.kind, candidate.act) == ("commitment", "assert"):
        _require(not vocabulary.is_no_promise(text, excerpt), "not a promise")
    elif candidate.kind not in ("question", "idea") and candidate.act not in ("offer", "correct"):
        _require(not vocabulary.is_unmeant(text, excerpt), "not meant")


def _check_wording(candidate: Candidate, context: Context) -> None:
    """The text may rephrase what was said, but not bring in other numbers, dates or matters."""
    said = "\n".join(
        [episode.text for episode in (context.episode, *context.thread)]
        + [fact.text for fact in context.known.values()]
    )
    words = keywords(candidate.text)
    _require(not words or coverage(words, said) >= 0.5, "text")
    _require(set(re.findall(r"\d+", candidate.text)) <= set(re.findall(r"\d+", said)), "number")
    _require(all(when.words in said for when in dates_in(candidate.text, context.episode)), "date")


def _borrowed(candidate: Candidate, context: Context) -> tuple[str, ...]:
    foreign = keywords(f"{candidate.text} {candidate.subject} {candidate.when}") - keywords(context.episode.text)
    sources = [(said.id, said.text) for said in context.thread]
    sources += [(fact.first.episode, f"{fact.text} {fact.first.subject}") for fact in context.known.values()]
    return tuple(sorted({key for key, text in sources if coverage(foreign, text)}))


def _owner(candidate: Candidate, context: Context, about: Fact | None) -> Person:
    speaker = context.episode.speaker
    if candidate.act == "accept":
        return speaker
    if about and about.commitment and candidate.act == "check":
        return about.owner
    owner = context.people.get(candidate.owner)
    if owner is None:
        raise VetoError("owner")
    sentence = widen(context.episode.text, candidate.excerpt.strip())
    clause = vocabulary.main_clause(sentence, candidate.excerpt.strip())
    first_person = vocabulary.FIRST_PERSON.search(candidate.excerpt)
    if owner == speaker:
        names_another = _is_subject([person for person in context.people.values() if person != speaker], clause)
        personal = candidate.kind in ("commitment", "state", "preference", "profile")
        doer = personal and candidate.act in ("assert", "report") and not candidate.condition
        _require(bool(first_person) or not (doer and names_another), "owner")
    else:
        named = owner.name.casefold() in sentence.casefold()
        _require(named or (about is not None and about.owner == owner), "owner")
        _require(not first_person or candidate.act in ("check", "resume") or _is_subject([owner], clause), "owner")
    _require(about is None or about.commitment is None or about.owner == owner, "owner")
    return owner


def _is_subject(people: Sequence[Person], clause: str) -> bool:
    return any(re.search(rf"(?:^|\s)@?{re.escape(p.name)}{_AS_SUBJECT}", clause, re.IGNORECASE) for p in people)


def _with_dates(reading: Reading, candidate: Candidate, context: Context) -> Reading:
    if candidate.since and reading.kind is not Kind.COMMITMENT:
        lean: Lean = "future" if reading.kind is Kind.STATE and candidate.when else "past"
        start = _resolve(candidate.since, reading, context, lean)
        reading = replace(reading, starts=start[0].first if start else None)
    if not candidate.when:
        return reading
    found = _resolve(candidate.when, reading, context, lean_of(reading))
    if found is None:
        return replace(reading, when=Dated(candidate.when))
    when, text = found
    if lean_of(reading) == "past":
        _require(when.first <= context.episode.speaker.local(context.episode.said_at).date(), "date")
    return dated(reading, when, until=bool(reading.starts) or names_an_end(text, when))


def _resolve(words: str, reading: Reading, context: Context, lean: Lean) -> tuple[When, str] | None:
    """Read the quoted words where they stand, so that "Tuesday" cut from "next Tuesday" keeps its week."""
    episode = context.episode
    sentence = widen(episode.text, reading.excerpt)
    places = [(text, episode) for text in (widen(episode.text, reading.excerpt, vocabulary.CLAUSE_END), sentence)]
    if not dates_in(sentence, episode):
        places += [(said.text, said) for said in (episode, *reversed(context.thread))]
    for text, said in places:
        if (start := text.find(words)) >= 0:
            dates = [
                when for when in dates_in(text, said, lean) if when.start < start + len(words) and start < when.end
            ]
            return (dates[-1], text) if dates else None
    raise VetoError("date")
