"""The team at its buttons: it confirms most acts, some of them twice, and posts its stand-ups."""

import asyncio

from bot.reply.catalogue import catalogue
from bot.sandbox.slack.blocks import buttons
from tests.faults.slack import key_of

APOLOGIES = [catalogue(language)["note.failure"][:15] for language in ("en", "ko")]
CHOICES = {("confirm",): 5, ("confirm", "confirm"): 3, ("cancel",): 1, (): 1}


def is_apology(post):
    return any(words in post.shown().text for words in APOLOGIES)


class People:
    def __init__(self, slack, chance):
        self._slack, self._chance = slack, chance
        self.confirmed = set()
        """The outbox's keys of the previews that they have confirmed."""
        self.pressing, self._pressed = set(), {}

    def see(self, post):
        values = {name: value for name, value, _ in buttons(post.blocks)}
        if post.only_for:  # told that a press failed, they press again
            if ("confirm" in values or is_apology(post)) and (value := self._slack.presses.get(key_of(post))):
                self._press(*self._pressed[value])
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
