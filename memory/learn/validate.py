"""The validator: a model's candidate becomes a reading only if the message bears it out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from memory.domain.claims import Act, Dated, Kind, Reading
from memory.domain.dates import Lean, When
from memory.domain.episodes import Episode, Person
from memory.domain.facts import Fact
from memory.domain.tasks import find_tasks
from memory.domain.words import HANGUL, coverage, keywords, pattern, widen
from memory.learn.offline import vocabulary
from memory.learn.offline.clauses import PAST, has_predicate, predicate
from memory.learn.offline.dating import dates_in, is_denied, lean_of, lies_ahead, placed
from memory.learn.offline.standup import HEADING
from prompts.extract import Candidate

_ANY_KIND = frozenset({Act.ASSERT, Act.CORRECT, Act.DROP})
_AS_SUBJECT = r"(?:\s?님?(?:이|가|은|는|께서)\s|['’]ll| (?:will|is|has|\w+ed)\b)"
_COMMAND = re.compile(r"[A-Za-z]+ (?:the|a|an|our|my|this|it)\b")
_CHANGES = {
    "drop": pattern(
        r"cancel|drop|abandon|scrap|giv\w+ up|kill|shelv|withdraw", r"취소|철회|포기|중단|접[지을]|드[랍롭]"
    ),
    "move": pattern(r"mov|postpon|push|delay|slip|reschedul|chang", r"미[루룹룰뤄뤘]|연기|변경|옮|바[꾸꿉뀌]|늦[추춥]"),
}
_SHORT_REPLY = 5
"""The most keywords of a reply that leaves its task to the thread."""


class VetoError(Exception):
    """Names the rule that a candidate broke, and holds none of its words."""


@dataclass(frozen=True)
class Context:
    """All that the model was shown."""

    episode: Episode
    thread: Sequence[Episode]
    known: Mapping[str, Fact]

    @property
    def words(self) -> str:
        return "\n".join(
            [*(said.text for said in (self.episode, *self.thread)), *(f.text for f in self.known.values())]
        )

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
    clause = vocabulary.main_clause(episode.text, excerpt, candidate.text)
    _check_mood(candidate, episode, excerpt, clause)
    _check_figures(candidate, context)
    if (kind, act) == (Kind.COMMITMENT, Act.ASSERT) and not candidate.condition:
        candidate = candidate.model_copy(update={"condition": vocabulary.split_condition(clause)[1]})
    owner = _owner(candidate, context, about)
    candidate = _reworded(candidate, context, excerpt, clause)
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


def _check_mood(candidate: Candidate, episode: Episode, excerpt: str, clause: str) -> None:
    said = (episode.text, excerpt, candidate.text)
    if candidate.act == "report":
        undone = vocabulary.is_no_completion(*said) or _is_to_do(clause, episode.text)
        _require(not undone and not lies_ahead(clause, episode), "not a completion")
    elif candidate.act in ("check", "unblock"):
        _require(not vocabulary.is_no_check(*said) and not lies_ahead(clause, episode), "not a completion")
    elif candidate.kind == "event":
        _require(not vocabulary.is_no_event(*said) and not lies_ahead(clause, episode), "not a completion")
    elif candidate.kind == "commitment" and candidate.act in ("assert", "accept"):
        _require(not vocabulary.is_no_promise(*said), "not a promise")
    elif candidate.kind not in ("question", "idea") and candidate.act not in ("offer", "correct"):
        _require(not vocabulary.is_unmeant(*said), "not meant")
        _require(candidate.act not in _CHANGES or not _denies(candidate.act, clause), "not meant")


def _denies(act: str, clause: str) -> bool:
    """Whether the change itself is negated or only mooted. "I'm not doing it" still drops a promise."""
    head = predicate(vocabulary.split_condition(clause)[0])
    negated = vocabulary.NEGATION.search(head) and _CHANGES[act].search(head)
    return bool(negated or vocabulary.WISH.search(head))


def _is_to_do(clause: str, text: str) -> bool:
    """With no past tense: a command, or an item under a stand-up's "today"."""
    heading = next(reversed(list(HEADING.finditer(text, 0, text.index(clause) + len(clause)))), None)
    listed = heading["today"] if heading else _COMMAND.match(clause) and not has_predicate(clause)
    return bool(listed) and not PAST.search(clause)


