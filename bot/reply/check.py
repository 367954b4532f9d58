"""The reply check: a model's sentence is shown only if its evidence bears it out."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from bot.reply import Row, Span, row
from bot.reply.catalogue import Voice
from bot.reply.plain import links, plain, standing, task_link
from bot.reply.sheet import Sheet, describe
from memory.domain.commitments import Status
from memory.domain.dates import When, find_dates
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import HANGUL, coverage, keywords, stem
from memory.learn import verbs, vocabulary
from memory.recall.evidence import Evidence, Said, identity, words_of
from prompts import as_json
from prompts.answer import Sentence

_DONE = vocabulary.pattern(
    r"\b(?:done|finished|completed?|shipped|delivered|launched|is live|went (?:live|out))\b",
    r"완료|끝[났냈]|마쳤",
)
_VERIFIED = vocabulary.pattern(r"\b(?:confirmed|verified)\b", r"확인[됐했되됨]")
_EARLIER = vocabulary.pattern(
    r"\b(?:first|original(?:ly)?|initial(?:ly)?|earlier|was)\b", r"처음|원래|최초|당초|기존|였|이었"
)
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_LONGEST = 1000


def checked(
    sentences: Sequence[Sentence],
    sheet: Sheet,
    voice: Voice,
    days: Collection[date] = (),
    *,
    listed: bool = False,
) -> tuple[list[Row], list[str]]:
    """Rows, and the ids of their evidence. A sentence that fails gives way to its evidence, plainly rendered.

    `days` may be named though no evidence holds them. With `listed`, the reply lists the evidence anyway.
    """
    rows: list[Row] = []
    shown: dict[str, None] = {}
    for sentence in sentences:
        cited = [sheet.items[label] for label in dict.fromkeys(sentence.evidence) if label in sheet.items]
        fresh = [item for item in cited if identity(item) not in shown]
        if holds(sentence, sheet, voice, days):
            notes = [span for item in cited for span in _citation(item, voice, label=item in fresh and not listed)]
            rows.append(row("text", *emphasis(sentence.text), *notes))
        elif not listed:
            rows += [plain(item, voice) for item in fresh]
        shown |= dict.fromkeys(map(identity, cited))
    return rows, list(shown)


def emphasis(text: str) -> list[Span]:
    """A model's `**bold**` as a style, which also works where Korean touches the marker."""
    return [Span(part, bold=bool(number % 2)) for number, part in enumerate(re.split(r"\*\*(.+?)\*\*", text))]


def holds(sentence: Sentence, sheet: Sheet, voice: Voice, days: Collection[date] = ()) -> bool:
    if not sentence.evidence or not sheet.items.keys() >= set(sentence.evidence) or len(sentence.text) > _LONGEST:
        return False
    text, cited = sentence.text.replace("**", ""), [sheet.items[label] for label in sentence.evidence]
    source = as_json([describe(item) for item in cited])
    strangers = {name for item in sheet.items.values() for name in _names(item) if name not in source} - {
        voice.reader.name
    }
    return (
        _status_holds(sentence.status, text, cited)
        and _dates_and_numbers_hold(text, cited, source, voice, days)
        and not any(re.search(rf"(?<!\w){re.escape(name)}(?![A-Za-z])", text) for name in strangers)
        and all(url in source for url in re.findall(r"https?://[!-~]*[\w/]", text, re.ASCII))
        and any(_is_about(text, item) for item in cited)
    )


def _status_holds(asserted: str, text: str, cited: list[Evidence]) -> bool:
    promises = [item for item in cited if isinstance(item, Fact) and item.status]
    if not promises:
        reports = any(isinstance(item, Fact) and item.first.act == "report" for item in cited)
        finished = any(isinstance(item, Task) and item.state in ("merged", "closed") for item in cited)
        if not (asserted == "none" or (asserted, True) in (("reported", reports), ("confirmed", finished))):
            return False
    elif asserted != "none" and asserted not in {promise.status for promise in promises}:
        return False
    unfinished = [p.text for p in promises if p.status not in (Status.REPORTED, Status.CONFIRMED)]
    unfinished += [f"merge close 머지 {t.title}" for t in cited if isinstance(t, Task) and t.state == "open"]
    for clause in vocabulary.CLAUSE_END.split(text):
        if clause.strip() and not vocabulary.NEGATION.search(clause) and not vocabulary.PLAN.search(clause):
            if any(_DONE.search(clause) or _in_the_past(clause) & keywords(work) for work in unfinished):
                return False
            if _VERIFIED.search(clause) and any(promise.status is not Status.CONFIRMED for promise in promises):
                return False
    return True


