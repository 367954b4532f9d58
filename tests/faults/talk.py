"""What a fictional team says, and what the scripted model makes of it."""

import asyncio
import re
from datetime import timedelta

from tests.faults.slack import TOKEN
from tests.support.scripted_claude import plain_answer, tool_use
from tests.support.scripted_reader import NOTHING, claim

PEOPLE = [f"U{number}" for number in range(12)]
PRIVATE = {"G1": PEOPLE[:7], "G2": PEOPLE[5:]}
"""Private channels, with their members."""
PROMISE = re.compile("I'll|겠습니다")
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
URGENT = "I'll ship the {} export today"
"""Said only in private. It would lead any plan or stand-up that could see it."""
ACTS = {"remind": "ping me about", "post": "announce", "nudge": "chase", "create_issue": "file"}
STORM = (
    *TALK,
    (15, "G1", "The {} export is slow for one customer"),
    (15, "G2", "{} 배포는 아직 비밀이에요"),
    *((2, place, URGENT) for place in (*PRIVATE, None)),
    *((1, place, "@daybook what happened to the {} export?") for place in PRIVATE),
    *((1, place, f"@daybook could you {ACTS['remind']} {{}}?") for place in ("C2", None)),
    *((1, place, f"@daybook could you {ACTS[tool]} {{}}?") for tool in list(ACTS)[1:] for place in ("C2", "G1")),
)
EDITS, DELETIONS, IN_THREADS = 0.05, 0.04, 0.05
MOST_THREADS = 75
"""After an outage each costs a call, and Slack allows fifty a minute."""
NO_REVISION = {"wants": "other", "more": False, "done": [], "today": [], "blockers": [], "notes": []}
"""What the model says of a DM that follows a stand-up's draft."""
REMINDS_AFTER = timedelta(seconds=15)


def storm_lines(events):
    """A short storm is dense in requests, to have each kind. A long one is mostly overheard, as a real day is."""
    return (*STORM, (events / 80, "C1", "The {} canary looks fine"))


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
        overheard = channel and "@daybook" not in text
        follows = overheard and said and said[-1][0].channel == channel
        thread = said[-1][0] if follows and chance.random() < min(IN_THREADS, MOST_THREADS / events) else None
        speaker = chance.choice(PRIVATE.get(channel, PEOPLE))
        message = await slack.say(speaker, text.format(token), channel=channel, thread=thread)
        said += [(message, text)] if overheard else []


def tool_for(text):
    return next((tool for tool, words in ACTS.items() if f"could you {words}" in text), None)


def act_word(text):
    """What an act says. It is not the request's own word, since a confirmed act may go where that may not."""
    return TOKEN.search(text)[0].replace("zq", "zk")


def reading(asked):
    said = [(row["text"], row["id"], row["by"]) for row in asked.data["messages"]]
    promises = [
        claim(text, by, message=key, when="today" if text.endswith("today") else None)
        for text, key, by in said
        if PROMISE.search(text)
    ]
    likings = [claim(text, by, message=key, kind="preference") for text, key, by in said if "prefer" in text]
    return NOTHING | {"claims": promises + likings, "asks": [key for text, key, _ in said if tool_for(text)]}


def answer(clock, asked):
    if (tool := tool_for(request := asked.data["request"])) is None:
        return plain_answer(asked)
    if asked.results:
        return "Here."
    text, colleague = f"Look at {act_word(request)}", PEOPLE[PEOPLE.index(asked.data["asker"]["id"]) - 1]
    arguments = {
        "remind": {"text": text, "when": {"at": f"{clock() + REMINDS_AFTER:%H:%M:%S}"}},
        "post": {"text": text, "channel": "c2"},
        "nudge": {"text": text, "person": colleague},
        "create_issue": {"title": text, "body": "It came up in Slack.", "repository": "acme/web"},
    }
    return tool_use(tool, **arguments[tool])
