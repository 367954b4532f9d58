"""The evidence that one prompt shows, numbered and within a token budget."""

from collections.abc import Iterable
from datetime import datetime

from bot.core.places import channel_of
from memory.domain.claims import Claim, Dated
from memory.domain.episodes import Episode, Person, Via
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import shorten
from memory.recall.evidence import Evidence, MessageEvidence, identity
from prompts import as_json, tokens

Entry = dict[str, object]
TEXT = 1200
HISTORY = 8
OUTDATED = " (this has changed since)"


class PromptEvidence:
    def __init__(self, budget: int, reader: Person | None = None) -> None:
        """With a `reader`, what was said has its hour, on their clock."""
        self.budget, self._reader = budget, reader
        self.items: dict[str, Evidence] = {}
        self.channels: dict[str, str] = {}
        """Names by id, to say where a thing was first said."""
        self._entries: dict[str, str] = {}

    def add(self, evidence: Iterable[Evidence]) -> list[Entry]:
        """As many as fit, in order. The same fact as it stood at another time gets an id of its own."""
        added: list[Entry] = []
        for item in evidence:
            entry = describe(item, self._reader) | self._where(item)
            key = identity(item) + as_json(entry)
            if key in self._entries:
                added.append({"id": self._entries[key]})
            elif (cost := tokens(as_json(entry))) <= self.budget:
                self.budget -= cost
                label = self._entries[key] = f"E{len(self.items) + 1}"
                self.items[label] = item
                added.append({"id": label, **entry})
        return added

    def _where(self, item: Evidence) -> Entry:
        if isinstance(item, Task) or self._reader is None:
            return {}
        said = item.first if isinstance(item, Fact) else item.episode
        name, zone = self.channels.get(channel_of(said.place) or ""), said.speaker.zone
        return ({"in": f"#{name}"} if name else {}) | ({} if zone == self._reader.zone else {"zone": zone})


def describe(item: Evidence, reader: Person | None = None) -> Entry:
    match item:
        case Task():
            return (
                {
                    "kind": "pull request" if item.is_change else "issue",
                    "ref": item.ref,
                    "title": item.title,
                    "state": item.state,
                }
                | _signals(item)
                | (_involved(item, reader) if reader else {})
            )
        case MessageEvidence():
            speaker = item.episode.speaker
            return {
                "kind": "message",
                "by": _by(item.episode),
                "on": _said(item.episode.as_written().said_at, speaker, reader),
                "text": item.text[:TEXT],
            } | ({"conversation": [_line(said, item, reader) for said in item.stretch]} if item.stretch else {})
        case Fact():
            return {key: value for key, value in _describe_fact(item, reader).items() if value}


def _line(said: Episode, hit: MessageEvidence, reader: Person | None) -> str:
    words = "(this message)" if said.id == hit.id else shorten(said.text, TEXT // 5)
    words += OUTDATED * (said.id in hit.outdated)
    return f"{(reader or said.speaker).local(said.said_at):%m-%d %H:%M} {_by(said)}: {words}"


def _by(said: Episode) -> str:
    how = {Via.FORWARD: " (forwarded here)", Via.FILE: f" (shared the file {said.title})", Via.APP: " (an app)"}
    return said.speaker.name + (how.get(said.via, "") if said.via else "")


def _signals(task: Task) -> Entry:
    entry: Entry = {
        "labels": list(task.labels),
        "milestone": task.milestone,
        "milestone_due": task.milestone_due and _when(Dated("", task.milestone_due)),
        "closes": list(task.closes),
    }
    if task.is_change and task.state == "open":
        asked = "requested" if task.waiting_since else "nobody is asked"
        entry |= {"draft": task.draft, "ci": task.ci, "conflicts": task.conflicts, "review": task.decision or asked}
    return {key: value for key, value in entry.items() if value}


def _involved(task: Task, reader: Person) -> Entry:
    entry = {
        "opened": task.created_at and _day(task.created_at, reader),
        "updated": _day(task.updated_at, reader),
        "author": task.author,
        "author_on_github": not task.author and task.opener,
        "assignees": sorted(task.assignees),
        "reviewers": sorted(task.reviewers),
        "waiting_for_review_since": task.waiting_since and _said(task.waiting_since, reader, reader),
        "reviewed": task.decided_at and _day(task.decided_at, reader),
    }
    return {key: value for key, value in entry.items() if value}


def _describe_fact(fact: Fact, reader: Person | None) -> Entry:
    owner, commitment = fact.owner, fact.commitment
    entry: Entry = {
        "kind": fact.kind,
        "owner": not fact.first.unowned and owner.name,
        "said_by": fact.told_by and fact.told_by.name,
        "tentative": fact.tentative,
        "text": shorten(fact.text, TEXT),
        "relation": fact.first.relation and " ".join((fact.first.subject, *fact.first.relation)),
        "since": _day(fact.valid_from, owner),
    }
    if fact.valid_to:
        entry["replaced" if fact.replaced_by else "ended"] = _day(fact.valid_to, owner)
    if fact.target and not commitment:
        entry["target"] = _when(fact.target)
    if fact.expected_end:
        entry["expected_end"] = _when(Dated("", fact.expected_end))
    if commitment:
        entry |= {
            "status": fact.status,
            "target": _when(commitment.target),
            "first_target": len(commitment.targets) > 1 and _when(commitment.first_target),
            "waits_for": commitment.is_open and commitment.condition,
            "criterion": commitment.criterion,
        }
    return entry | {
        "history": [_describe_claim(claim, reader) for claim in fact.claims[:1] + fact.claims[1:][1 - HISTORY :]]
    }


def _describe_claim(claim: Claim, reader: Person | None) -> Entry:
    entry = {
        "act": "settled" if claim.cause else claim.act,
        "by": claim.speaker.name,
        "on": _said(claim.said_at, claim.speaker, reader),
        "for": claim.when and _when(claim.when),
        "reason": claim.reason,
        "alternatives": claim.alternatives,
        "words": shorten(claim.excerpt, TEXT // 3),
    }
    return {key: value for key, value in entry.items() if value}


def _said(moment: datetime, speaker: Person, reader: Person | None) -> str:
    return f"{reader.local(moment):%a %Y-%m-%d %H:%M}" if reader else _day(moment, speaker)


def _day(moment: datetime, person: Person) -> str:
    return f"{person.local(moment):%a %Y-%m-%d}"


def _when(when: Dated) -> str:
    if when.earliest:
        return f"{when.earliest:%a %Y-%m-%d} to {when.day:%a %Y-%m-%d}"
    return f"{when.day:%a %Y-%m-%d}" + (f" {when.at:%H:%M}" if when.at else "") if when.day else when.words