def _in_the_past(clause: str) -> set[str]:
    english = (word for word in re.findall(r"[a-z]+", clause.lower()) if word.endswith("ed") or word in verbs.IRREGULAR)
    return {
        *map(verbs.english, english),
        *map(stem, re.findall(r"([가-힣]{2,}?)(?:했|됐|되었|하였)", clause)),
    }


def _dates_and_numbers_hold(
    text: str, cited: list[Evidence], source: str, voice: Voice, days: Collection[date]
) -> bool:
    known = {
        *days,
        *map(date.fromisoformat, _ISO_DAY.findall(as_json([_dates_only(item) for item in cited]))),
    }
    for item in cited:
        if isinstance(item, Said):
            said = item.episode.speaker.local(item.episode.said_at)
            known |= {day for when in find_dates(item.text, said) for day in (when.first, when.last)}
    now, rest, named = voice.reader.local(voice.now), text, set[date]()
    for ahead, behind in zip(find_dates(text, now, "future"), find_dates(text, now, "past"), strict=False):
        meant = {day for day in known if _may_mean(ahead, behind, day)}
        if not meant or (ahead.at and f"{ahead.at:%H:%M}" not in source and ahead.words not in source):
            return False
        named |= meant
        rest = rest.replace(ahead.words, " ")
    for commitment in (item.commitment for item in cited if isinstance(item, Fact) and item.commitment):
        old = {target.when.day for target in commitment.targets} - {commitment.target.day}
        if named & old and commitment.target.day not in named and not _EARLIER.search(text):
            return False
    return set(re.findall(r"\d+", rest)) <= set(re.findall(r"\d+", _ISO_DAY.sub("", source)))


def _dates_only(item: Evidence) -> object:
    """What code wrote of an item. People's own words may hold something that only looks like a date."""
    entry = describe(item)
    history = entry.get("history")
    steps = [(step.get("on"), step.get("for")) for step in history] if isinstance(history, list) else []
    return [
        steps,
        *(entry.get(key) for key in ("on", "since", "replaced", "ended", "expected_end", "target", "first_target")),
    ]


def _may_mean(ahead: When, behind: When, day: date) -> bool:
    if any(when.first <= day <= when.last for when in (ahead, behind)):
        return True
    bare_weekday = re.fullmatch(r"(?:mon|tue|wed|thu|fri|sat|sun)\w*|.요일", ahead.words, re.IGNORECASE)
    return bool(bare_weekday) and ahead.last.weekday() == day.weekday()


def _is_about(text: str, item: Evidence) -> bool:
    """In the same language, a sentence shares at least a word with its evidence."""
    words = words_of(item)
    translated = bool(HANGUL.search(text)) != bool(HANGUL.search(words.partition(": ")[2] or words))
    return translated or (isinstance(item, Fact) and bool(item.status)) or coverage(keywords(words), text) > 0


def _names(item: Evidence) -> set[str]:
    if isinstance(item, Fact):
        return {item.owner.name, *(claim.speaker.name for claim in item.claims)}
    return {item.episode.speaker.name} if isinstance(item, Said) else set()


def _citation(item: Evidence, voice: Voice, *, label: bool) -> Iterator[Span]:
    if isinstance(item, Task):
        yield from (Span(" "), Span(f"[{item.ref}]", task_link(item).url))
        return
    if (
        label
        and isinstance(item, Fact)
        and (item.status or item.valid_to or item.expected_end or item.first.act == "report")
    ):
        yield Span(f" ({standing(item, voice)})")
    yield from links(item, voice)
