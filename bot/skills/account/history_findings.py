"""What was found in a channel's history, to keep or discard. Whoever had it read decides, for a week."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import groupby

from bot.core.places import channel_place
from bot.core.store.history_readings import HistoryReading, history_readings
from bot.people.withdrawals import ids_of
from bot.reply import Button, Reply, Row, row, say
from bot.reply.plain import plain
from bot.skills.account.forgetting import with_history, withdraw
from bot.skills.registry import Run, skill
from bot.skills.request import Request
from memory.domain.claims import Claim, Kind
from memory.domain.episodes import Via
from memory.domain.facts import Fact
from memory.journal.rows import Learning

KINDS = (Kind.COMMITMENT, Kind.DECISION, Kind.QUESTION)
PAGE = 15
OPEN_FOR = timedelta(days=7)
ALL = "all:"


@dataclass(frozen=True)
class Findings:
    reading: HistoryReading
    undecided: Sequence[Fact]
    kept: Sequence[Fact]

    @property
    def all(self) -> str:
        """A button's value, which is of no use for a later reading."""
        return f"{ALL}{self.reading.announcement}"

    def named(self, value: str) -> list[Fact]:
        """Also by the id that one had before the model read it again."""
        return [fact for fact in (*self.undecided, *self.kept) if value in _ids(fact)]


async def is_here(request: Request) -> bool:
    """Whether both Daybook and the asker are in this channel."""
    directory, channel = request.services.directory, request.to.channel
    if channel not in await directory.channels() or (await directory.profile(request.asker.id)).bot:
        return False
    return request.asker.id in await directory.members(channel)


def may_judge(request: Request, reading: HistoryReading) -> bool:
    return reading.by == request.asker.id and request.i18n.now - reading.agreed_at <= OPEN_FOR


async def undecided_rows(request: Request) -> list[Row]:
    """The way back to the list, which Slack drops on a reload."""
    if not (found := await _findings(request)) or not found.undecided:
        return []
    text = request.i18n("found.waiting", count=len(found.undecided))
    return [row("text", text, buttons=(request.i18n.button("findings", "-"),))]


def _with_findings(run: Callable[[Request, Findings], Awaitable[Reply]]) -> Run:
    async def checked(request: Request) -> Reply:
        if found := await _findings(request):
            return await run(await request.speaking(found.reading.language), found)
        return Reply() if request.to.ephemeral else say(request.i18n("found.closed"))

    return checked


@skill("history_ended")
@_with_findings
async def ended(request: Request, found: Findings) -> Reply:
    i18n, services = request.i18n, request.services
    stored = await (await services.memory.everywhere()).episodes(ids=found.reading.messages)
    entries = await services.memory.journal.entries([message.id for message in stored if not message.part_of])
    rows = [row("text", i18n(f"found.{request.argument}", count=len(entries)))]
    if services.reader and (by_rules := sum(entry.learning == Learning.PROVISIONAL for entry in entries)):
        spent = await services.spending.exhausted()
        rows.append(row("note", i18n("found.no_budget" if spent else "found.no_answer", count=by_rules)))
    page = _page(request, found, "")
    return replace(page, rows=(*rows, *page.rows))


@skill("findings")
@_with_findings
async def findings(request: Request, found: Findings) -> Reply:
    return _page(request, found, request.argument)


@skill("keep")
@_with_findings
async def keep(request: Request, found: Findings) -> Reply:
    i18n, everything = request.i18n, request.argument == found.all
    facts = found.undecided if everything else found.named(request.argument)
    if not (facts or everything):
        return say(i18n("found.gone"))
    readings = history_readings(request.services.channels.database)
    await readings.update(request.to.channel, lambda old: {"kept": old.kept | {fact.id for fact in facts}})
    if everything:
        return say(i18n("found.kept_all", count=len(facts) + len(found.kept)))
    return say(i18n("found.kept")).plus(plain(facts[0], i18n))


