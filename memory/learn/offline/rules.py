"""Reading without a model: plain first-person sentences, and no guess at anything else."""

import re
from collections.abc import Container
from dataclasses import replace
from datetime import date

from memory.domain.claims import Act, Dated, Kind, Reading
from memory.domain.dates import When, vague_words
from memory.domain.dates.when import View
from memory.domain.episodes import Episode
from memory.domain.matching import topic
from memory.domain.tasks import find_tasks
from memory.domain.words import keywords, sentences, stem
from memory.learn.offline import forms, verbs, vocabulary
from memory.learn.offline.clauses import clauses_of, has_predicate, is_past
from memory.learn.offline.dating import calendar_of, dated, dates_in, lies_after, outside_names, own_dates, placed
from memory.learn.offline.headings import find_headings
from memory.learn.offline.layout import layout_of
from memory.learn.offline.leads import split_lead
from memory.learn.offline.marks import is_unticked, tags_in
from memory.learn.offline.relayed import own_words
from memory.learn.offline.standup import read_part
from memory.learn.offline.traits import with_traits

PLAIN_LENGTH = 400
"""Longer sentences are not read, since the forms take more than linear time."""
_BEFORE_DATE = re.compile(r"(?:,? ?\b(?:by|on|until|till|through|to|from|before|for|at|since|the))*\s*$", re.I)
_AFTER_DATE = re.compile(r"^\s?(?:(?:전|중|안|내|이내)?(?:까지|으로|로|에서|에|부터)[는도]?|중|[은는])?(?=\s|,|$),?")
_HEDGE = re.compile(r"\b(?:maybe|probably|perhaps|hopefully|i think|i guess|i hope)\b", re.IGNORECASE)
_JOINED = re.compile(r",? (?:and|but) (?=i\b)|(?<=[었았했]고),? ", re.IGNORECASE)
# "After" is a wait only before a task's end: "after lunch" and "the crash after login" are not.
_AFTER_A_TASK = re.compile(
    r"\bafter (?:pr |issue )?\S*(?:#|/pull/|/issues/)\d+ (?:(?:is|gets|has been) \w+|lands|merges|ships|closes)\b"
    r"|^\S*(?:#|/pull/)\d+\S* (?:머지|병합)\S* ?(?:이?후|뒤|다음)에?(?= .*(?:게요|겠습니다)$)",
    re.IGNORECASE,
)


def read(episode: Episode, holidays: Container[date] = ()) -> list[Reading]:
    layout, calendar, text = layout_of(episode), calendar_of(episode, holidays), episode.text
    # A stated joke takes back all that came before it.
    meant = max((joke.start() for joke in vocabulary.JOKE.finditer(text)), default=0)
    readings: list[Reading] = []
    news = ""  # the sentence before, if it gave no fact of its own
    for sentence in layout.sentences:
        for words in _statements(text[sentence.start : sentence.end]):
            plain = sentence.end > meant and len(words) <= PLAIN_LENGTH
            reading = _read_sentence(words, news, episode, calendar, titled=sentence.titled) if plain else None
            readings += [reading] if reading else []
            tells = plain and not reading and has_predicate(words) and not vocabulary.FIRST_PERSON.search(words)
            news = words.rstrip(".!") if tells and not vocabulary.SMALL_TALK.search(words) else ""
    for part in layout.parts:
        items = [item for item in part.items if len(item.text) <= PLAIN_LENGTH and item.end > meant]
        readings += read_part(replace(part, items=items), episode, calendar)
    return list(map(with_traits, readings))


def leaves_unread(episode: Episode) -> bool:
    """Whether it has a sentence that is too long to be plain."""
    layout = layout_of(episode)
    said = [words for one in layout.sentences for words in _statements(episode.text[one.start : one.end])]
    return any(len(words) > PLAIN_LENGTH for words in (*said, *(i.text for part in layout.parts for i in part.items)))


def marked(episode: Episode) -> Episode:
    return replace(episode, standup=bool(find_headings(own_words(episode))), asks=bool(questions(episode)))


def questions(episode: Episode) -> str:
    return " ".join(filter(vocabulary.asks, sentences(episode.text))) if episode.addressed else ""


