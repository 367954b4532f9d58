"""Questions in one language whose answers are in the other: 100 fictional, model-labelled pairs in 1,000 messages."""

import json
import random
from pathlib import Path

from benchmarks.experiment.talk import PEOPLE, SPEAKS, chatter

MESSAGES = 1000
SEED = 1


def corpus() -> tuple[list[tuple[str, str]], list[tuple[str, int]]]:
    """Distinct messages as (speaker, text), and each question with the index of the message that answers it."""
    rng = random.Random(SEED)
    pairs = json.loads((Path(__file__).parent / "data" / "bilingual.json").read_text(encoding="utf-8"))["pairs"]
    speakers: dict[str, str] = {}
    for pair in pairs:
        # Nobody speaks of themselves by name.
        able = [p.name for p in PEOPLE if SPEAKS[p] == pair["language"] and p.name not in pair["message"]]
        speakers[pair["message"]] = rng.choice(able)
    while len(speakers) < MESSAGES:
        speaker, text = chatter(rng, brief=False)
        speakers.setdefault(text, speaker.name)
    texts = rng.sample(list(speakers), MESSAGES)
    questions = [(pair["question"], texts.index(pair["message"])) for pair in pairs]
    return [(speakers[text], text) for text in texts], questions


def among_real(texts: list[tuple[str, str]], answers: set[int], real: dict[str, list[str]]) -> list[tuple[str, str]]:
    """The same answers among real sentences, by language, in place of the templated talk."""
    rng, speaks = random.Random(SEED), {person.name: language for person, language in SPEAKS.items()}
    spare = {language: rng.sample(sentences, MESSAGES - len(answers)) for language, sentences in real.items()}
    return [(who, text if n in answers else spare[speaks[who]].pop()) for n, (who, text) in enumerate(texts)]
