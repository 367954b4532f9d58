"""The plain rendering of evidence. Status labels and dates are printed here, never by a model."""

from collections.abc import Iterator

from bot.reply import Button, Row, Span, row
from bot.reply.catalogue import Voice
from memory.domain.claims import Act, Claim, Dated, Kind, Trait
from memory.domain.commitments import Commitment
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import shorten
from memory.recall.evidence import Evidence, Said, sources_of

LINE = 400
MOST_LINKS = 4


def plain(item: Evidence, voice: Voice, *, named: bool = True, buttons: tuple[Button, ...] = ()) -> Row:
    match item:
        case Task():
            return row("bullet", task_link(item), f" · {voice(f'task.{item.state}')}", buttons=buttons)
        case Said():
            speaker = f" — {item.episode.speaker.name}, {voice.day(item.episode.said_at)}"
            return row("bullet", f"“{shorten(item.text, LINE)}”", speaker, *links(item, voice), buttons=buttons)
        case Fact():
            owner = f" — {item.owner.name}" if named and not item.first.unowned else ""
            text = Span(shorten(item.text, LINE), bold=True)
            return row("bullet", text, owner, f" · {standing(item, voice)}", *links(item, voice), buttons=buttons)


def task_link(task: Task) -> Span:
    return Span(f"{task.ref} {shorten(task.title, LINE)}", task.url)


def links(item: Evidence, voice: Voice) -> Iterator[Span]:
    """The first source and the latest ones."""
    urls = [url for url in sources_of(item) if url.startswith("http")]
    for number, url in enumerate(urls[:1] + urls[1:][1 - MOST_LINKS :], 1):
        yield Span(" ")
        yield Span(f"[{voice('fact.source')}{f' {number}' if len(urls) > 1 else ''}]", url)


def standing(fact: Fact, voice: Voice) -> str:
    """What kind of fact it is, how it stands, and on whose word."""
    if not fact.commitment and fact.first.act is Act.REPORT:
        return f"{voice('status.reported')} · {_report(fact.first, voice)}"
    if fact.commitment:
        parts = [
            voice("fact.unanswered" if fact.valid_to else f"status.{fact.status}"),
            *_progress(fact.commitment, voice),
        ]
    else:
        parts = [_validity(fact, voice), *_grounds(fact, voice)]
    if fact.tentative:
        parts.insert(1, voice("fact.tentative"))
    if fact.told_by:
        parts.append(
            voice("fact.asked_by" if fact.first.act is Act.REQUEST else "fact.said_by", name=fact.told_by.name)
        )
    return " · ".join(parts)


def _grounds(fact: Fact, voice: Voice) -> Iterator[str]:
    if fact.target:
        yield voice("fact.for", date=voice.dated(fact.target, fact.owner))
    if fact.first.reason:
        yield voice("fact.reason", reason=shorten(fact.first.reason, LINE))
    if fact.first.alternatives:
        yield voice("fact.alternatives", alternatives=shorten(fact.first.alternatives, LINE))


def _validity(fact: Fact, voice: Voice) -> str:
    label, start = voice(f"kind.{fact.kind}"), voice.day(fact.owner.local(fact.valid_from).date())
    if fact.valid_to:
        never, once = ("corrected", "replaced") if fact.replaced_by else ("called_off", "ended")
        key = never if fact.valid_to == fact.valid_from else once
        return f"{label} · {voice(f'fact.{key}', start=start, end=voice.day(fact.valid_to))}"
    if Trait.HALF_DAY in fact.first.traits and fact.first.linked:
        return f"{label} · {voice('fact.half_day', date=start)}"
    if Trait.AWAY in fact.first.traits and fact.first.linked and fact.expected_end == fact.first.starts is not None:
        return f"{label} · {start}"
    if fact.kind is Kind.STATE and (end := fact.expected_end):
        key = "lapsed" if end < fact.owner.local(voice.now).date() else "expected"
        return f"{label} · {voice(f'fact.{key}', start=start, end=voice.dated(Dated('', end), fact.owner))}"
    return f"{label} · {start}"


def _progress(commitment: Commitment, voice: Voice) -> Iterator[str]:
    owner = commitment.owner
    if commitment.targets:
        yield voice("fact.target", date=voice.dated(commitment.target, owner))
    if len(commitment.targets) > 1:
        yield voice("fact.first", date=voice.dated(commitment.first_target, owner))
    if reasons := [claim.reason for claim in commitment.claims if claim.reason]:
        yield voice("fact.reason", reason=shorten(reasons[-1], LINE))
    if commitment.condition and commitment.is_open:
        yield voice("fact.condition", condition=shorten(commitment.condition, LINE))
    if commitment.criterion:
        yield voice("fact.criterion", criterion=shorten(commitment.criterion, LINE))
    if commitment.offer and commitment.offer.counterpart:
        yield voice("fact.offered", name=commitment.offer.counterpart.name)
    if owner != commitment.claims[0].owner and commitment.claims[0].act is not Act.REQUEST:
        yield voice("fact.handed", name=commitment.claims[0].owner.name)
    if (told := commitment.hearsay) and commitment.is_open:
        date = voice.dated(told.when, owner) if told.when else voice("date.none")
        yield voice(f"hearsay.{told.act}", name=told.speaker.name, date=date)
    if commitment.reopened and commitment.reopened.act is Act.RESUME and commitment.is_open:
        yield voice("fact.reopened", name=commitment.reopened.speaker.name, date=voice.day(commitment.reopened.said_at))
    if commitment.report:
        yield _report(commitment.report, voice)
    if commitment.check:
        yield voice("fact.seen", name=commitment.check.speaker.name, date=voice.day(commitment.check.said_at))
    for seen in commitment.finished:
        yield voice(f"fact.{seen.act}", task=seen.tasks[0], date=voice.day(seen.said_at))


def _report(claim: Claim, voice: Voice) -> str:
    """A report supports the day that it names, which need not be the day that it was made."""
    said = voice.day(claim.said_at)
    if claim.act is Act.REPORT and claim.when and claim.when.day:
        days = voice.period(claim.when.earliest or claim.when.day, claim.when.day)
        return voice("fact.reported_for", name=claim.speaker.name, date=days, said=said)
    return voice("fact.reported_on" if claim.act is Act.REPORT else "fact.seen", name=claim.speaker.name, date=said)
