"""The dates of a reading, resolved by code against the message's own time in the speaker's zone."""

from dataclasses import replace

from memory.domain.claims import Act, Dated, Kind, Reading
from memory.domain.dates import Lean, When, find_dates
from memory.domain.episodes import Episode


def lean_of(reading: Reading) -> Lean:
    return "past" if reading.act in (Act.REPORT, Act.CHECK) or reading.kind is Kind.EVENT else "future"


def dates_in(text: str, episode: Episode, lean: Lean = "future") -> list[When]:
    return find_dates(text, episode.speaker.local(episode.said_at), lean)


def dated(reading: Reading, when: When, *, until: bool = False) -> Reading:
    """`until` marks a state's end alone; without it the words are the state's whole period."""
    if reading.kind is Kind.STATE:
        return replace(
            reading,
            when=Dated(when.words, when.last, when.at),
            starts=reading.starts if until else when.first,
        )
    return replace(reading, when=Dated(when.words, when.due, when.at))


def names_an_end(text: str, when: When) -> bool:
    """True of "until Friday" and "금요일까지", as opposed to "on Friday" or "Wednesday to Friday"."""
    before, after = text[: when.start].lower().split(), text[when.end :].lstrip()
    marked = after.startswith("까지") or before[-1:] in (["until"], ["till"], ["through"], ["thru"])
    return marked and "부터" not in when.words
