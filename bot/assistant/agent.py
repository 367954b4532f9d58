"""The one agent: the model writes and picks tools. Code binds the viewer, runs them, and prints what they did."""

import asyncio
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from bot.assistant.briefing import briefing, exchange
from bot.assistant.confirming import propose, sources_in
from bot.assistant.registry import Call, NeedsConfirmError, Outcome, Tool, ToolError, tools
from bot.assistant.runs import record_run
from bot.core.logs import report
from bot.core.places import Destination
from bot.people.reminders import Reminder, Reminders
from bot.reply import Reply, Row, Step, row, say
from bot.reply.live import LiveReply
from bot.reply.prompt_evidence import PromptEvidence
from bot.reply.prose import ProseRenderer, is_inert, marks_in, without_marks
from bot.skills.common_buttons import promise_buttons
from bot.skills.day.reminders import footer
from bot.skills.registry import skill
from bot.skills.request import Request, masked
from memory import ports
from memory.domain.episodes import digest
from memory.domain.facts import Fact
from memory.domain.words import shorten
from memory.recall.evidence import episodes_behind, identity
from prompts import as_json
from prompts.assistant import assistant, repair

TOOL_TOKENS = 8000
MOST_ACTS, MOST_CALLS, MOST_REMINDERS = 10, 24, 30
STOP_SECONDS = 0.5


