"""`daybook chat`: the same skills, in a terminal."""

import asyncio
import uuid
from contextlib import suppress
from dataclasses import replace

from bot.cli.runtime import open_local
from bot.cli.terminal import Terminal, read_line
from bot.core.errors import BadInputError
from bot.core.places import Destination
from bot.core.settings import Settings
from bot.jobs.timers import EVERY
from bot.reply.catalogue import catalogue, language_of

MOST_CHARACTERS = 40_000


async def chat(settings: Settings, user: str) -> None:
    terminal = Terminal()
    async with open_local(settings.model_copy(update={"slack_bot_token": None}), user, terminal) as daybook:
        intake, jobs, to = daybook.intake, daybook.jobs, Destination(user=user, terminal=True)
        profile = await daybook.services.directory.profile(user)
        person = profile.person
        terminal.console.print(catalogue(language_of("", profile.locale))["help.terminal"], style="dim")
        read_at = (await daybook.services.people.get(user)).github_read_at
        if read_at is None or daybook.services.clock() - read_at > 2 * EVERY["github"]:  # no server is doing it
            await jobs.run("github")
        with suppress(asyncio.CancelledError):
            while (line := await read_line("> ")) is not None and line.strip() not in ("/quit", "/exit"):
                await jobs.run("reminders")
                await jobs.idle()
                key, text = uuid.uuid4().hex, line.strip()
                if len(text) > MOST_CHARACTERS:
                    raise BadInputError(f"A message can have at most {MOST_CHARACTERS:,} characters.")
                named = {name.lower(): b for n, b in enumerate(terminal.buttons, 1) for name in (str(n), b.label)}
                if button := named.get(text.lower()):
                    await intake.press(key, person, button.name, button.value, to)
                elif text:
                    await intake.message(replace(intake.private(key, person), text=text), to)
                await jobs.idle()
                if form := terminal.form:
                    answers = {
                        field.name: await read_line(f"{field.label}: ") or field.initial for field in form.fields
                    }
                    await intake.press(f"{key}-form", person, form.name, form.value, to, answers)
                    await jobs.idle()
