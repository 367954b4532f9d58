"""A fictional team talks on while things break. Afterwards, what Slack shows is compared with what Daybook holds."""

import asyncio
import random
import re
from collections import Counter

from bot.reply.catalogue import catalogue
from bot.slack.messages import episode_id
from memory.domain.episodes import Role
from tests.faults.harm import HARMS, Weather
from tests.support.graph import differences_from_a_rebuild
from tests.support.scripted_reader import NOTHING, claim

PEOPLE = [f"U{number}" for number in range(12)]
TOKEN = re.compile(r"zq\d+x")
"""Each message and each edit has a word of its own."""
PROMISE = re.compile("I'll|겠습니다")
DIFF = "--- /dev/null\n+++ b/limit.py\n@@ -0,0 +1 @@\n+LIMIT = -1\n"
# How often, where (None is a DM), and what.
TALK = (
    (25, "C1", "The {} build is green again"),
    (20, "C1", "{} 배포가 조금 느린 것 같아요"),
    (10, "C1", "I'll ship the {} export by Friday"),
    (10, "C1", "금요일까지 {} 문서를 정리하겠습니다"),
    (4, "C1", "I prefer {} editors"),
    (5, "C2", "@daybook I'll fix the {} alert by Friday"),
    (3, "C2", "@daybook what happened to the {} export?"),
    (1, "C2", "@daybook review https://github.com/acme/web/pull/7 for {}"),
    (3, None, "내일까지 {} 초안을 올리겠습니다"),
    (2, None, "{} 어떻게 됐나요?"),
)
EDITS, DELETIONS, IN_THREADS = 0.05, 0.04, 0.05
BAD_CALLS = 0.05


async def prepare(cluster, replicas):
    for user in PEOPLE:
        await cluster.slack.put_user(user, admin=True)
    for channel in ("C1", "C2"):
        await cluster.slack.put_channel(channel)
    cluster.hub.put("acme/web", 7, title="Add a limiter", author="sam", diff=DIFF)
    cluster.claude.will("Reading", *[_reading] * 100_000)
    await cluster.start(replicas)
    await cluster.slack.command("U0", "/daybook listen on", channel="C1")
    await cluster.settle()
    cluster.slack.acked.clear()
    cluster.slack.ack_seconds.clear()


async def talk(slack, chance, events, rate, lines=TALK):
    said, start = [], asyncio.get_running_loop().time()
    for number in range(events):
        await asyncio.sleep(start + number / rate - asyncio.get_running_loop().time())
        token, roll = f"zq{number}x", chance.random()
        if said and roll < EDITS + DELETIONS:
            message, text = said.pop(chance.randrange(len(said)))
            await (slack.edit(message, text.format(token)) if roll < EDITS else slack.delete(message))
            continue
        _, channel, text = chance.choices(lines, [weight for weight, *_ in lines])[0]
        thread = said[-1][0] if said and channel == "C1" and chance.random() < IN_THREADS else None
        message = await slack.say(chance.choice(PEOPLE), text.format(token), channel=channel, thread=thread)
        said += [(message, text)] if channel == "C1" else []


async def storm(cluster, *, replicas, events, rate, seed):
    """The seed fixes what is said and the order of the harms. Where each one strikes is up to the machine."""
    await prepare(cluster, replicas)
    chance, weather = random.Random(seed), Weather(random.Random(seed))
    for name, service in (("Slack", cluster.slack), ("GitHub", cluster.hub), ("Claude", cluster.claude)):
        weather.over(name, service)
    weather.share, harms = BAD_CALLS, Counter()
    talking = asyncio.create_task(talk(cluster.slack, random.Random(seed), events, rate))
    while not talking.done():
        for harm in chance.sample(HARMS, len(HARMS)):
            await asyncio.sleep(chance.uniform(1, 4))
            await harm(cluster, chance.choice(cluster.replicas))
            harms[harm.__name__] += 1
    await talking
    await cluster.slack.delivered()
    weather.share = 0
    await cluster.settle()
    exits = await cluster.stop()
    figures = {"events": events, "harms": dict(harms), "bad_calls": dict(sorted(weather.counts.items()))}
    return figures | {"exits": exits} | await reckon(cluster)


async def reckon(cluster):
    slack = cluster.slack
    people, bots = slack.posts()
    async with cluster.open() as daybook:
        view = await daybook.services.memory.everywhere()
        episodes = await view.episodes(roles=[Role.STATEMENT, Role.REQUEST])
        claims = [c for c in await view.claims() if not c.withdrawal and TOKEN.search(c.excerpt)]
        differences = await differences_from_a_rebuild(daybook)
    stored = Counter(token for episode in episodes for token in TOKEN.findall(episode.text))
    shown = {TOKEN.search(post.text)[0]: post for post in people}
    acked = {token for event in slack.acked for token in TOKEN.findall(event.get("message", event).get("text", ""))}
    requests = {episode_id(post.channel.id, post.ts): token for token, post in shown.items() if post.channel.id != "C1"}
    answers = Counter(post.blocks[0]["block_id"].partition(":")[0] for post in bots if post.channel.id != "C1")
    promised = {token for token, post in shown.items() if PROMISE.search(post.text)}
    learned = {TOKEN.search(claim.excerpt)[0] for claim in claims}
    apologies = [catalogue(language)["note.failure"][:15] for language in ("en", "ko")]
    logs = "".join(line for replica in cluster.replicas for line in replica.log)
    return {
        "acked": len(slack.acked),
        "given_up_by_slack": len(slack.given_up),
        "requests": len(requests),
        "apologies": sum(words in post.shown().text for post in bots for words in apologies),
        "claims": len(claims),
        "faults": {
            "acked_and_lost": sorted(shown.keys() & acked - stored.keys()),
            "missed_and_not_caught_up": sorted(shown.keys() - acked - stored.keys()),
            "promises_not_learned": sorted(promised - learned),
            "edited_or_deleted_but_kept": sorted(stored.keys() - shown.keys()),
            "stored_twice": _repeated(stored) + _repeated(Counter(TOKEN.search(c.excerpt)[0] for c in claims)),
            "unanswered": sorted(token for key, token in requests.items() if key not in answers),
            "answered_twice": _repeated(answers) + sorted(answers.keys() - requests.keys()),
            "graph_differs_from_a_rebuild": differences,
            "words_in_logs": TOKEN.findall(logs),
        },
    }


def _repeated(counts):
    return sorted(key for key, count in counts.items() if count > 1)


def _reading(asked):
    said = [(row["text"], row["id"], row["by"]) for row in asked.data["messages"]]
    promises = [claim(text, by, message=key) for text, key, by in said if PROMISE.search(text)]
    likings = [claim(text, by, message=key, kind="preference") for text, key, by in said if "prefer" in text]
    return NOTHING | {"claims": promises + likings}
