"""The team at its buttons: it confirms most acts, some of them twice, and posts its stand-ups."""

import asyncio
from collections import defaultdict

from bot.reply.catalogue import catalogue
from bot.sandbox.slack.blocks import buttons
from tests.faults.slack import TOKEN, key_of
from tests.faults.talk import act_word, tool_for

APOLOGIES = [catalogue(language)["note.failure"][:15] for language in ("en", "ko")]
GONE = catalogue("en")["proposal.gone"]
CHOICES = {("confirm",): 5, ("confirm", "confirm"): 3, ("cancel",): 1, (): 1}


def is_apology(post):
    return any(words in post.shown().text for words in APOLOGIES)


class People:
    def __init__(self, slack, chance):
        self._slack, self._chance = slack, chance
        self.confirmed = set()
        """The outbox's keys of the previews that they have confirmed."""
        self.told = defaultdict(list)
        """What each of those presses was answered."""
        self.void = set()
        """Those that had rightly lapsed by their press: a message that their model saw was edited or deleted."""
        self.pressing, self._pressed, self._seen_for = set(), {}, defaultdict(set)

    def note(self, asked):
        if tool_for(request := asked.data.get("request", "")):
            self._seen_for[act_word(request)].update(TOKEN.findall(asked.text))

    def see(self, post):
        values = {name: value for name, value, _ in buttons(post.blocks)}
        if value := self._slack.presses.get(key_of(post)):
            user, preview, name = self._pressed[value]
            self.told[key_of(preview)].append(text := post.shown().text)
            if "confirm" in values or is_apology(post):
                self._press(user, preview, name)
            elif name == "confirm" and GONE in text:
                seen = self._seen_for[act_word(preview.channel.posts[preview.thread].text)]
                self.void |= {key_of(preview)} if seen & self._slack.taken_back else set()
        elif "confirm" in values:
            (names,) = self._chance.choices(list(CHOICES), CHOICES.values())
            self.confirmed |= {key_of(post)} if "confirm" in names else set()
            for name in names:
                self._pressed[values[name]] = post.channel.posts[post.thread].user, post, name
                self._press(*self._pressed[values[name]])
        elif key_of(post).startswith("round-"):
            self._pressed[values["post"]] = post.channel.partner, post, "post"
            self._press(*self._pressed[values["post"]])

    def _press(self, user, post, name):
        self.pressing.add(task := asyncio.create_task(self._slack.press(user, post, name)))
        task.add_done_callback(self.pressing.discard)
