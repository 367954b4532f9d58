"""Turns a reply that is owed into a reply that is posted. Any failure on the way becomes a short apology."""

from dataclasses import replace
from datetime import timedelta

from tenacity import retry, stop_after_attempt, wait_chain, wait_fixed

from bot.assistant.agent import Agent
from bot.assistant.registry import tools
from bot.assistant.runs import record_run
from bot.core import metrics
from bot.core.logs import report
from bot.core.places import Destination, channel_place
from bot.intake.backlog import Backlog
from bot.intake.stretches import StretchReader, stored_episode
from bot.reply import Reply, row, say
from bot.reply.catalogue import Localizer, catalogue, language_of
from bot.reply.live import LiveReply
from bot.reply.outbox import STALE, PendingReply
from bot.services import Services
from bot.skills.account.consent import is_off_record
from bot.skills.answer.why import note_left_out
from bot.skills.conversation import ThreadReader, conversation
from bot.skills.home.screen import screen
from bot.skills.promises.remember import noted, receipt
from bot.skills.registry import Skill, skills
from bot.skills.request import Request, localizer_for, open_request
from bot.skills.review.command import is_about_a_pull
from bot.skills.round.words import answer_in_words
from bot.skills.router import Route, route_of, without_prefix
from memory.domain.episodes import Episode, Role
from memory.journal.erasure import erase_answered
from memory.recall.evidence import episodes_behind

PROMPT, TRIED_FOR = timedelta(seconds=3), timedelta(minutes=10)


