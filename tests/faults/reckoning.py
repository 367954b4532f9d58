"""After the storm: what Slack and GitHub show, beside what was asked for and what Daybook holds."""

import re
from collections import Counter, defaultdict

from bot.sandbox.slack.workspace import BOT_USER
from bot.slack.messages import episode_id
from memory.domain.episodes import Role
from tests.faults.people import is_apology
from tests.faults.slack import TOKEN, key_of, marked_words
from tests.faults.talk import PEOPLE, PROMISE, act_word, tool_for
from tests.support.graph import differences_from_a_rebuild

ACT_WORD = re.compile(r"zk\d+x")


async def of_memory(cluster):
    """Like each reckoning, it returns figures and faults."""
    slack = cluster.slack
    async with cluster.open() as daybook:
        view = await daybook.services.memory.everywhere()
        episodes = await view.episodes(roles=[Role.STATEMENT, Role.REQUEST])
        claims = [c for c in await view.claims() if not c.withdrawal and TOKEN.search(c.excerpt)]
        differences = await differences_from_a_rebuild(daybook)
    stored = Counter(token for episode in episodes for token in TOKEN.findall(episode.text))
    shown = {TOKEN.search(post.text)[0]: post for post in slack.posts()[0]}
    acked = {token for event in slack.acked for token in marked_words(event)}
    promised = {token for token, post in shown.items() if PROMISE.search(post.text)}
    learned = Counter(TOKEN.search(claim.excerpt)[0] for claim in claims)
    return {"acked": len(slack.acked), "given_up_by_slack": len(slack.given_up), "claims": len(claims)}, {
        "acked_and_lost": sorted(shown.keys() & acked - stored.keys()),
        "missed_and_not_caught_up": sorted(shown.keys() - acked - stored.keys()),
        "promises_not_learned": sorted(promised - learned.keys()),
        "edited_or_deleted_but_kept": sorted(stored.keys() - shown.keys()),
        "stored_twice": _repeated(stored) + _repeated(learned),
        "graph_differs_from_a_rebuild": differences,
        "words_in_logs": TOKEN.findall("".join(line for replica in cluster.replicas for line in replica.log)),
    }


def of_replies(cluster):
    requests, bots = _requests(cluster.slack), cluster.slack.posts()[1]
    answered = {key_of(post) for post in bots}
    strays = [post for post in bots if post.thread and key_of(post) not in requests]
    return {"requests": len(requests), "apologies": sum(map(is_apology, bots))}, {
        "unanswered": sorted(post.text for key, post in requests.items() if key not in answered),
        "posted_twice": _repeated(Counter(post.blocks[0]["block_id"] for post in bots)),
        "posted_unasked": [key for key in map(key_of, strays) if not key.startswith(("result-", "digest-"))],
    }


def of_acts(cluster, people):
    """By their words, whatever keys they were sent under. A reminder is owed once its asker was told that it is set."""
    requests, told, done = _requests(cluster.slack), set(), defaultdict(list)
    for post in cluster.slack.posts()[1]:
        words, key = set(ACT_WORD.findall(post.shown().text)), key_of(post)
        if key in requests:
            told |= {key} if act_word(requests[key].text) in words else set()
        elif not key.startswith(("result-", "round-", "digest-")):
            for word in words:
                done[word].append(post.channel.id)
    for issue in issues(cluster):
        done[ACT_WORD.search(issue.title)[0]].append("GitHub")
    figures, faults = Counter(), {"acts_lost": [], "acts_doubled_or_astray": [], "acts_without_confirm": []}
    for key, post in requests.items():
        if tool := tool_for(post.text):
            colleague = PEOPLE[PEOPLE.index(post.user) - 1]
            where = {"remind": f"D{post.user}", "nudge": f"D{colleague}", "post": "C2", "create_issue": "GitHub"}[tool]
            owed, found = key in (told if tool == "remind" else people.confirmed), done[act_word(post.text)]
            if key in people.void and not found:
                figures["erased_with_a_source"] += 1
                continue
            figures[tool if owed else "not_set" if tool == "remind" else "not_confirmed"] += 1
            label = f"{tool} {act_word(post.text)} {people.told[key]}"
            faults["acts_lost"] += [label] * (owed and not found)
            faults["acts_doubled_or_astray"] += [label] * (found not in ([], [where]))
            faults["acts_without_confirm"] += [label] * bool(found and not owed and tool != "remind")
    return {"acts": dict(figures)}, faults


def of_rounds(cluster, rounds):
    """Each member gets one draft and posts it, and each channel gets one digest with all of them."""
    bots, drafts, digests = cluster.slack.posts()[1], [], []
    for channel, members in rounds.items():
        asked = [p.channel.partner for p in bots if key_of(p).startswith("round-") and f"#{channel.lower()}" in p.text]
        pages = [post for post in bots if post.channel.id == channel and key_of(post).startswith("digest-")]
        named = re.findall(r"Person (U\d+)", " ".join(page.shown().text for page in pages))
        drafts += [f"{channel}: {sorted(asked)}"] * (sorted(asked) != sorted(members))
        whole = sorted(named) == sorted(members) and sum(not page.thread for page in pages) == 1
        digests += [f"{channel}: {len(pages)} messages, with {named}"] * (not whole)
    figures = {"rounds": len(rounds), "standups": sum(map(len, rounds.values()))}
    return figures, {"drafts_lost_or_doubled": drafts, "digests_lost_or_doubled": digests}


def issues(cluster):
    """All but the pull request that the storm begins with."""
    return [versions[-1] for versions in cluster.hub.repositories["acme/web"].versions.values()][1:]


def _requests(slack):
    asked = (post for post in slack.posts()[0] if post.channel.partner or BOT_USER in post.text)
    return {episode_id(post.channel.id, post.ts): post for post in asked}


def _repeated(counts):
    return sorted(key for key, count in counts.items() if count > 1)
