"""The reply check: a model's sentence is shown only if its evidence bears it out."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from bot.reply import Row, Span, row
from bot.reply.catalogue import Localizer
from bot.reply.check.dates import days_hold
from bot.reply.check.grounding import is_grounded
from bot.reply.check.outcomes import outcomes_hold
from bot.reply.plain import links, plain, standing, task_link
from bot.reply.prompt_evidence import PromptEvidence, describe
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.recall.evidence import Evidence, MessageEvidence, identity
from prompts import as_json
from prompts.answer import Sentence

_LONGEST = 1000


def checked(
    sentences: Sequence[Sentence],
    prompt_evidence: PromptEvidence,
    i18n: Localizer,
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
        cited = [
            prompt_evidence.items[label] for label in dict.fromkeys(sentence.evidence) if label in prompt_evidence.items
        ]
        fresh = [item for item in cited if identity(item) not in shown]
        if holds(sentence, prompt_evidence, i18n, days):
            notes = [span for item in cited for span in _citation(item, i18n, label=item in fresh and not listed)]
            rows.append(row("text", *emphasis(sentence.text), *notes))
        elif not listed:
            rows += [plain(item, i18n) for item in fresh]
        shown |= dict.fromkeys(map(identity, cited))
    return rows, list(shown)


def emphasis(text: str) -> list[Span]:
    """A model's `**bold**` as a style, which also works where Korean touches the marker."""
    return [Span(part, bold=bool(number % 2)) for number, part in enumerate(re.split(r"\*\*(.+?)\*\*", text))]


def holds(sentence: Sentence, prompt_evidence: PromptEvidence, i18n: Localizer, days: Collection[date] = ()) -> bool:
    if (
        not sentence.evidence
        or not prompt_evidence.items.keys() >= set(sentence.evidence)
        or len(sentence.text) > _LONGEST
    ):
        return False
    text, cited = sentence.text.replace("**", ""), [prompt_evidence.items[label] for label in sentence.evidence]
    source = as_json([describe(item) for item in cited])
    strangers = {name for item in prompt_evidence.items.values() for name in _names(item) if name not in source} - {
        i18n.reader.name
    }
    return (
        _status_holds(sentence.status, text, cited)
        and days_hold(text, cited, source, i18n, days)
        and not any(re.search(rf"(?<!\w){re.escape(name)}(?![A-Za-z])", text) for name in strangers)
        and all(url in source for url in re.findall(r"https?://[!-~]*[\w/]", text, re.ASCII))
        and is_grounded(text, cited, f"{source} {i18n.reader.name}", i18n.now)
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
    return outcomes_hold(text, cited)


def _names(item: Evidence) -> set[str]:
    if isinstance(item, Fact):
        return {item.owner.name, *(claim.speaker.name for claim in item.claims)}
    return {item.episode.speaker.name} if isinstance(item, MessageEvidence) else set()


def _citation(item: Evidence, i18n: Localizer, *, label: bool) -> Iterator[Span]:
    if isinstance(item, Task):
        yield from (Span(" "), Span(f"[{item.ref}]", task_link(item).url))
        return
    if (
        label
        and isinstance(item, Fact)
        and (item.status or item.valid_to or item.expected_end or item.first.act == "report")
    ):
        yield Span(f" ({standing(item, i18n)})")
    yield from links(item, i18n)
