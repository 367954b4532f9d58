"""What it costs to keep a large team's GitHub current: `python -m benchmarks.github.sync`.

The real app runs against the stand-ins, on a virtual clock, with GitHub's limits on. It fails if an hour takes over
half of a limit, if a quiet hour costs a tenth of a busy one, or if the journal ends up unlike the stand-in.
"""

import argparse
import asyncio
import json
import logging
import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.core import logs
from bot.core.places import Destination
from bot.core.settings import Settings
from bot.intake.github import live
from bot.intake.github.snapshot import REFRESH
from bot.sandbox.github.limits import LIMITS
from bot.sandbox.github.records import Item
from bot.sandbox.replay.script import parse_step
from bot.sandbox.replay.stage import Stage, open_stage
from memory.domain.claims import Act, Kind

START = datetime(2026, 3, 2, tzinfo=UTC)
OPEN_PULLS, OPEN_ISSUES, MERGED = 2, 5, 1
"""In each repository, at the start."""
CHANGES, PLANS, QUESTIONS = 6, 2, 20
"""In a busy hour: changes and plans for each person, and questions and searches in all."""
ACTS = (
    "open",
    "file",
    "review",
    "review",
    "merge",
    "close",
    "check",
    "check",
    "comment",
    "comment",
    "label",
    "conflict",
)