class Responder:
    def __init__(
        self, services: Services, stretches: StretchReader, backlog: Backlog, read_thread: ThreadReader | None
    ) -> None:
        self._services, self._stretches, self._backlog, self._read_thread = services, stretches, backlog, read_thread
        tools()  # a button that proposes an act has its skill beside that act's tool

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
        due = services.clock() - owed.owed_at <= STALE or owed.to.due_at is not None
        # What is found late may have been answered in a past that a restored journal does not know.
        late = bool(episode and owed.to.message and owed.owed_at - episode.said_at > PROMPT)
        if due and reply and not await outbox.resume(owed.id):
            return
        await outbox.surface.working(owed.to, due)
        live = LiveReply(outbox, owed.id, owed.to)
        try:
            if due and episode and reply is None:
                reply = await outbox.hold(owed.id, await self._reply(episode, live))
                if reply is None:
                    return
            if episode and (episode.transient or (reply and reply.erases_request)):
                await services.memory.journal.database.transact(erase_answered, episode.id)
            if due and reply and not (await services.directory.profile(owed.to.user)).deactivated:
                await outbox.surface.post(owed.id, live.to, reply, again=owed.reply is not None or late)
            elif owed.sender:
                await self._tell_unsent(owed, owed.sender)
            await outbox.settle(owed.id)
            metrics.REPLIES.labels("posted" if due else "stale").inc()
        finally:
            await outbox.surface.working(live.to, False)

    async def _tell_unsent(self, owed: PendingReply, sender: str) -> None:
        """However late, since Slack may be down still."""
        services, directory, now = self._services, self._services.directory, self._services.clock()
        i18n = await localizer_for(services, (await directory.profile(sender)).person, now)
        if owed.to.channel:
            channel = (await directory.channels()).get(owed.to.channel)
            target = f"#{channel.name if channel else owed.to.channel}"
        else:
            target = f"@{(await directory.profile(owed.to.user)).person.name}"
        notice = say(i18n("proposal.unsent", target=target, time=i18n.moment(owed.owed_at)))
        await services.outbox.send(f"unsent-{owed.id}", Destination(user=sender, due_at=now), notice)

    async def _reply(self, episode: Episode, live: LiveReply) -> Reply:
        window, to = None, live.to
        try:
            # First of all, since a trigger lasts three seconds.
            if to.trigger and episode.skill and skills()[episode.skill].opens_form:
                chosen = (await self._services.people.get(to.user)).language
                texts = catalogue(language_of(episode.speaker.name, "", chosen))
                window = await self._services.outbox.surface.open_window(to, texts["note.working"])
            reply = await self._run(episode, live, late=bool(to.trigger) and not window)
        except Exception as error:
            unasked = to.due_at is not None or episode.skill in ("morning", "heads_up")
            if unasked and self._services.clock() - episode.said_at < TRIED_FOR:
                raise  # nobody waits for an apology, and nobody would ask again
            i18n = Localizer(language_of(episode.text, ""), episode.speaker, self._services.clock())
            reply = say(i18n("note.failure", reference=report(error, request=episode.id)))
        return replace(reply, window=window)

    async def _run(self, episode: Episode, live: LiveReply, *, late: bool) -> Reply:
        services, to, chosen = self._services, live.to, route_of(episode, self._services.clock())
        skill, free = skills()[chosen.skill], services.model is not None and not chosen.exact
        hurried = skill.costly and not self._admits(episode, to)
        places, in_time = {episode.place, channel_place(to.channel)}, True
        if (skill.up_to_date or free) and not hurried and (not episode.skill or chosen.skill == "remember"):
            # A receipt waits for its reading however long that takes, and its own place is read in that call.
            leaving = episode.place if chosen.skill == "remember" and not episode.skill else ""
            in_time = await self._backlog.before_request(places, episode.speaker.id, leaving=leaving)
            if chosen.skill == "remember" and not episode.transient:
                await self._stretches.read_with_parts(episode.shown[0] if episode.skill else episode.id)
            if (read := await stored_episode(services.memory, episode.id)) is None:
                return Reply()  # it asked not to be kept, and its speaker has been told
            episode, chosen = read, _as_read(chosen, read)
        # What is not kept is not read either, so only the assistant can tell whether it asks anything.
        asks = not chosen.exact and (episode.asks or episode.role is Role.REQUEST)
        wants = free and asks and not await is_off_record(services, episode)
        request = await open_request(services, episode, chosen.argument, to)
        if hurried or (wants and not skill.costly and chosen.skill != "forget_words" and not self._admits(episode, to)):
            return say(request.i18n("note.too_fast", count=services.rate_limit.most))
        note_left_out(request, episode)
        if not in_time:
            await _note_unread(request, places)
        request = replace(request, conversation=await conversation(episode, request.view, services, self._read_thread))
        asked = replace(request, argument=without_prefix(episode.text))
        draft, more = (None, True) if chosen.exact else await answer_in_words(asked, tells=chosen.skill == "remember")
        reply = await Agent(asked, await receipt(request, episode), live).reply() if wants and more else None
        if draft:
            reply = (reply or await noted(request, episode)).plus(*draft.rows)
        if reply is None:
            reply = await self._by_skill(request, skills()[chosen.skill], late=late)
            # The rules take a request for a question or a remark, and its asker must not count on it.
            if (
                asks
                and chosen.skill in ("answer", "remember")
                and (not reply.shown or (free and chosen.skill == "answer"))
            ):
                request.note("only_commands")
            guessed = (asks and chosen.skill == "answer") or request.i18n("note.only_commands") in request.notes
            if guessed and await is_about_a_pull(request):
                request.note("review_again")
        if reply.form or not (reply.rows or to.home is not None):
            return reply
        if to.home is not None:
            reply = await screen(await open_request(services, episode, "", to, request.notes), reply)
        if episode.masked:
            request.note("masked")
        return reply.plus(*(row("note", note) for note in request.notes))

    async def _by_skill(self, request: Request, skill: Skill, *, late: bool) -> Reply:
        episode, reply = request.episode, await skill.run(request)
        if reply.form and late:
            return say(request.i18n("note.form_expired"))
        if reply.rows and not (episode.transient or skill.keeps_its_run) and (reply.shown or not episode.skill):
            text = "\n".join(line.text for line in reply.rows if line.spans) if skill.name == "answer" else ""
            uses = episodes_behind(await request.view.evidence(reply.shown)) if text else ()
            unstored = {said.id for said in request.conversation}.intersection(reply.shown)
            await record_run(request, skill.name, reply.shown, text, (*uses, *unstored))
            if skill.rated and request.to.home is None:
                return reply.with_buttons(
                    *(request.i18n.button(name, request.run_id) for name in ("helpful", "unhelpful"))
                )
        return reply

    def _admits(self, episode: Episode, to: Destination) -> bool:
        return to.terminal or self._services.rate_limit.admits(episode.speaker.id)


def _as_read(guess: Route, read: Episode) -> Route:
    """The reader overrules the rules on whether it asks anything, and may have masked a secret in it."""
    if guess.exact or read.transient:
        return guess
    if read.role is Role.STATEMENT or guess.skill in ("remember", "answer"):
        return Route("answer" if read.role is Role.REQUEST else "remember", without_prefix(read.text), exact=False)
    return guess


async def _note_unread(request: Request, places: set[str]) -> None:
    count, since = await request.services.memory.unread.near(request.episode, places, request.view.viewer.places)
    if since:
        request.note("unread", count=count, time=request.i18n.moment(since))
