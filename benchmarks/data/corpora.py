"""The public retrieval sets, as messages and as questions with the messages that answer them."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2026, 1, 5, tzinfo=UTC)


@dataclass(frozen=True)
class Message:
    speaker: str
    text: str
    at: datetime
    sitting: int


@dataclass(frozen=True)
class Corpus:
    messages: list[Message]
    questions: list[tuple[str, set[int]]]


def unrelated(texts: list[tuple[str, str]]) -> list[Message]:
    """An hour apart, so that none is another's context."""
    return [Message(speaker, text, START + timedelta(hours=n), n) for n, (speaker, text) in enumerate(texts)]


def locomo(path: Path) -> list[Corpus]:
    """Each conversation is searched alone. Categories 1 to 4; image captions are unused."""
    found = []
    for sample in json.loads(path.read_text("utf-8")):
        talk, messages, positions = sample["conversation"], list[Message](), {}
        for number in sorted(int(key[8:]) for key in talk if re.fullmatch(r"session_\d+", key)):
            start = datetime.strptime(talk[f"session_{number}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for offset, turn in enumerate(talk[f"session_{number}"]):
                positions[turn["dia_id"]] = len(messages)
                messages.append(Message(turn["speaker"], turn["text"], start + timedelta(seconds=30 * offset), number))
        questions = [
            (
                qa["question"],
                {positions[key] for key in re.findall(r"D\d+:\d+", str(qa["evidence"])) if key in positions},
            )
            for qa in sample["qa"]
            if qa["category"] < 5
        ]
        found.append(Corpus(messages, [question for question in questions if question[1]]))
    return found


def korean(path: Path) -> list[Corpus]:
    data = json.loads(path.read_text("utf-8"))
    positions = {doc["id"]: position for position, doc in enumerate(data["docs"])}
    questions = [(query["text"], {positions[key] for key in query["relevant"]}) for query in data["queries"]]
    return [Corpus(unrelated([("민지", doc["text"]) for doc in data["docs"]]), questions)]


def qmsum(path: Path, gap: float) -> list[Corpus]:
    """Each meeting is searched alone. Its turns have no times, so they are put `gap` seconds apart."""
    return [
        Corpus(
            [
                Message(turn["speaker"], turn["text"], START + timedelta(seconds=gap * n), 0)
                for n, turn in enumerate(meeting["turns"])
            ],
            [
                (query["text"], {n for first, last in query["spans"] for n in range(first, last + 1)})
                for query in meeting["queries"]
            ],
        )
        for meeting in json.loads(path.read_text("utf-8"))
    ]