class Agent:
    """For one request."""

    def __init__(self, request: Request, kept: Reply, live: LiveReply | None = None) -> None:
        """`kept` is the receipt for what the request also told. With no `live` nobody is there, and it only reads."""
        self._request, self._kept, self._live = request, kept, live
        self._shown = PromptEvidence(0, request.asker)
        self._reminders: dict[str, Reminder] = {}
        self._printed: list[Reply] = []
        self._listings: dict[str, Reply] = {}
        self._results: dict[tuple[str, str], str] = {}
        self._calls, self._acting = Counter[str](), asyncio.Lock()
        self._failed, self._may_retry = Counter[str](), Counter[str]()
        self._round_end: asyncio.Handle | None = None
        self._stopped = self._erases_request = self._keeps = False
        self._streamed: list[Row] = []

    async def reply(self) -> Reply | None:
        """None if the model gave nothing, and nothing was done."""
        request, i18n = self._request, self._request.i18n
        self._shown.channels = await request.channel_names()
        if self._live:
            await self._live.begin()
            own = await Reminders(request.services.memory).of(request.asker) if request.to.alone else []
            own.sort(key=lambda one: bool(one.schedule.ended_at))
            self._reminders = {f"R{number}": one for number, one in enumerate(own[:MOST_REMINDERS], 1)}
        text = await self._until_stopped()
        if not (text or self._printed or self._stopped):
            return None
        if not text and self._printed and i18n("note.model") in request.notes:
            del request.notes[i18n("note.model")]
            request.note("cut_short")
        reply = await self._assembled(text)
        if self._erases_request and not (self._keeps or self._kept.rows):
            return replace(reply, erases_request=True)
        if not request.episode.transient:
            printed = (line.text for part in self._printed for line in part.rows)
            words = "\n".join(filter(None, [without_marks(text), *printed]))
            behind = episodes_behind(await request.view.evidence([k for part in self._printed for k in part.shown]))
            await record_run(request, "answer", reply.shown, words, (*self._uses(), *behind))
            if self._live:
                reply = reply.with_buttons(*(i18n.button(name, request.run_id) for name in ("helpful", "unhelpful")))
        return reply

    async def _until_stopped(self) -> str:
        """Slack may tell any replica of a press of Stop, so it comes by way of the database."""
        request, threads = self._request, self._request.services.threads
        if not (self._live and self._live.showing):
            return await self._ask()
        presses = (await threads.get(request.episode.thread)).stops.get(request.asker.id)
        asking = asyncio.create_task(self._ask())
        try:
            while not (await asyncio.wait([asking], timeout=STOP_SECONDS))[0]:
                if (await threads.get(request.episode.thread)).stops.get(request.asker.id) != presses:
                    async with self._acting:  # an act that has begun ends, and is reported
                        self._stopped = True
                        return ""
            return asking.result()
        finally:
            asking.cancel()
            await asyncio.wait([asking])

    async def _ask(self) -> str:
        data = await briefing(self._request, self._shown, self._kept, self._reminders)
        data |= {} if self._live else {"scheduled": True}
        offered = [
            ports.Tool(tool.name, tool.description, tool.takes, partial(self._use, tool))
            for tool in tools().values()
            if tool.for_assistant and (self._live or tool.effect == "reads")
        ]
        prompt = replace(assistant(data), objection=self._objection, on_text=self._stream)
        output = await self._request.ask(prompt, offered)
        if output and not (output.text.strip() or self._printed):
            self._request.note("model")
        return output.text.strip() if output else ""

    def _unknown(self, text: str) -> list[str]:
        return [label for label in marks_in(text) if label not in self._shown.items and label not in self._listings]

    def _objection(self, text: str) -> str:
        return repair(unknown) if (unknown := self._unknown(text)) else ""

    async def _stream(self, text: str) -> None:
        """Whole paragraphs, up to the first whose marks, links or mentions do not pass."""
        done = text.rpartition("\n\n")[0]
        if not (self._live and self._live.showing and done) or done.count("```") % 2:
            return
        while self._unknown(done):
            done = done.rpartition("\n\n")[0]
        rows = self._request.renderer(self._shown, self._shown.items).rows(done)
        rows = rows[: next((at for at, line in enumerate(rows) if not is_inert(line)), None)]
        if len(rows) > len(self._streamed) and rows[: len(self._streamed)] == self._streamed:
            fresh, self._streamed = rows[len(self._streamed) :], rows
            await self._live.show(fresh)

    async def _use(self, tool: Tool, asked: BaseModel) -> str:
        """Only a call in a later round can retry an act that failed.

        The calls of one round follow each other at once, so the event loop turns between two only when it has ended.
        """
        if self._round_end:
            self._round_end.cancel()
        result = await self._once(tool, asked)
        self._round_end = asyncio.get_running_loop().call_soon(self._end_round)
        return result

    def _end_round(self) -> None:
        self._may_retry = self._failed.copy()

    async def _once(self, tool: Tool, asked: BaseModel) -> str:
        """The same act, asked for twice, is done once."""
        key, acts = (tool.name, asked.model_dump_json()), tool.effect != "reads"
        self._calls.update([tool.name, *["acts"] * acts, "all"])
        if (self._calls["acts"] > MOST_ACTS and acts) or self._calls["all"] > MOST_CALLS:
            self._failed[tool.name] += acts and key not in self._results
            return as_json({"error": "That is too many calls for one request. Answer with what you have."})
        if not (acts and key in self._results):
            step = Step(f"step{self._calls['all']}", self._request.i18n(f"step.{tool.effect}"), "in_progress")
            await self._show(step)
            async with self._acting if tool.effect == "acts" else nullcontext():
                result = await self._result(tool, asked)
            retries = min(1, self._may_retry[tool.name])
            self._may_retry[tool.name] -= retries
            self._failed[tool.name] += (acts and "error" in result) - retries
            await self._show(replace(step, status="error" if "error" in result else "complete"))
            self._results[key] = as_json(masked(result))
        return self._results[key]

    async def _show(self, step: Step) -> None:
        if self._live:
            await self._live.show(step=step)

    async def _result(self, tool: Tool, asked: BaseModel) -> dict[str, object]:
        request, episode = self._request, self._request.episode
        if tool.effect != "reads":  # an id of its own, which is the same when a crash has the request run again
            episode = replace(episode, id=digest(episode.id, tool.name, str(self._calls[tool.name])))
        asked_in = (request.episode.id,)
        call, waits = Call(replace(request, episode=episode), self._shown, self._reminders, asked_in), False
        try:
            outcome = await tool.run(
                call, tool.takes.model_validate(masked(asked.model_dump(mode="json", exclude_unset=True)))
            )
        except NeedsConfirmError as needs:
            sources = await sources_in(request, needs.asked, self._uses())
            uses = (*asked_in, *sources) if needs.button == "confirm" else ()
            to = self._live.to if self._live else request.to
            shown_in = Destination(user=to.user, channel=to.channel, alone=to.alone, thread=to.thread)
            preview = await propose(call, tool, needs, uses, shown_in if to.message else None)
            outcome, waits = Outcome(printed=preview), True
        except ToolError as error:
            return {"error": str(error)}
        except Exception as error:
            request.note("tool_failed", reference=report(error, request=request.episode.id, tool=tool.name))
            return {"error": "It failed."}
        self._erases_request |= outcome.erases_request
        self._keeps |= tool.effect != "reads" and not outcome.erases_request
        return self._told(outcome) | ({"waits_for_confirm": True} if waits else {})

    def _told(self, outcome: Outcome) -> dict[str, object]:
        told = dict(outcome.data)
        if outcome.evidence is not None:
            self._shown.budget = TOOL_TOKENS
            total, entries = outcome.total or len(outcome.evidence), self._shown.add(outcome.evidence)
            told |= {"count": total, "evidence": entries} | ({"not_shown": n} if (n := total - len(entries)) else {})
        if outcome.recall and not outcome.recall.complete:
            told["incomplete"] = True
        if outcome.listing:
            self._listings[label := f"L{len(self._listings) + 1}"] = outcome.listing
            told |= {"list": _text_of(outcome.listing), "to_print_it_with_buttons_write": f"[{label}]"}
        if outcome.printed:
            self._printed.append(outcome.printed)
            told["printed"] = _text_of(outcome.printed)
        return told

    def _uses(self) -> tuple[str, ...]:
        """Prose can repeat anything that its prompt held, cited or not."""
        earlier = (said.id for said in exchange(self._request))
        reminders = (one.episode.id for one in self._reminders.values())
        return (*episodes_behind(self._shown.items.values()), *earlier, *reminders)

    async def _assembled(self, text: str) -> Reply:
        request, i18n, marks = self._request, self._request.i18n, marks_in(text)
        prose: ProseRenderer = request.renderer(self._shown, await request.current(self._shown, marks))
        rows = [row("text", i18n("step.stopped"))] if self._stopped else prose.rows(text)
        parts = [*(listing for label, listing in self._listings.items() if label in marks), *self._printed]
        parts += [say(i18n("remember.also")), self._kept] if self._kept.rows else []
        if self._failed.total():
            request.note("partly_done" if self._printed else "nothing_done")
        if self._live and request.episode.transient and not self._printed:
            request.note("not_kept")
        sources = prose.sources(self._shown.channels)
        promises = [item for item in prose.cited.values() if isinstance(item, Fact) and item.commitment]
        alone = len(promises) == 1 and not any(part.rows for part in parts)
        buttons = (*(promise_buttons(promises[0], i18n) if alone else ()), i18n.button("why", request.run_id))
        return Reply(
            (
                *rows,
                *sources,
                *(line for part in parts for line in part.rows),
                *([row("note", buttons=buttons)] if sources and self._live and not request.episode.transient else []),
            ),
            tuple(dict.fromkeys([*map(identity, prose.cited.values()), *(k for part in parts for k in part.shown)])),
            attachment=next((part.attachment for part in parts if part.attachment), None),
        )


def _text_of(reply: Reply) -> list[str]:
    return [shorten(line.text, 300) for line in reply.rows[:60] if line.spans]


@skill("scheduled", keeps_its_run=True)
async def scheduled(request: Request) -> Reply:
    """A schedule's request, answered from what its destination may see now."""
    if (found := await Reminders(request.services.memory).get(request.asker.id, request.argument)) is None:
        return Reply()
    request = replace(await request.speaking(found.schedule.language), argument=found.episode.text, conversation=())
    reply = await Agent(request, Reply()).reply() if request.services.model else None
    if reply is None:
        request.notes.clear()
    return (reply or say(request.i18n("reminder.no_model", text=found.episode.text))).plus(*footer(request, found))