def _statements(sentence: str) -> list[str]:
    """The "I" of "Noor said I finished it and I'll send it" stays Noor's."""
    parts = _JOINED.split(sentence)
    relays = vocabulary.HEARSAY.search(parts[0][:PLAIN_LENGTH]) and vocabulary.FIRST_PERSON.search(parts[0])
    return [] if relays else parts


def _read_sentence(sentence: str, news: str, episode: Episode, calendar: View, *, titled: bool) -> Reading | None:
    lead, body = split_lead(re.sub(r"(?:[\s.!~ㅎㅋㅠ]|:[a-z_+]+:|[☀-➿🌀-🫿\ufe0f])+$", "", sentence), episode)
    unfinished = is_unticked(sentence) or (titled and not is_past(body)) or vocabulary.is_open_mark(tags_in(lead))
    body = re.sub(r"(?<=[었았했])고$", "습니다", body)
    body, reason = _take_reason(body)
    body, condition = _take_condition(body)
    ahead = dates_in(body, calendar)
    behind = dates_in(body, calendar, "past") if ahead else []
    other = _apart(body, outside_names(body, ahead))
    own = {
        Act.ASSERT: _apart(body, own_dates(body, ahead, calendar)),
        Act.REPORT: _apart(body, own_dates(body, behind, calendar, done=True)),
    }
    if forms.SOMEONE_ELSE.search(_apart(body, ahead)[0]):
        return None
    for form in forms.FORMS:
        bare, spans, dates, vague = own.get(form.act, other) if form.kind is Kind.COMMITMENT else other
        found = form.pattern.fullmatch(bare)
        if not found or form.date == ("never" if spans else "required"):
            continue
        # "금요일까지 요금제를 변경하겠습니다" promises a change; "금요일로 변경" moves a target.
        if form.act is Act.MOVE and form.date == "required" and not _is_destination(body, *spans[-1]):
            continue
        reading = _reading(form, found.groupdict(""), sentence, episode)
        if form.kind is Kind.COMMITMENT and (tags := tags_in(lead)):
            reading = replace(reading, text=f"{tags} {reading.text}", subject=f"{tags} {reading.subject}")
        elif (form.kind, form.act) == (Kind.COMMITMENT, Act.ASSERT) and dates and not topic(reading.subject):
            reading = _about(reading, news)
        if _vetoed(reading, episode, bare, condition) or (form.act is Act.REPORT and unfinished):
            return None
        if form.act is Act.REPORT and not is_past(body) and lies_after(body, calendar.today, calendar):
            return None
        reading = replace(reading, reason=reason, tasks=find_tasks(lead + body, episode.repository))
        if condition:
            reading = replace(reading, condition=condition, blockers=find_tasks(condition, episode.repository))
        if form.topic == forms.RETURN:
            return replace(reading, subject=reading.text, when=Dated("", calendar.today))
        if form.act is Act.RESUME:  # a date in it is no new target
            return reading
        if vague:
            return replace(reading, when=Dated(vague))
        if form.kind in (Kind.PROFILE, Kind.PREFERENCE):
            return replace(reading, starts=behind[0].first) if dates and behind else reading
        return _with_date(reading, body, dates, episode)
    return None


def _about(reading: Reading, matter: str) -> Reading:
    """A promise that names nothing, as "I'll fix it by Friday", is about what came just before it."""
    return replace(reading, text=f"{reading.text} ({matter})", subject=matter) if topic(matter) else reading


def _apart(body: str, dates: list[When]) -> tuple[str, list[tuple[int, int]], list[When], str | None]:
    """The sentence without these dates, where they stood, the dates, and the vague words that stand in for one."""
    vague = None if dates else vague_words(body)
    spans = [(at := body.index(vague), at + len(vague))] if vague else [(when.start, when.end) for when in dates]
    return forms.SELF.sub("", _without(body, spans)), spans, dates, vague


def _is_destination(body: str, start: int, end: int) -> bool:
    marked = re.search(r"\b(?:to|until|from|for)(?: the)? $", body[:start], re.IGNORECASE)
    return bool(marked) or body[end:].startswith(("로", "으로", "까지로"))


