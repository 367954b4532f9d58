"""Scores the date resolver on labelled sentences: `python -m benchmarks.dates FOLDER`."""

import argparse
import json
from collections import Counter
from datetime import UTC, date, datetime
from pathlib import Path

from memory.domain.dates import find_dates


def verdict(text: str, reference: str, expected: str) -> str:
    found = find_dates(text, datetime.fromisoformat(reference).replace(tzinfo=UTC), "future")
    if not found:
        return "none"
    return "right" if found[0].due == date.fromisoformat(expected) else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ko.json and en.json: [{text, reference, date}]")
    folder = parser.parse_args().folder
    for language in ("ko", "en"):
        cases = json.loads((folder / f"{language}.json").read_text(encoding="utf-8"))
        tally = Counter(verdict(case["text"], case["reference"], case["date"]) for case in cases)
        print(f"{language}: {tally['right']} right / {tally['wrong']} wrong / {tally['none']} none")


if __name__ == "__main__":
    main()
