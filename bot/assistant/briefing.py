"""What the assistant is told before it uses any tool, so that most questions take one round."""

from collections.abc import Mapping, Sequence

from bot.core.places import channel_of
from bot.people.reminders import Reminder
from bot.reply import Reply
from bot.reply.prompt_evidence import Entry, PromptEvidence
from bot.skills.answer.answer import query_for
from bot.skills.day.reminders import timing
from bot.skills.request import Request
from bot.skills.review.command import thread_references
from bot.skills.review.findings import findings_among, last_review
from memory.domain.claims import Kind
from memory.domain.episodes import Episode, Role
from memory.domain.words import coverage, keywords, shorten
from memory.learn.people import People
from memory.recall.evidence import Evidence, distinct, words_of
from memory.recall.recipes import ANSWER, FACTS

THREAD_TOKENS, FINDING_TOKENS = 15_000, 4000
EARLIER_TURNS, FOLLOWED = 6, 8


async def briefing(
    request: Request, shown: PromptEvidence, kept: Reply, reminders: Mapping[str, Reminder]
) -> dict[str, object]:
    view, words = request.view, request.argument
    turns = exchange(request)
    asked_before = [said.text for said in turns if said.role is not Role.RUN][-2:]
    last = next((said for said in reversed(turns) if said.role is Role.RUN and said.shown), None)
    followed = (await view.evidence(last.shown))[:FOLLOWED] if last else []
    query = query_for(request, words)
    found, facts = (await request.recall(ANSWER, query)).evidence, (await request.recall(FACTS, query)).evidence
    # A follow-up may name no topic of its own.
    joined = query_for(request, " ".join([*asked_before, words]))
    continued = (await request.recall(FACTS, joined)).evidence if asked_before else []

    shown.budget = ANSWER.tokens
    just_kept = shown.add(await view.evidence(kept.shown))
    near = [*await request.unread(), *found[: FACTS.limit], *facts, *followed, *continued[: FACTS.limit // 2]]
    shown.budget += ANSWER.tokens // 2
    evidence = shown.add(distinct([*near, *request.personal.facts, *found[FACTS.limit :]]))
    thread = await view.spoken([said for said in request.conversation if said.role is Role.STATEMENT])
    read = _add_thread(shown, thread, words)
    if len(read) < len(thread):
        request.note("long_thread", count=len(thread) - len(read))
    data = {
        **request.writing,
        "asker": {"id": request.asker.id, "name": request.asker.name, "zone": request.asker.zone},
        "about_asker": None,  # among the evidence
        "where": await _where(request),
        "repository": request.episode.repository,
        "people": await _people(request),
        "reminders": [
            {
                "id": label,
                "text": one.episode.text,
                "when": await timing(request, one.schedule),
                **({"over": True} if one.schedule.ended_at else {}),
            }
            for label, one in reminders.items()
        ],
        "just_kept": kept.rows and {"printed": [line.text for line in kept.rows if line.spans], "facts": just_kept},
        "evidence": evidence,
        "thread": read,
        "conversation_is_about": await _github_items(request, shown),
        "conversation": [_turn(said) for said in turns],
        "not_kept": request.episode.transient and "This message is not recorded, so you will not remember it.",
        "could_not_read": list(request.notes),
        "request": words,
    }
    return {name: value for name, value in data.items() if value or name in ("evidence", "request")}


def exchange(request: Request) -> list[Episode]:
    """The last few things that were asked of Daybook here, and its answers."""
    said = (e for e in request.conversation if e.role is Role.RUN or (e.addressed and e.text and not e.skill))
    turns = sorted((e for e in said if not e.transient), key=lambda e: (e.said_at, e.role is Role.RUN, e.skill, e.text))
    return turns[-EARLIER_TURNS:]


def _turn(said: Episode) -> Entry:
    if said.role is not Role.RUN:
        return {"by": said.speaker.name, "text": shorten(said.text, 1000)}
    return {"by": "Daybook", "text": said.text[:4000] or f"({said.skill}: its words were not kept)"}


async def _github_items(request: Request, shown: PromptEvidence) -> list[Entry]:
    """The likeliest first. A review's own words are not kept, but its findings are."""
    view, entries = request.view, []
    refs = await thread_references(request)
    tasks = {task.ref: task for task in await view.tasks(refs=refs)}
    shown.budget += FINDING_TOKENS * bool(refs)
    for ref in refs:
        task, claims = tasks.get(ref), await view.claims(kinds=[Kind.FINDING], tasks=[ref])
        entry: Entry = {"ref": ref, "kind": "pull request or issue"}
        if task:
            entry |= {"kind": "pull request" if task.is_change else "issue", "title": task.title}
        if last := last_review(claims):
            still_open = [
                {"number": found.remark.number, "severity": found.remark.severity, **described}
                for found in await findings_among(view, claims)
                if not found.ending
                for described in shown.add(await view.evidence([found.claim.id]))
            ]
            entry |= {"kind": "pull request", "you_reviewed": last.commit[:7], "open_findings": still_open}
        entries.append(entry)
    return entries


async def _where(request: Request) -> str:
    if request.to.alone:
        return "alone with the asker"
    channel = (await request.services.directory.channels()).get(request.to.channel)
    in_thread = request.episode.in_reply and channel_of(request.episode.place)
    return f"{'a thread in ' if in_thread else ''}{f'#{channel.name}' if channel else 'a channel'}"


async def _people(request: Request) -> list[Entry]:
    people = People(await request.services.access.people(request.to), {})
    involved = [request.asker, *request.episode.mentions, *people.named_in(request.argument)]
    return [
        {"id": user, "name": one.person.name, **({"also": one.other_names} if one.other_names else {})}
        for user, one in people.with_others(involved).items()
    ]


def _add_thread(shown: PromptEvidence, thread: Sequence[Evidence], words: str) -> list[Entry]:
    """In order. If not all of it fits, its opening comes first, then what the request names, then the newest."""

    def urgency(number: int) -> tuple[bool, float, int]:
        return number == 0, coverage(topic, words_of(thread[number])), number

    topic = keywords(words)
    shown.budget += THREAD_TOKENS
    added = {number: shown.add([thread[number]]) for number in sorted(range(len(thread)), key=urgency, reverse=True)}
    return [entry for number in sorted(added) for entry in added[number]]
