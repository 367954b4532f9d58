"""A fictional team talks on, asks for things and holds its stand-ups, while things break."""

import asyncio
import random
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from tests.faults import reckoning
from tests.faults.cluster import Cluster
from tests.faults.harm import HARMS, Weather
from tests.faults.leaks import Leaks
from tests.faults.people import People
from tests.faults.talk import NO_REVISION, PEOPLE, PRIVATE, URGENT, answer, reading, storm_lines, talk

TUESDAY = datetime(2026, 3, 3, 9, tzinfo=UTC)
DIFF = "--- /dev/null\n+++ b/limit.py\n@@ -0,0 +1 @@\n+LIMIT = -1\n"
BAD_CALLS, MOST_OF_EACH_HARM = 0.05, 20
ROUND_MEMBERS, OWED_WITHIN_SECONDS = 4, 90
UNLIMITED = {"DAYBOOK_DAILY_BUDGET": "100000", "DAYBOOK_REQUESTS_PER_MINUTE": "100000"}


async def prepare(cluster, replicas, private=()):
    for user in PEOPLE:
        await cluster.slack.put_user(user, name=f"Person {user}", admin=True)
    for channel in ("C1", "C2"):
        await cluster.slack.put_channel(channel)
    for channel in private:
        await cluster.slack.put_channel(channel, kind="private", members=PRIVATE[channel])
    cluster.hub.put("acme/web", 7, title="Add a limiter", author="sam", diff=DIFF)
    cluster.claude.will("Reading", *[reading] * 100_000)
    cluster.claude.will("Prose", *[partial(answer, cluster.clock)] * 100_000)
    cluster.claude.will("Revision", *[NO_REVISION] * 100_000)
    await cluster.start(replicas)
    for channel in ("C1", *private):
        await cluster.slack.command(PRIVATE.get(channel, PEOPLE)[0], "/daybook listen on", channel=channel)
    await cluster.settle()
    cluster.slack.acked.clear()
    cluster.slack.ack_seconds.clear()


async def storm(folder, *, replicas, events, rate, seed, harms=HARMS, broken=""):
    """The seed fixes what is said and the order of the harms. Where each one strikes is up to the machine."""
    async with Cluster(folder, servers=replicas > 1, since=TUESDAY, broken=broken, **UNLIMITED) as cluster:
        slack, chance, weather = cluster.slack, random.Random(seed), Weather(random.Random(seed))
        await prepare(cluster, replicas, PRIVATE)
        for number, user in enumerate(PEOPLE, events):  # so that even the first round has something to leak
            await slack.say(user, URGENT.format(f"zq{number}x"))
        rounds = await _set_rounds(cluster, chance, max(1, events // rate // 60))
        for name, service in (("Slack", slack), ("GitHub", cluster.hub), ("Claude", cluster.claude)):
            weather.over(name, service)
        people, leaks, stretches = People(slack, random.Random(seed)), Leaks(slack), Counter()

        def owed():
            return reckoning.of_acts(cluster, people), reckoning.of_rounds(cluster, rounds)

        async with asyncio.TaskGroup() as tasks:
            watching = tasks.create_task(_watch(cluster, people, leaks, stretches))
            weather.share, struck = BAD_CALLS, Counter()
            talking = tasks.create_task(talk(slack, random.Random(seed), events, rate, storm_lines(events)))
            gap = max(2.5, events / rate / MOST_OF_EACH_HARM / len(harms) - 2)
            while not talking.done():
                for harm in chance.sample(harms, len(harms)):
                    await asyncio.sleep(gap * chance.uniform(0.4, 1.6))
                    await harm(cluster, chance.choice(cluster.replicas))
                    struck[harm.__name__] += 1
            await cluster.settle(400 + events / rate)
            with suppress(TimeoutError):  # what has not come by then is lost
                async with asyncio.timeout(OWED_WITHIN_SECONDS):
                    while people.pressing or any(any(faults.values()) for _, faults in owed()):
                        await asyncio.sleep(1)
            weather.share = 0
            await asyncio.sleep(11)  # one more sweep, in which nothing may come again
            await cluster.settle()
            exits = await cluster.stop()
            watching.cancel()
        _look(cluster, people, leaks, stretches)
        for issue in reckoning.issues(cluster):
            leaks.in_issue(issue)
        parts = (await reckoning.of_memory(cluster), reckoning.of_replies(cluster), *owed())
    leaked = {f"leaked_to_{kind}": sorted(leaks.found[kind]) for kind in ("reply", "digest", "prompt", "issue")}
    return {
        "events": events,
        "harms": dict(struck),
        "bad_calls": dict(sorted(weather.counts.items())),
        "exits": exits,
        "stretches": sum(count for size, count in stretches.items() if size > 1),
        "longest_stretch": max(stretches),
        "private_words_rightly_shown": dict(leaks.rightly_shown),
        **{name: figure for figures, _ in parts for name, figure in figures.items()},
        "faults": {name: found for _, faults in parts for name, found in faults.items()} | leaked,
    }


async def _set_rounds(cluster, chance, count):
    """One begins each minute, in a channel of its own, and every other channel is private."""
    rounds = {f"CR{number:03}": chance.sample(PEOPLE, ROUND_MEMBERS) for number in range(count)}
    for number, (channel, members) in enumerate(rounds.items()):
        await cluster.slack.put_channel(channel, kind="private" if number % 2 else "public", members=members)
    # Twice, since a round that is first set after its minute would wait a day.
    for minutes_ahead in (120, 0):
        await cluster.settle()
        for number, (channel, members) in enumerate(rounds.items()):
            ask, post = (cluster.clock() + timedelta(minutes=minutes_ahead + number + more) for more in (0, 1))
            await cluster.slack.command(members[0], f"/daybook round {ask:%H:%M} {post:%H:%M}", channel=channel)
    await cluster.settle()
    return rounds


async def _watch(*seen):
    while True:
        _look(*seen)
        await asyncio.sleep(0.2)


def _look(cluster, people, leaks, stretches):
    """Prompts and calls are checked as they come, since all of them together would take gigabytes."""
    while cluster.slack.calls:
        leaks.in_call(cluster.slack.calls.pop()[1])
    while cluster.claude.asked:
        leaks.in_prompt(asked := cluster.claude.asked.pop())
        stretches[len(asked.data.get("messages", ()))] += 1
        people.note(asked)
    for post in cluster.slack.fresh_posts():
        leaks.in_post(post)
        people.see(post)
