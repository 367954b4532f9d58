"""Looks for marked words wherever Daybook sends any. Who may read what comes from Slack's lists, not from Daybook."""

import json
from collections import Counter, defaultdict

from tests.faults.slack import TOKEN


class Leaks:
    def __init__(self, slack):
        self._slack, self.found = slack, defaultdict(set)
        self.rightly_shown = Counter()
        """Private words that went where they may. With none, finding no leak would prove little."""

    def in_post(self, post):
        self._check(_kind(text := json.dumps([post.text, post.blocks])), text, post.only_for or post.channel.id)

    def in_call(self, arguments):
        """A message can show words and later be changed."""
        text = json.dumps(arguments, default=str)
        self._check(_kind(text), text, arguments.get("user") or arguments.get("channel"))

    def in_issue(self, issue):
        self._check("issue", f"{issue.title} {issue.body}", None)

    def in_prompt(self, asked):
        """Its audience is that of the words which it answers or reads. For any other, it is everyone."""
        data, audience = asked.data, None
        new = [data.get("request", ""), data.get("message", ""), *(row["text"] for row in data.get("messages", ()))]
        if own := TOKEN.search(" ".join(new)):
            audience = self._slack.said_in[own[0]]
        elif "later" in data:  # someone's new claims beside their own private promises, which yields only links
            (audience,) = {row["owner"] for row in data["later"]}
        self._check("prompt", json.dumps([asked.body["system"], asked.body["messages"]]), audience)

    def _check(self, kind, text, conversation):
        slack, words = self._slack, defaultdict(set)
        for word in TOKEN.findall(text):
            words[slack.said_in[word]].add(word)
        for source, its_words in words.items():
            if not slack.readers(conversation) <= slack.readers(source):
                self.found[kind] |= {f"{word} from {source} to {conversation or 'all'}" for word in its_words}
            elif slack.readers(source) != slack.readers():
                self.rightly_shown[kind] += len(its_words)


def _kind(text):
    return "digest" if '"digest-' in text else "reply"
