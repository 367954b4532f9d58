"""How often the rules take a sentence for a promise: python -m benchmarks.commitments mrda.json"""

import json
import sys
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from memory.domain.claims import Act, Kind
from memory.domain.episodes import Episode, Person, Role
from memory.learn.offline import rules


def is_promise(text: str) -> bool:
    at = datetime(2026, 3, 2, tzinfo=UTC)
    said = Episode(id="", role=Role.STATEMENT, place="", scope="", speaker=Person("", ""), said_at=at, text=text)
    return any((reading.kind, reading.act) == (Kind.COMMITMENT, Act.ASSERT) for reading in rules.read(said))


if __name__ == "__main__":
    cases = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    counts = Counter((case["commitment"], is_promise(case["text"])) for case in cases)
    print(f"found {counts[True, True]} of {counts[True, True] + counts[True, False]} commitments")
    print(f"{counts[False, True]} false alarms in {counts[False, True] + counts[False, False]} other sentences")
