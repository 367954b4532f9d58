"""Keeps the forwards and files that come with a message as its parts, and follows what becomes of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from slack_sdk.errors import SlackApiError

from bot.intake.stretches import stored_episode
from bot.people.consent import admitted
from bot.services import Services
from bot.skills.router import route_of
from bot.slack.connection import UNREACHABLE, Slack
from bot.slack.contents.files import (
    MOST_BYTES,
    Files,
    LeftOutError,
    file_key,
    files_in,
    is_stub,
    may_be_text,
    version_of,
)
from bot.slack.contents.forwards import forward, forwards_in, original_of, wording_of
from bot.slack.markup import tidy
from bot.slack.messages import Messages, Payload
from memory.domain.episodes import Episode, LeftOut, Role, Via, digest
from memory.domain.words import shorten
from memory.redact import redact

MOST, FORWARD_CHARACTERS, MOST_PASSAGES = 5, 4000, 200
_STEP = timedelta(microseconds=1)


def enclosed_in(message: Payload) -> list[Payload]:
    return [*forwards_in(message), *files_in(message)]


def expected_texts(message: Payload) -> Iterator[str]:
    """For an estimate, with no download: a text as long as each that would be read."""
    for item in enclosed_in(message)[:MOST]:
        if item.get("is_share"):
            yield (item.get("text") or "")[:FORWARD_CHARACTERS]
        elif may_be_text(item) and item.get("size", 0) <= MOST_BYTES:
            yield "the " * (item.get("size", 0) // 4)


class Enclosures:
    def __init__(self, services: Services, slack: Slack, messages: Messages, *, imported: bool = False) -> None:
        """`imported` is for history, whose parts wait to be read as their messages do."""
        self._services, self._messages, self._files = services, messages, Files(slack)
        self._imported = imported

    async def keep(self, episode: Episode, message: Payload) -> tuple[Episode, Exception | None]:
        """Safe to repeat. Returns the message with what was left out, and a failure that may pass."""
        services, enclosed = self._services, enclosed_in(message)
        if not enclosed:
            return episode, None
        whole = await admitted(services, episode, route_of(episode, episode.said_at).skill)
        entry = await services.memory.journal.entry(episode.id)
        if whole.transient or (entry and not entry.place):
            return replace(episode, encloses=True, left_out=(LeftOut("message"),)), None
        left_out, failure, masked = [LeftOut("many")] * (len(enclosed) > MOST), None, False
        for number, item in enumerate(enclosed[:MOST]):
            part = _part(whole, (min(len(enclosed), MOST) - number) * MOST_PASSAGES * _STEP)
            try:
                masked |= await (
                    self._forward(part, item, left_out) if item.get("is_share") else self._file(part, item)
                )
            except LeftOutError as error:
                left_out.append(LeftOut(error.reason, _name(item), error.line))
            except (SlackApiError, *UNREACHABLE) as error:
                failure = error
                left_out.append(LeftOut("forward" if item.get("is_share") else "failed", _name(item)))
        if stored := await stored_episode(services.memory, episode.id):
            await self._note(stored, left_out)
        return replace(episode, encloses=True, left_out=tuple(left_out), masked=episode.masked or masked), failure

    async def follow(self, shown: Mapping[str, Payload]) -> None:
        """For messages as Slack has them now, by their ids. It adds nothing that was not kept before."""
        memory = self._services.memory
        for parts in _by_source(await (await memory.everywhere()).episodes(parts_of=shown, roles=[Role.STATEMENT])):
            first, message = parts[0], shown[parts[0].part_of]
            wordings = {original_of(card, self._messages): wording_of(card) for card in forwards_in(message)}
            file = next((file for file in files_in(message) if file_key(file["id"]) == first.copy_of), None)
            if file is None and wordings.get(first.copy_of) != first.version:
                await self._erase(part.id for part in parts)
            elif file and "size" in file and all(part.version != version_of(file) for part in parts):
                await self._read_again(parts, file["id"])

    async def file_changed(self, file_id: str) -> None:
        view = await self._services.memory.everywhere()
        for parts in _by_source(await view.episodes(copies_of=[file_key(file_id)])):
            await self._read_again(parts, file_id)

    async def _forward(self, part: Episode, card: Payload, left_out: list[LeftOut]) -> bool:
        """Whether a secret was masked."""
        left_out += [LeftOut("forwarded_files")] if files_in(card) else []
        part = replace(part, id=digest(part.part_of, original_of(card, self._messages)))
        part = await admitted(self._services, await forward(self._services, self._messages, card, part))
        if part.transient:
            raise LeftOutError("forward")
        await self._services.memory.record(replace(part, text=part.text[:FORWARD_CHARACTERS]), imported=self._imported)
        left_out += [LeftOut("cut")] if len(part.text) > FORWARD_CHARACTERS else []
        return part.masked

    async def _file(self, part: Episode, file: Payload) -> bool:
        first = replace(part, via=Via.FILE, copy_of=file_key(file["id"]))
        if await self._services.memory.journal.entry(_passage_id(first, 0)):
            return False
        file = await self._files.info(file["id"]) if is_stub(file) else file
        return await self._record(first, file, await self._passages(first, file))

    async def _read_again(self, parts: Sequence[Episode], file_id: str) -> None:
        """An edit moves words between passages, so it could bring back what was forgotten. Then all of it goes."""
        services, first = self._services, parts[0]
        ids = [_passage_id(first, number) for number in range(MOST_PASSAGES)]
        try:
            if await services.memory.journal.lost_words(ids):
                raise LeftOutError("message")
            file = await self._files.info(file_id)
            passages = await self._passages(first, file)
            now = max(services.clock().timestamp(), *(part.revision + 0.001 for part in parts))
            await self._record(replace(first, revision=now), file, passages + [""] * (len(parts) - len(passages)))
        except LeftOutError as error:
            await self._erase(part.id for part in parts)
            if error.reason != "message" and (whole := await stored_episode(services.memory, first.part_of)):
                await self._note(whole, [*whole.left_out, LeftOut(error.reason, first.title, error.line)])

    async def _passages(self, part: Episode, file: Payload) -> list[str]:
        services, moments = self._services, (part.as_written().said_at, self._services.clock())
        unrecorded = [key for key, own in (await services.people.all()).items() if not all(map(own.consents, moments))]
        everyone = await services.directory.everyone() if unrecorded else {}
        return await self._files.passages(
            file, [n for key in unrecorded if key in everyone for n in everyone[key].names]
        )

    async def _note(self, stored: Episode, left_out: Sequence[LeftOut]) -> None:
        if stored.left_out != tuple(left_out):
            await self._services.memory.journal.rewrite(stored, replace(stored, left_out=tuple(left_out)))

    async def _record(self, first: Episode, file: Payload, passages: Sequence[str]) -> bool:
        masked, first = False, replace(first, title=_name(file), version=version_of(file), masked=False)
        for number, text in enumerate(passages):
            part = replace(first, id=_passage_id(first, number), said_at=first.said_at + number * _STEP, text=text)
            if (part := await admitted(self._services, part)).transient:
                raise LeftOutError("message")
            await self._services.memory.record(part, imported=self._imported)
            masked |= part.masked
        self._services.jobs.start("index")
        return masked

    async def _erase(self, ids: Iterable[str]) -> None:
        await self._services.memory.forget(list(ids))
        self._services.jobs.start("index")


def _part(whole: Episode, ahead: timedelta) -> Episode:
    """It comes just before its message, which is a comment on it."""
    return Episode(
        id="",
        role=Role.STATEMENT,
        place=whole.place,
        scope=whole.scope,
        speaker=whole.speaker,
        said_at=whole.said_at - ahead,
        written_at=whole.said_at,
        source=whole.source,
        origin=whole.origin,
        thread=whole.thread,
        in_reply=whole.in_reply,
        repository=whole.repository,
        part_of=whole.id,
    )


def _passage_id(part: Episode, number: int) -> str:
    """They sort as the passages do, which orders the claims of one file."""
    return f"{digest(part.part_of, part.copy_of)[:-3]}{number:03}"


def _name(file: Payload) -> str:
    return shorten(redact(tidy(file.get("name") or file.get("title") or "")), 100) or "–"


def _by_source(parts: Iterable[Episode]) -> list[list[Episode]]:
    found = defaultdict[tuple[str, str], list[Episode]](list)
    for part in parts:
        found[part.part_of, part.copy_of].append(part)
    return list(found.values())
