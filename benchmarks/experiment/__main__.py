"""Compares four ways to build a context from a fictional team's history: `python -m benchmarks.experiment`.

The ways are the whole history, the newest lines, plain vector search, and the prompt of Daybook's own skill. The two
in the middle get, request by request, as many tokens as Daybook used. A line is a message or a change to a pull
request, with its date and speaker. Each names its subject, so no baseline needs a thread to understand it.

tokens   The mean for a request, by `prompts.tokens`. For Daybook it is all the data in the prompt, or for a review
         the memory in it. Instructions count for nobody, and the tools that an answer may call are not used.
missing  The share of the needed lines whose words are not in the context. A plan needs the latest word on each of the
         asker's open promises, colleagues' warnings about them, and the asker's open pull requests. A log needs what
         they finished, merged, postponed or dropped in that week, even if they reported it later. A review needs the
         decision in force that its change goes against. A question needs the latest word on its subject.
stale    Promises, decisions and pull requests shown in a state that no longer holds, summed over the requests. One
         counts only if what replaced it is absent from the context and nothing marks it as replaced. "On topic" are
         those whose replacement the request needed; the others could mislead only in passing.
"""

import argparse
import asyncio
import json
import logging
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.experiment.contexts import Context, from_lines, from_prompt
from benchmarks.experiment.history import History, Line
from benchmarks.experiment.probes import Probe, probes
from benchmarks.experiment.team import open_team
from bot.core import logs
from integrations.embedders.local import load_local

CLAIMS = (
    "No real model ran. An oracle proposed the generator's own truth as claims, which went through the real checks "
    "and journal. So this measures memory and recall given a faultless reader, and says nothing of extraction."
)
MOST_TOKENS, MOST_MISSING = 1 / 20, 0.05


@dataclass(frozen=True)
class Score:
    probe: Probe
    tokens: int
    missing: list[Line]
    stale: list[Line]
    on_topic: int


def score(context: Context, probe: Probe, history: History) -> Score:
    topics = [story for story in history.stories if story[-1] in probe.needs]
    stale = context.stale(history.stories)
    return Score(probe, context.tokens, context.missing(probe.needs), stale, len(context.stale(topics)))


def figures(scores: list[Score]) -> dict[str, float]:
    needed = sum(len(one.probe.needs) for one in scores)
    return {
        "requests": len(scores),
        "needed": needed,
        "tokens": round(sum(one.tokens for one in scores) / len(scores)),
        "missing": sum(len(one.missing) for one in scores) / needed,
        "stale": sum(len(one.stale) for one in scores),
        "stale_on_topic": sum(one.on_topic for one in scores),
    }


async def run(seed: int, weeks: int) -> dict[str, Any]:
    history, embedder = History(seed, weeks), load_local()
    lines, whole = history.lines, from_lines(history.lines)
    vectors = np.array(await embedder.embed([f"{line.speaker.name}: {line.text}" for line in lines]))
    scores: defaultdict[str, defaultdict[str, list[Score]]] = defaultdict(lambda: defaultdict(list))
    async with open_team(history, embedder) as team:
        vetoed = await team.live(history)
        for probe in probes(history):
            daybook = from_prompt(await team.prompt_for(probe))
            nearest = np.argsort(-vectors @ (await embedder.embed([probe.query or probe.request]))[0])
            for way, context in {
                "whole history": whole,
                "newest": from_lines(reversed(lines), daybook.tokens),
                "vector search": from_lines((lines[position] for position in nearest), daybook.tokens),
                "Daybook": daybook,
            }.items():
                scored = score(context, probe, history)
                scores[probe.task][way].append(scored)
                scores["all"][way].append(scored)
    tasks = {task: {way: figures(each) for way, each in scores[task].items()} for task in sorted(scores)}
    own = tasks["all"]["Daybook"]
    return {
        "claims": CLAIMS,
        "seed": seed,
        "weeks": weeks,
        "messages": sum(not line.pull for line in lines),
        "pull_requests": len(history.pulls),
        "tasks": tasks,
        "targets": {
            "a twentieth of the tokens": own["tokens"] <= whole.tokens * MOST_TOKENS,
            "at most 5% missing": own["missing"] <= MOST_MISSING,
            "no stale fact as current": own["stale"] == 0,
        },
        "faults": [
            *(f"vetoed: {text}" for text in vetoed),
            *(f"read without the fact that it changes: {text}" for text in team.oracle.unlinked),
            *(
                f"{fault} for {one.probe.asker.name}'s {one.probe.request!r}: {line}"
                for one in scores["all"]["Daybook"]
                for fault, found in (("missing", one.missing), ("stale", one.stale))
                for line in found
            ),
        ],
    }


def show(result: dict[str, Any]) -> None:
    print("{weeks} weeks, seed {seed}: {messages} messages, {pull_requests} pull requests.\n{claims}".format(**result))
    for task, ways in result["tasks"].items():
        print("\n{task}: {requests} requests that need {needed} lines".format(task=task, **ways["Daybook"]))
        for way, row in ways.items():
            cells = "{tokens:>7,} tokens {missing:>7.1%} missing {stale:>5} stale ({stale_on_topic} on topic)"
            print(f"  {way:<14}{cells.format(**row)}")
    targets = (f"{target}: {'met' if met else 'MISSED'}" for target, met in result["targets"].items())
    print("", *targets, "", *result["faults"], sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--weeks", type=int, default=12, choices=range(1, 15), metavar="1..14")
    arguments = parser.parse_args()
    logs.configure(logging.WARNING)
    result = asyncio.run(run(arguments.seed, arguments.weeks))
    if arguments.json:
        print(json.dumps(result, ensure_ascii=False, indent=2))
    else:
        show(result)


if __name__ == "__main__":
    main()
