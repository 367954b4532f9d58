"""Plays cases through the real app, each in a private channel with people of its own."""

import math
from collections.abc import AsyncIterator, Sequence
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.core.settings import Settings
from bot.reply.catalogue import Localizer
from bot.sandbox.evaluation.cases import ASKED_AT, ZONE, Case
from bot.sandbox.evaluation.scoring import Result, judge
from bot.sandbox.replay.stage import Stage, open_stage
from bot.sandbox.replay.steps import Channel, Channels, Placed, Say, User, Users
from bot.slack.messages import episode_id
from memory.journal.rows import Learning
from memory.recall.view import View

ASKER = "Robin"
LOCALES = {"en": "en-US", "ko": "ko-KR"}
GIVE_UP_AFTER = 3


async def play(settings: Settings, cases: Sequence[Case]) -> AsyncIterator[Result]:
    """A case in which the model did not answer has no result, and a few of those in a row end the run."""
    with TemporaryDirectory(prefix="daybook-") as scratch:
        async with open_stage(
            settings.model_copy(update={"daybook_home": Path(scratch), "daybook_daily_budget": math.inf}), ASKED_AT
        ) as stage:
            unanswered = 0
            for number, case in enumerate(cases):
                result = await _play(stage, case, number, timedelta(seconds=settings.daybook_pause_seconds))
                unanswered = 0 if result else unanswered + 1
                if result:
                    yield result
                elif unanswered == GIVE_UP_AFTER:
                    return


async def _play(stage: Stage, case: Case, number: int, pause: timedelta) -> Result | None:
    services, channel = stage.daybook.services, f"C{number}"
    names = dict.fromkeys([ASKER, *(message.speaker for message in case.messages)])
    ids = {name: f"U{number}P{position}" for position, name in enumerate(names)}
    users = [User(id=ids[name], name=name, tz=ZONE, locale=LOCALES[case.language]) for name in names]
    await stage.play(Users(users=users))
    await stage.play(Channels(channels=[Channel(id=channel, kind="private", members=[*ids.values()], listen=True)]))
    keys = [f"{case.id}/{position}" for position in range(len(case.messages))]
    for key, said, before in zip(keys, case.messages, (None, *case.messages), strict=False):
        if (
            before and said.at - before.at >= pause
        ):  # they all arrive at once, and are read as they would have been live
            await stage.read_overheard()
        thread = keys[0] if said.in_thread else None
        await stage.play(
            Say(id=key, user=ids[said.speaker], channel=channel, thread=thread, say=said.text, sent=said.at)
        )

    await stage.read_overheard()
    view = await stage.view(Placed(user=ids[ASKER], channel=channel))
    episodes = [episode_id(channel, stage.messages[key].ts) for key in keys]
    if services.model and await _read_by_rules(stage, view, episodes):
        return None
    facts = await view.facts()
    asked = Say(user=ids[ASKER], channel=channel, say=f"@daybook {case.question}")
    answer = "\n".join(reply.text for reply in (await stage.play(asked)).replies) if case.question else ""
    i18n = Localizer(case.language, (await services.directory.profile(ids[ASKER])).person, stage.clock())
    if i18n("note.model") in answer or i18n("note.model_reading") in answer:
        return None
    return judge(case, facts, answer, i18n)


async def _read_by_rules(stage: Stage, view: View, episodes: list[str]) -> bool:
    """The app falls back on the rules without a word in a channel, and their work must not pass for the model's."""
    entries = await stage.daybook.services.memory.journal.entries(episodes)
    claims = await view.claims(episodes=episodes)
    return any(entry.learning != Learning.DONE for entry in entries) or any(c.reader == "rules" for c in claims)
