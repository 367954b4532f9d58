"""`daybook` for the storm: serve.py SECONDS_AHEAD BROKEN serve

Its clock is set, since no round is held at a weekend, and it looks for reminders and rounds six times as often.
BROKEN is empty, or names a guard to break, which shows that the storm can fail.
"""

import gc
import sys
from dataclasses import replace
from datetime import timedelta
from functools import partial


def settle_before_posting():
    from bot.reply.outbox import Outbox

    hold = Outbox.hold

    async def hold_and_settle(self, key, reply):
        held = await hold(self, key, reply)
        await self.settle(key)
        return held

    Outbox.hold = hold_and_settle


def retry_without_looking():
    from bot.slack.surface import SlackSurface

    post = SlackSurface.post
    SlackSurface.post = lambda self, key, to, reply, again: post(self, key, to, reply, again=False)


def open_the_gate():
    from memory.journal.gate import Gate

    private, begin = {"channel:G1", "channel:G2", *(f"user:U{number}" for number in range(12))}, Gate.__init__
    Gate.__init__ = lambda self, store, viewer: begin(self, store, replace(viewer, places=viewer.places | private))


def serve(seconds, broken):
    gc.disable()  # the command itself imports only after it has calmed the collector
    from bot import app, cli
    from bot.cli import runtime
    from bot.jobs.timers import EVERY

    gc.enable()
    runtime.open_bot = partial(runtime.open_bot, clock=lambda: app.wall_clock() + timedelta(seconds=float(seconds)))
    EVERY["sweep"] /= 6
    if broken:
        globals()[broken]()
    cli.main()


if __name__ == "__main__":
    serve(sys.argv.pop(1), sys.argv.pop(1))
