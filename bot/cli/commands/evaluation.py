"""`daybook eval`: the cost, the question, the run and the table."""

import json
import sys
from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Any

from bot.cli.costs import confirmed, estimated_cost
from bot.core.errors import ExpectedError
from bot.core.providers import open_models
from bot.core.settings import Settings
from bot.sandbox.evaluation.cases import Case, read_cases
from bot.sandbox.evaluation.run import play
from bot.sandbox.evaluation.scoring import scores

# Rough tokens in and out for one call, with its schema, its tools and some thinking.
READING_TOKENS, ANSWERING_TOKENS = (3600, 400), (7500, 400)


async def evaluate(settings: Settings, only: str | None, limit: int | None, yes: bool, as_json: bool) -> None:
    cases, models = read_cases(only, limit), await _models(settings)
    pause = timedelta(seconds=settings.daybook_pause_seconds)
    if models and not await confirmed(_estimate(cases, models, pause), yes, sys.stderr):
        raise ExpectedError("nothing was run. Answer y, or pass --yes.")
    results = []
    async for result in play(settings, cases):
        results.append(result)
        if sys.stderr.isatty():
            print(f"{len(results)}/{len(cases)}", end="\r", file=sys.stderr)
    scored = {result.case.id for result in results}
    unscored = [case.id for case in cases if case.id not in scored]
    report = {
        "scored": "model" if models else "rules",
        "models": models,
        "labels": "model-labelled, fictional",
        **scores(results),
        "unscored": unscored,
    }
    print(json.dumps(report, ensure_ascii=False) if as_json else _table(report))
    if unscored:
        raise ExpectedError(
            f"the model was unreachable or gave nothing usable, so {len(unscored)} of {len(cases)} cases "
            "were not scored. `daybook doctor` checks the key and the model's name."
        )


async def _models(settings: Settings) -> dict[str, str] | None:
    if (clients := open_models(settings)) is None:
        return None
    for client in clients:
        await client.close()
    return {"answers": clients[0].model, "extraction": clients[1].model}


def _estimate(cases: Sequence[Case], models: dict[str, str], pause: timedelta) -> str:
    answers = sum(bool(case.question) for case in cases)
    pauses = (after.at - before.at >= pause for case in cases for before, after in pairwise(case.messages))
    readings = len(cases) + sum(pauses) + answers
    cost = estimated_cost(
        (model, calls * used[0], calls * used[1])
        for model, calls, used in (
            (models["extraction"], readings, READING_TOKENS),
            (models["answers"], answers, ANSWERING_TOKENS),
        )
    )
    return (
        f"This makes about {readings + answers} calls: {readings} to {models['extraction']} "
        f"and {answers} to {models['answers']}, and more where an answer looks things up. Estimated cost: {cost}."
    )


def _table(report: dict[str, Any]) -> str:
    def share(right: int, among: int) -> str:
        return f"{right}/{among} {right / among:4.0%}" if among else "-"

    def line(name: str, *cells: object) -> str:
        return f"{name:<14}" + "".join(f"{cell:>18}" for cell in cells)

    models, failures = report["models"], report["failures"]
    lines = [
        f"Scoring {models['extraction']} (claims) and {models['answers']} (answers)."
        if models
        else "No model is set up, so this scores the rules. They abstain on all but plain sentences.",
        "The cases are fictional and model-labelled. Claim → answer counts only cases whose claim was right.",
        "End to end counts every right answer, also one that rests on a message's own words.",
        "Conversations ask no question: one is right if all its facts are found and none is invented.",
        "",
        line(
            "", "source → claim", "claim → answer", "end to end", "facts found", "facts invented", "false completions"
        ),
    ]
    for name, row in {"all": report["all"], **report["languages"], **report["categories"]}.items():
        stages = (row["claims"], row["cases"]), (row["answers"], row["claims"]), (row["end_to_end"], row["cases"])
        lines.append(
            line(
                name,
                *(share(*stage) for stage in stages),
                share(row["facts_found"], row["facts"]),
                row["facts_invented"],
                row["false_completions"],
            )
        )
    listed = {
        "Failed at the claim": [failure["id"] for failure in failures if failure["stage"] == "claim"],
        "Failed at the answer": [failure["id"] for failure in failures if failure["stage"] == "answer"],
        "False completions": [failure["id"] for failure in failures if failure["false_completion"]],
        "Not scored": report["unscored"],
    }
    return "\n".join([*lines, *(f"\n{title}: {', '.join(sorted(ids))}" for title, ids in listed.items() if ids)])
