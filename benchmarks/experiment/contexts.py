"""The four ways to build a context, and what each context holds."""

from collections.abc import Iterable
from dataclasses import dataclass

from benchmarks.experiment.history import Line, Story, pull_words
from bot.reply.prompt_evidence import OUTDATED
from prompts import as_json, tokens


@dataclass(frozen=True)
class Context:
    tokens: int
    text: str
    marked: str = ""
    """The part of the text that is marked as replaced or ended."""

    def missing(self, needs: list[Line]) -> list[Line]:
        return [line for line in needs if line.words not in self.text]

    def stale(self, stories: list[Story]) -> list[Line]:
        """Of each story, the latest line in sight, if it is not the story's last and has no mark."""
        seen = (([line for line in story if line.words in self.text], story[-1]) for story in stories)
        return [held[-1] for held, last in seen if held and held[-1] is not last and held[-1].words not in self.marked]


def from_lines(lines: Iterable[Line], budget: float = float("inf")) -> Context:
    """As many of the first lines as fit."""
    kept, spent = [], 0
    for text in map(str, lines):
        if spent + tokens(text) > budget:
            break
        kept.append(text)
        spent += tokens(text)
    return Context(spent, "\n".join(kept))


def from_prompt(data: dict[str, object]) -> Context:
    entries = [entry for value in data.values() if isinstance(value, list) for entry in value if type(entry) is dict]
    texts = [pull_words(entry["ref"], entry["state"]) if "ref" in entry else as_json(entry) for entry in entries]
    marked = [as_json(entry) for entry in entries if entry.keys() & {"replaced", "ended"}]
    marked += [line for entry in entries for line in entry.get("conversation", ()) if line.endswith(OUTDATED)]
    return Context(tokens(as_json(data)), "\n".join(texts), "\n".join(marked))
