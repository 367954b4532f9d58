"""Turns a reply that is owed into a reply that is posted. Any failure on the way becomes a short apology."""

import asyncio
from dataclasses import replace
from datetime import timedelta

from bot.conversation import ThreadReader, conversation
from bot.learning import Learner, stored_episode
from bot.logs import report
from bot.reply import Reply, row, say
from bot.reply.catalogue import Voice, language_of
from bot.reply.outbox import Debt
from bot.router import SKILLS, Route, route
from bot.services import Services
from bot.skills import Request
from memory.domain.episodes import Episode, Role

STALE = timedelta(minutes=30)
RETRY_SECONDS = (0.2, 1)


class Responder:
    def __init__(self, services: Services, learner: Learner, read_thread: ThreadReader | None) -> None:
        self._services, self._learner, self._read_thread = services, learner, read_thread
        self._busy: set[str] = set()

    async def respond(self, key: str) -> None:
        if key in self._busy:
            return
        self._busy.add(key)
        try:
            for pause in (*RETRY_SECONDS, None):
                try:
                    for debt in await self._services.outbox.debts(key):
                        await self._pay(debt)
                    return
                except Exception as error:  # it stays owed, and the sweep tries again
                    report(error, request=key)
                    await asyncio.sleep(pause or 0)
        finally:
            self._busy.discard(key)

    async def _pay(self, debt: Debt) -> None:
        outbox = self._services.outbox
        episode = await stored_episode(self._services, debt.id)
        if self._services.clock() - debt.owed_at > STALE or not (episode or debt.reply):
            return await outbox.settle(debt.id)
        await outbox.surface.working(debt.to, True)
        try:
            await outbox.pay(debt, debt.reply or await self._reply(episode, debt) if episode else debt.reply or Reply())
        finally:
            await outbox.surface.working(debt.to, False)
        if episode and episode.skill and episode.text:
            await self._services.memory.forget([episode.id])  # a form's answers live on only in what they made
        return None

    async def _reply(self, episode: Episode, debt: Debt) -> Reply:
        services, words = self._services, "" if episode.skill else episode.text
        voice = Voice(language_of(words, ""), episode.speaker, services.clock())
        try:
            locale = (await services.directory.profile(episode.speaker.id)).locale
            voice = replace(
                voice,
                language=language_of(words, locale, (await services.people.get(episode.speaker.id)).language),
            )
            return await self._run(episode, debt, voice)
        except Exception as error:
            return say(voice("note.failure", reference=report(error, request=episode.id)))

    async def _run(self, episode: Episode, debt: Debt, voice: Voice) -> Reply:
        services, memory = self._services, self._services.memory
        to = (
            Route(episode.skill, episode.shown[0])
            if episode.skill
            else route(episode.text, episode.speaker.local(voice.now))
        )
        if to.skill == "remember":
            await self._learner.learn(episode.id)
            episode = await stored_episode(services, episode.id) or episode
            to = to if episode.role is Role.STATEMENT else replace(to, skill="answer")
        audience = await services.access.audience(debt.to)
        view = memory.view(audience.viewer)
        request = Request(
            episode=episode,
            argument=to.argument,
            to=debt.to,
            voice=replace(voice, now=services.clock()),
            view=view,
            services=services,
            conversation=await conversation(episode, view, memory.journal, self._read_thread),
        )
        if audience.github_unchecked:
            request.note("github_failed")
        skill = SKILLS[to.skill]
        reply = await skill(request)
        answered = "\n".join(line.text for line in reply.rows if line.spans) if to.skill == "answer" else ""
        run = replace(episode, id=request.run_id, role=Role.RUN, said_at=services.clock(), skill=skill.__name__)
        await memory.record(replace(run, text=answered, shown=reply.shown, mentions=()))
        return reply if reply.form else reply.plus(*(row("note", note) for note in request.notes))