@skill("discard")
@_with_findings
async def discard(request: Request, found: Findings) -> Reply:
    """It reaches only what this reading has read, and nothing that has been taken up since."""
    i18n, reading, everything = request.i18n, found.reading, request.argument == found.all
    # With the threads that were isolated, which the list leaves out, and with what owners have done in private.
    everywhere = await request.services.memory.everywhere()
    recent = await everywhere.claims(since=reading.since)
    later = [claim for claim in recent if claim.episode not in reading.messages or claim.said_at > reading.agreed_at]
    read = (await everywhere.effect(await everywhere.claims(episodes=reading.messages))).facts
    continued = [fact for fact in read if _is_continued(fact, reading, later)]
    staying = [claim for fact in (*continued, *(found.kept if everything else ())) for claim in fact.claims]

    def may_go(claim: Claim, *_: object) -> bool:
        beside = (other.excerpt for other in staying if other.episode == claim.episode)
        shares_words = any(claim.excerpt in words or words in claim.excerpt for words in beside)
        return claim.episode in reading.messages and not (claim.cause or shares_words)

    chosen = found.undecided if everything else found.named(request.argument)
    going = [fact for fact in chosen if may_go(fact.first)]
    needed = {key for claim in (*staying, *later) for key in (claim.episode, *claim.borrowed)}
    needed |= {part.part_of for part in await everywhere.episodes(ids=needed & reading.messages)}
    messages = await everywhere.episodes(ids=reading.added - needed) if everything else []
    messages = [message for message in messages if message.via is not Via.REACTION]  # each goes with its message
    if not (messages or chosen):
        return say(i18n("found.gone"))
    spared, rows = [fact for fact in chosen if fact not in going], list[Row]()
    if going or messages:
        count = sum(not message.part_of for message in messages)
        rows += [
            row(
                "text",
                i18n("found.discarded_all", found=len(going), messages=count)
                if everything
                else i18n("found.discarded"),
            )
        ]
    if spared:
        rows.append(row("text", i18n("found.spared", count=len(spared))))
        readings = history_readings(request.services.channels.database)
        await readings.update(request.to.channel, lambda old: {"kept": old.kept | {fact.id for fact in spared}})
    if going or messages:
        claims = await with_history(request, messages, [c for fact in going for c in fact.claims if may_go(c)], may_go)
        rows.append(row("note", i18n("forget.elsewhere")))
        rows += await withdraw(
            request, messages=tuple(e.id for e in messages), claims=ids_of(claims), spares_forwards=True
        )
    return Reply(tuple(rows))


def _is_continued(fact: Fact, reading: HistoryReading, later: Sequence[Claim]) -> bool:
    """Whether anyone has since spoken of it, pressed a button on it, reacted to it, or accepted or edited it."""
    read = [claim for claim in fact.claims if claim.episode in reading.messages]
    judged = any((c.kept_at or c.recorded_at) > c.recorded_at or (c.reader == "person" and c.excerpt) for c in read)
    ids, since = _ids(fact), (claim for claim in later if read and claim.said_at >= read[0].said_at)
    return judged or any(claim.id in ids or claim.about in ids for claim in since if not claim.withdrawal)


async def _findings(request: Request) -> Findings | None:
    """From this channel alone, whatever else the asker may see."""
    services, viewer = request.services, request.view.viewer
    reading = await history_readings(services.channels.database).get(request.to.channel)
    if not may_judge(request, reading) or not await is_here(request):
        return None
    view = services.memory.view(replace(viewer, places=viewer.places & {channel_place(request.to.channel)}))
    facts = [
        fact
        for fact in (await view.effect(await view.claims(episodes=reading.messages, kinds=KINDS))).facts
        if fact.kind in KINDS and fact.first.episode in reading.messages and not fact.withheld
        if fact.commitment or not fact.valid_to
    ]
    undecided = sorted((fact for fact in facts if reading.kept.isdisjoint(_ids(fact))), key=_position)
    return Findings(reading, undecided, [fact for fact in facts if not reading.kept.isdisjoint(_ids(fact))])


def _page(request: Request, found: Findings, after: str) -> Reply:
    i18n, counts = request.i18n, Counter(fact.kind for fact in found.undecided)
    rest = [fact for fact in found.undecided if _position(fact) > after]
    rows, page = [] if counts else [row("text", i18n("found.none"))], rest[:PAGE]
    for kind, group in groupby(page, key=lambda fact: fact.kind):
        rows.append(row("heading", f"{i18n(f'found.{kind}')} ({counts[kind]})"))
        rows += [plain(f, i18n, buttons=(i18n.button("keep", f.id), i18n.button("discard", f.id))) for f in group]
    buttons = [Button("findings", i18n("found.more", count=len(rest) - PAGE), _position(f)) for f in page[-1:]]
    buttons = buttons if len(rest) > PAGE else []
    buttons += [Button("keep", i18n("found.keep_all"), found.all)] if counts else []
    if counts or found.reading.added:
        buttons.append(Button("discard", i18n("found.discard_all"), found.all))
        rows.append(row("note", i18n("found.choose"), buttons=tuple(buttons)))
    return Reply(tuple(rows), tuple(fact.id for fact in page))


def _position(fact: Fact) -> str:
    """A page begins after one of these, so that what is discarded meanwhile does not shift it."""
    return f"{KINDS.index(fact.kind)} {fact.first.said_at.timestamp():017.6f} {fact.first.position:04} {fact.id}"


def _ids(fact: Fact) -> set[str]:
    return {key for claim in fact.claims for key in (claim.id, *claim.replaces)}