@dataclass
class Team:
    stage: Stage
    people: int
    repositories: list[str]
    chance: random.Random = field(default_factory=lambda: random.Random(1))

    def login(self) -> str:
        return f"dev{self.chance.randrange(self.people)}"

    def add(self, repo: str, **item: object) -> None:
        hub = self.stage.github
        number = len(hub.repositories[repo].versions) + 1
        hub.put(repo, number, title=f"Work {number}", author=self.login(), **item)

    async def fill(self) -> None:
        hub, logins = self.stage.github, [f"dev{n}" for n in range(self.people)]
        await self.stage.play(parse_step({"users": [{"id": f"U{n}", "github": one} for n, one in enumerate(logins)]}))
        for index, repo in enumerate(self.repositories):
            hub.put_repository(repo, private=index % 10 != 0, readers=self.chance.sample(logins, len(logins) // 2))
            for _ in range(OPEN_PULLS):
                self.add(repo, reviewers=[self.login()], checks={"tests": "success"})
            for number in range(OPEN_ISSUES):
                self.add(repo, type="issue", assignees=[self.login()] if number % 2 else [])
            for _ in range(MERGED):
                self.add(repo, state="merged", review={"by": self.login(), "state": "approved"})

    def change(self) -> None:
        hub, act, repo = self.stage.github, self.chance.choice(ACTS), self.chance.choice(self.repositories)
        wants_pull = act not in ("close", "label")
        among = [item for item in hub.repositories[repo].items if item.state == "open" and item.is_pr == wants_pull]
        if act == "file":
            return self.add(repo, type="issue", assignees=[self.login()])
        if act == "open" or not among:
            return self.add(repo, reviewers=[self.login()], checks={"tests": "in_progress"})
        item = self.chance.choice(among)
        reviewer = item.reviewers[0].login if item.reviewers else self.login()
        changes = {
            "review": {"review": {"by": reviewer, "state": self.chance.choice(["approved", "changes_requested"])}},
            "merge": {"state": "merged"},
            "close": {"state": "closed"},
            "check": {"checks": {"tests": self.chance.choice(["success", "failure"])}},
            "comment": {"comment": {"by": self.login(), "body": "A thought"}},
            "label": {"labels": [self.chance.choice(["P0", "bug", "chore"])]},
            "conflict": {"conflicts": not item.conflicts},
        }
        return hub.put(repo, item.number, **changes[act])

    async def hour(self, *, changes: bool = False, askers: bool = False) -> dict[str, int]:
        hub, services = self.stage.github, self.stage.daybook.services
        before, sent, searches = hub.limits.spent.copy(), len(hub.calls), 0
        for minute in range(60):
            self.stage.clock.now += timedelta(minutes=1)
            searched = hub.limits.spent["search"]
            for _ in range(self.people * CHANGES // 60 if changes else 0):
                self.change()
            self.stage.clock.now += timedelta(seconds=5)
            if minute % 10 == 9:
                await services.jobs.handlers["github"]("")
            for turn in range(minute, self.people * PLANS if askers else 0, 60):
                audience = await services.access.audience(Destination(user=f"U{turn % self.people}"))
                assert not audience.github_unchecked
            if askers and minute % (60 // QUESTIONS) == 0:
                await services.jobs.handlers["github"](REFRESH)  # to its end, however slow this machine is
                assert await live.refresh(services) and services.github
                await live.search(services.github, "Work", self.repositories, [True, False])
            self.stage.clock.now -= timedelta(seconds=5)
            searches = max(searches, hub.limits.spent["search"] - searched)
        spent = Counter(hub.limits.spent) - before
        return {"rest": spent["core"], "points": spent["graphql"], "searches": searches, "sent": len(hub.calls) - sent}

    async def is_current(self) -> bool:
        return not any(options.github_failed for options in (await self.stage.daybook.services.people.all()).values())

    async def differences(self) -> tuple[int, list[str]]:
        """Each open item's signals, and each merge's event."""
        view = await self.stage.daybook.services.memory.everywhere()
        stored = {
            task.ref: (
                task.updated_at,
                task.labels,
                task.ci,
                task.conflicts,
                task.decision,
                task.assignees,
                task.reviewers,
            )
            for task in await view.tasks(states=["open"])
        }
        items = {f"{i.repo}#{i.number}": i for repo in self.stage.github.repositories.values() for i in repo.items}
        true = {ref: _signals(item) for ref, item in items.items() if item.state == "open"}
        merges = {claim.tasks[0] for claim in await view.claims(kinds=[Kind.EVENT]) if claim.act is Act.MERGED}
        wrong = {ref for ref in {*stored, *true} if stored.get(ref) != true.get(ref)}
        return len(items), sorted(wrong | (merges ^ {ref for ref, item in items.items() if item.state == "merged"}))


def _signals(item: Item) -> tuple[object, ...]:
    ci = {"success": "passing", "failure": "failing", "in_progress": "pending"}.get(item.checks.get("tests", ""))
    verdicts = {review.user: review.fields["state"].lower() for review in item.reviews}.values()
    decision = next((one for one in ("changes_requested", "approved") if one in verdicts), None)
    people = ({user.login.replace("dev", "U") for user in role} for role in (item.assignees, item.reviewers))
    return item.updated_at, item.labels, ci, item.conflicts, decision, *people


async def measure(people: int, repositories: int) -> bool:
    with TemporaryDirectory(prefix="daybook-") as home:
        # Constructed, not loaded, so that the environment's keys and addresses play no part.
        settings = Settings.model_construct(daybook_home=Path(home), daybook_embedder="off")
        async with open_stage(settings, START) as stage:
            stage.daybook.jobs.handlers["index"] = lambda _: asyncio.sleep(0)  # the graph asks GitHub nothing
            team = Team(stage, people, [f"acme/service-{n}" for n in range(repositories)])
            await team.fill()
            stage.github.rate_limits, stage.clock.now = True, START + timedelta(days=1)
            hours = {"first reading": await team.hour()}
            while not await team.is_current() and len(hours) < 5:
                hours[f"first reading, hour {len(hours) + 1}"] = await team.hour()
            hours["quiet"] = await team.hour()
            hours["changes alone"] = await team.hour(changes=True)
            hours["busy"] = await team.hour(changes=True, askers=True)
            current, (items, wrong) = await team.is_current(), await team.differences()
    print("| hour | REST calls | GraphQL points | most searches in a minute | requests sent |\n|---|---|---|---|---|")
    for name, hour in hours.items():
        print(f"| {name} | " + " | ".join(f"{value:,}" for value in hour.values()) + " |")
    cost = {name: hour["rest"] + hour["points"] for name, hour in hours.items()}
    ratios = {name: round(cost["quiet"] / cost[name], 3) for name in ("busy", "changes alone")}
    print(json.dumps({"quiet_over": ratios, "items": items, "differences": wrong}))
    resources = {"rest": "core", "points": "graphql", "searches": "search"}
    within = all(2 * hour[key] <= LIMITS[name][0] for hour in hours.values() for key, name in resources.items())
    return within and current and ratios["busy"] < 0.1 and not wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--repositories", type=int, default=300)
    logs.configure(logging.WARNING)
    raise SystemExit(not asyncio.run(measure(**vars(parser.parse_args()))))
