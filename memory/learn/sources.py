"""Where a claim's words come from, so that erasing a message reaches every copy of it."""

from collections.abc import Iterable, Iterator

from memory.domain.claims import Reading
from memory.domain.episodes import Episode
from memory.domain.facts import Fact
from memory.domain.words import HANGUL, coverage, keywords, verbatim
from memory.learn.reader_input import ReaderInput

NEAR = 5


class Sources:
    def __init__(self, reader_input: ReaderInput, own: Episode, named: Iterable[Episode]) -> None:
        """`named` are the other messages that the reader says it rests on."""
        self._briefing, self._own, self._used = reader_input, own, list(named)

    def find(self, words: str) -> tuple[Episode, str] | None:
        """The message that has these words, and its spelling of them: its own, a named one, or else the nearest."""
        at = self._own.said_at
        nearest = sorted(self._briefing.messages.values(), key=lambda said: (said.said_at > at, abs(said.said_at - at)))
        for message in (self._own, *reversed(self._used), *nearest):
            if found := verbatim(words, message.text):
                self._used += [] if message in self._used else [message]
                return message, found
        return None

    def borrowed(self, reading: Reading, continued: Fact | None) -> tuple[str, ...]:
        """A word that none of the named sources has is traced to each one that does."""
        reader_input = self._briefing
        own = " ".join((self._own.text, *(colleague.person.name for colleague in reader_input.people.values())))
        foreign = {word for word in keywords(reading.words) if not coverage([word], own)}
        named = [(source.id, source.text) for source in self._used]
        named += _wordings([continued]) if continued and foreign else ()
        foreign = {word for word in foreign if not any(coverage([word], text) for _, text in named)}
        shown = [*((said.id, said.text) for said in reader_input.messages.values()), *_wordings(reader_input.known)]
        traced = [key for key, text in shown if coverage(foreign, text)]
        if foreign and not (named or traced) and len(foreign) > len(keywords(reading.text)) / 2:
            # A translation cannot be traced, so it goes with any of the last few messages in the other script.
            before = [said for said in reader_input.messages.values() if said.said_at < self._own.said_at][-NEAR:]
            traced = [said.id for said in before if bool(HANGUL.search(said.text)) != bool(HANGUL.search(reading.text))]
        return tuple(sorted({*(key for key, _ in named), *traced} - {self._own.id}))


def _wordings(facts: Iterable[Fact]) -> Iterator[tuple[str, str]]:
    for fact in facts:
        yield fact.stated.episode, fact.text
        for claim in fact.claims:
            if shown := " ".join(filter(None, (claim.condition, claim.criterion, *(e.name for e in claim.entities)))):
                yield claim.episode, shown
