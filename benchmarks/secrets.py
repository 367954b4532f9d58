"""Scores the mask on model-labelled messages: `python -m benchmarks.secrets`."""

import argparse
import random
import re
import tomllib
from pathlib import Path

from memory.domain.words import MASK
from memory.redact import redact

HALVES = ("development", "held-out")
_MARKED = re.compile(r"⟦(.*?)⟧")


def half(kind: str, name: str) -> list[str]:
    """Only the development half's failures are to be looked at."""
    messages: list[str] = tomllib.loads((Path(__file__).parent / "data" / "secrets.toml").read_text("utf-8"))[kind]
    random.Random(0).shuffle(messages)
    return messages[HALVES.index(name) :: 2]


def leaks(message: str) -> bool:
    """Whether any word or number of a secret is left, beyond those that the rest of the message has."""
    kept, rest = redact(_MARKED.sub(r"\1", message)).replace(MASK, " "), _MARKED.sub(" ", message)
    parts = re.findall(r"\w{2,}", " ".join(_MARKED.findall(message)))
    return any(kept.count(part) > rest.count(part) for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--failures", action="store_true", help="print those of the development half")
    failures = parser.parse_args().failures
    for name in HALVES:
        secret, ordinary = half("secret", name), half("ordinary", name)
        leaked, touched = list(filter(leaks, secret)), [text for text in ordinary if redact(text) != text]
        print(
            f"{name}: {len(secret) - len(leaked)} of {len(secret)} secrets masked,"
            f" {len(touched)} of {len(ordinary)} ordinary messages touched"
        )
        if failures and name == HALVES[0]:
            for text in leaked + touched:
                print(f"  {text!r} → {redact(_MARKED.sub(r'\1', text))!r}")


if __name__ == "__main__":
    main()