def _with_date(reading: Reading, body: str, dates: list[When], episode: Episode) -> Reading | None:
    if not dates:
        return reading
    if reading.act is Act.CORRECT:
        return dated(reading, dates[0])
    if len(dates) > 1 and reading.act is not Act.MOVE:
        # With two dates, only a marked deadline is certain.
        dates = [w for w in dates if body[: w.start].lower().endswith("by ") or body[w.end :].startswith("까지")]
        if len(dates) != 1:
            return None
    return None if _is_ahead(reading, dates[-1], episode) else placed(reading, dates[-1], body, episode)


def _is_ahead(reading: Reading, when: When, episode: Episode) -> bool:
    return reading.act is Act.REPORT and when.first > episode.speaker.local(episode.said_at).date()


def _reading(form: forms.Form, parts: dict[str, str], sentence: str, episode: Episode) -> Reading:
    what = parts.get("what", "").strip(" ,")
    subject = re.sub(
        r"(?<=\S)[을를은는](?=\s|$)", lambda m: m[0] if m[0] in "은는" and m.end() < len(what) else "", what
    )
    text, verb = subject, ""
    if word := parts.get("verb"):
        text, verb = f"{word} {what}", verbs.english(word)
    elif noun := parts.get("noun"):
        noun = re.sub(r"(?<=.)[을를]$", "", noun)
        text, verb = f"{subject} {noun}".strip(), stem(noun.lower())
    elif root := parts.get("root"):
        text, verb = f"{subject} {verbs.korean_noun(root)}".strip(), verbs.korean(root)
    if form.kind is Kind.PREFERENCE:
        head = re.split(r" (?:over|to|in|for|with|than) ", re.sub(r"^prefer (?:to )?|(?: 더)? 선호$", "", subject))[0]
        subject = head.split()[-1]
    return Reading(
        kind=form.kind,
        act=form.act,
        text=text or sentence,
        excerpt=sentence,
        owner=episode.speaker,
        subject=form.topic or subject,
        verb=verb,
        stands_alone=not verb or verb in keywords(forms.WORK_VERBS),
    )


def _vetoed(reading: Reading, episode: Episode, bare: str, condition: str) -> bool:
    sentence = reading.excerpt
    if reading.act is Act.CORRECT:
        return vocabulary.is_quoted(sentence, sentence) or not (episode.addressed or episode.in_reply)
    if reading.kind is not Kind.COMMITMENT:
        return bool(condition) or vocabulary.is_no_promise(sentence)
    named = bool(topic(reading.subject) or find_tasks(sentence, episode.repository))
    if reading.act is Act.ASSERT:
        hedged = forms.COURTESIES.search(bare) or forms.GUESS.search(sentence) or _HEDGE.search(bare)
        return not named or bool(hedged) or vocabulary.is_no_promise(sentence, reading.text)
    if condition or not (named or episode.addressed or episode.in_reply):
        return True
    unmeant = vocabulary.is_unmeant(sentence, sentence) or vocabulary.asks(sentence)
    if reading.act is Act.RESUME:
        return unmeant
    if reading.act is Act.REPORT:
        return any(vocabulary.is_no_completion(bare, part) for part in clauses_of(bare, bare)) or unmeant
    return unmeant or vocabulary.says(bare, vocabulary.NEGATION, vocabulary.WISH)


def _take_condition(body: str) -> tuple[str, str]:
    found = _AFTER_A_TASK.search(body)
    return (_AFTER_A_TASK.sub("", body, 1).strip(" ,"), found[0]) if found else vocabulary.split_condition(body)


def _take_reason(body: str) -> tuple[str, str]:
    found = forms.REASON.search(body)
    return (forms.REASON.sub("", body, 1), found["en"] or found["ko"]) if found else (body, "")


def _without(body: str, spans: list[tuple[int, int]]) -> str:
    """The sentence without its dates and the little words that carry them."""
    for start, end in reversed(spans):
        if not body[end:].startswith(("'s", "’s")):
            body = f"{_BEFORE_DATE.sub('', body[:start])} {_AFTER_DATE.sub('', body[end:])}"
    return " ".join(body.split()).strip(" ,")