def _check_figures(candidate: Candidate, context: Context) -> None:
    _require(set(re.findall(r"\d+", candidate.text)) <= set(re.findall(r"\d+", context.words)), "number")
    _require(all(when.words in context.words for when in dates_in(candidate.text, context.episode)), "date")


def _reworded(candidate: Candidate, context: Context, excerpt: str, clause: str) -> Candidate:
    """A text that strays from what was said, or turns its sense round, gives way to the words themselves."""
    if candidate.kind != "commitment" and candidate.act != "drop":
        denials = {bool(vocabulary.ANY_NEGATION.search(words)) for words in (clause, candidate.text)}
        if len(denials) > 1:
            return candidate.model_copy(update={"text": clause})
    words = keywords(candidate.text)
    translated = _may_translate(candidate, context) and len(keywords(excerpt)) <= _SHORT_REPLY
    if not words or coverage(words, context.words) >= 0.5 or translated:
        return candidate
    # Other kinds name their topic freely, as "answer length"; a commitment is found again by its subject.
    strays = candidate.kind == "commitment" and coverage(keywords(candidate.subject), context.words) < 0.5
    return candidate.model_copy(update={"text": excerpt, "subject": excerpt if strays else candidate.subject})


def _may_translate(candidate: Candidate, context: Context) -> bool:
    return any(bool(HANGUL.search(said.text)) != bool(HANGUL.search(candidate.text)) for said in context.thread)


def _borrowed(candidate: Candidate, context: Context) -> tuple[str, ...]:
    foreign = keywords(f"{candidate.text} {candidate.subject} {candidate.when}") - keywords(context.episode.text)
    sources = [(said.id, said.text) for said in context.thread]
    sources += [(fact.first.episode, f"{fact.text} {fact.first.subject}") for fact in context.known.values()]
    found = {key for key, text in sources if coverage(foreign, text)}
    # A translated word cannot be traced to its message, so forgetting any of them has to reach it.
    if foreign and coverage(foreign, context.words) < 1 and _may_translate(candidate, context):
        found |= {said.id for said in context.thread}
    return tuple(sorted(found))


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
    clause = vocabulary.main_clause(context.episode.text, candidate.excerpt.strip(), candidate.text)
    first_person = vocabulary.FIRST_PERSON.search(candidate.excerpt)
    if owner == speaker:
        names_another = _is_subject([person for person in context.people.values() if person != speaker], clause)
        personal = candidate.kind in ("commitment", "state", "preference", "profile")
        doer = personal and candidate.act in ("assert", "report") and not candidate.condition
        _require(bool(first_person) or not (doer and names_another), "owner")
    else:
        named = owner.name.partition(" ")[0].casefold() in sentence.casefold()
        _require(named or (about is not None and about.owner == owner), "owner")
        _require(not first_person or candidate.act in ("check", "resume") or _is_subject([owner], clause), "owner")
    _require(about is None or about.commitment is None or about.owner == owner, "owner")
    return owner


def _is_subject(people: Sequence[Person], clause: str) -> bool:
    names = {name for person in people for name in (person.name, person.name.partition(" ")[0])}
    return any(re.search(rf"(?:^|\s)@?{re.escape(name)}{_AS_SUBJECT}", clause, re.IGNORECASE) for name in names)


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
    _require(not is_denied(text, when), "date")
    if reading.kind is Kind.COMMITMENT and reading.act in (Act.ASSERT, Act.MOVE) and when.words in context.episode.text:
        holder, _ = vocabulary.split_condition(vocabulary.main_clause(text, when.words))
        _require(not vocabulary.says(holder, vocabulary.NEGATION), "date")
    return placed(reading, when, text, context.episode)


def _resolve(words: str, reading: Reading, context: Context, lean: Lean) -> tuple[When, str] | None:
    """Read the quoted words where they stand, so that "Tuesday" cut from "next Tuesday" keeps its week."""
    episode = context.episode
    sentence = widen(episode.text, reading.excerpt)
    places = [
        (text, episode) for text in (vocabulary.main_clause(episode.text, reading.excerpt, reading.text), sentence)
    ]
    if all(sentence.startswith(("'s", "’s"), when.end) for when in dates_in(sentence, episode)):
        places += [(said.text, said) for said in (episode, *reversed(context.thread))]
    for text, said in places:
        if (start := text.find(words)) >= 0:
            dates = [
                when for when in dates_in(text, said, lean) if when.start < start + len(words) and start < when.end
            ]
            return (dates[-1], text) if dates else None
    raise VetoError("date")
