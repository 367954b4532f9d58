"""Turns a reply that is owed into a reply that is posted. Any failure on the way becomes a short apology."""

from dataclasses import replace
from datetime import timedelta

from tenacity import retry, stop_after_attempt, wait_chain, wait_fixed

from bot.core import metrics
from bot.core.logs import report
from bot.core.places import Destination, channel_place
from bot.intake.backlog import Backlog
from bot.intake.stretches import StretchReader, stored_episode
from bot.reply import Reply, row, say
from bot.reply.catalogue import Localizer, catalogue, language_of
from bot.reply.outbox import STALE, PendingReply
from bot.services import Services
from bot.skills.conversation import ThreadReader, conversation
from bot.skills.home.screen import screen
from bot.skills.registry import skills
from bot.skills.request import Request, open_request
from bot.skills.router import Route, route, without_prefix
from memory.domain.episodes import Episode, Role
from memory.journal.rows import Learning
from memory.recall.evidence import episodes_behind

PROMPT = timedelta(seconds=3)


class Responder:
    def __init__(
        self, services: Services, stretches: StretchReader, backlog: Backlog, read_thread: ThreadReader | None
    ) -> None:
        self._services, self._stretches, self._backlog, self._read_thread = services, stretches, backlog, read_thread

    async def respond(self, key: str) -> None:
        async with self._services.outbox.turn(key) as ours:
            if ours:
                await self._send_if_pending(key)

    @retry(stop=stop_after_attempt(3), wait=wait_chain(wait_fixed(0.2), wait_fixed(1)), reraise=True)
    async def _send_if_pending(self, key: str) -> None:
        for owed in await self._services.outbox.pending(key):
            await self._send(owed)

    async def _send(self, owed: PendingReply) -> None:
        services, outbox = self._services, self._services.outbox
        episode, reply = await stored_episode(services.memory, owed.id), owed.reply
        due = services.clock() - owed.owed_at <= STALE
        # What is found late may have been answered in a past that a restored journal does not know.
        late = bool(episode and owed.to.message and owed.owed_at - episode.said_at > PROMPT)
        if due and reply and not await outbox.resume(owed.id):
            return
        await outbox.surface.working(owed.to, due)
        try:
            if due and episode and reply is None:
                reply = await outbox.hold(owed.id, await self._reply(episode, owed.to))
                if reply is None:
                    return
            if episode and episode.transient:
                await services.memory.forget([episode.id])
            if due and reply and not (await services.directory.profile(owed.to.user)).deactivated:
                await outbox.surface.post(owed.id, owed.to, reply, again=owed.reply is not None or late)
            await outbox.settle(owed.id)
            metrics.REPLIES.labels("posted" if due else "stale").inc()
        finally:
            await outbox.surface.working(owed.to, False)

    async def _reply(self, episode: Episode, to: Destination) -> Reply:
        window = None
        try:
            # First of all, since a trigger lasts three seconds.
            if to.trigger and episode.skill and skills()[episode.skill].opens_form:
                chosen = (await self._services.people.get(to.user)).language
                texts = catalogue(language_of(episode.speaker.name, "", chosen))
                window = await self._services.outbox.surface.open_window(to, texts["note.working"])
            reply = await self._run(episode, to, late=bool(to.trigger) and not window)
        except Exception as error:
            i18n = Localizer(language_of(episode.text, ""), episode.speaker, self._services.clock())
            reply = say(i18n("note.failure", reference=report(error, request=episode.id)))
        return replace(reply, window=window)

    async def _run(self, episode: Episode, to: Destination, *, late: bool) -> Reply:
        services = self._services
        now = episode.speaker.local(services.clock())
        chosen = Route(episode.skill, episode.shown[0]) if episode.skill else route(episode.text, now)
        skill = skills()[chosen.skill]
        hurried = skill.costly and not to.terminal and not services.rate_limit.admits(episode.speaker.id)
        places, in_time = {episode.place, channel_place(to.channel)}, True
        if skill.up_to_date and not hurried and (not episode.skill or chosen.skill == "remember"):
            key = episode.shown[0] if episode.skill else episode.id
            # A receipt waits for its reading however long that takes, and its own place is read in that call.
            leaving = episode.place if chosen.skill == "remember" and not episode.skill else ""
            in_time = await self._backlog.before_request(places, episode.speaker.id, leaving=leaving)
            if chosen.skill == "remember" and not episode.transient:
                await self._stretches.read_around(key)
            if (read := await stored_episode(services.memory, episode.id)) is None:
                return Reply()  # it asked not to be kept, and its speaker has been told
            if chosen.skill in ("remember", "answer") and not (episode.skill or episode.transient):
                words = without_prefix(read.text)  # with any secret that the reader found masked
                chosen = Route("answer" if read.role is Role.REQUEST else "remember", words)
            episode = read
        request = await open_request(services, episode, chosen.argument, to)
        if hurried:
            return say(request.i18n("note.too_fast", count=services.rate_limit.most))
        if not in_time:
            await _note_unread(request, places)
        request = replace(request, conversation=await conversation(episode, request.view, services, self._read_thread))
        skill = skills()[chosen.skill]
        reply = await skill.run(request)
        if reply.form and late:
            reply = say(request.i18n("note.form_expired"))
        if reply.form or not (reply.rows or to.home is not None):
            return reply
        if not episode.transient and (reply.shown or not episode.skill):
            await self._record_run(request, skill.name, reply)
            if skill.rated and to.home is None:
                reply = reply.with_buttons(
                    *(request.i18n.button(name, request.run_id) for name in ("helpful", "unhelpful"))
                )
        if to.home is not None:
            reply = await screen(await open_request(services, episode, "", to, request.notes), reply)
        if episode.masked:
            request.note("masked")
        return reply.plus(*(row("note", note) for note in request.notes))

    async def _record_run(self, request: Request, skill: str, reply: Reply) -> None:
        """An answer's words are kept for "why?", and erased with anything that they drew on."""
        text = "\n".join(line.text for line in reply.rows if line.spans) if skill == "answer" else ""
        uses = episodes_behind(await request.view.evidence(reply.shown)) if text else ()
        stored = {entry.id for entry in await self._services.memory.journal.entries(reply.shown)}
        unstored = {said.id for said in request.conversation} - stored
        run = replace(request.episode, id=request.run_id, role=Role.RUN, said_at=self._services.clock(), skill=skill)
        text = text if unstored.isdisjoint(reply.shown) else ""
        await self._services.memory.record(
            replace(run, text=text, shown=reply.shown, mentions=(), uses=(*uses, request.episode.id))
        )


async def _note_unread(request: Request, places: set[str]) -> None:
    waiting = await request.view.episodes(roles=[Role.STATEMENT], learning=[Learning.PENDING])
    near = [e for e in waiting if (e.place in places or e.speaker == request.asker) and e.id != request.episode.id]
    if near:
        request.note("unread", count=len(near), time=request.i18n.moment(near[0].said_at))
