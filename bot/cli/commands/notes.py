"""`daybook ingest`: review in the terminal."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path

import tzlocal

from bot.cli.progress import bars, working
from bot.cli.runtime import open_local
from bot.cli.terminal import aside, printable, read_line
from bot.cli.times import read_day
from bot.core.errors import BadInputError, ExpectedError
from bot.core.settings import Settings
from bot.transfer.notes.candidates import Candidate, by_note, owner_named, read_candidates
from bot.transfer.notes.ingest import Ingest
from bot.transfer.notes.note import Note, find_notes, read_note
from bot.transfer.notes.task_lists import task_items
from memory.domain.claims import Act, Claim, Dated, Kind, Reading, day_start
from memory.domain.dates import find_dates
from memory.domain.episodes import Person, digest
from memory.domain.facts import Fact
from memory.domain.fold import PERSONAL
from memory.ports import ModelDownError
from memory.redact import redact
from prompts.notes import proposals

PROSE = "For prose, paste the output of --print-prompt into any chat, and give its answer as --candidates-file."


class InputEndedError(Exception):
    pass


class TerminalReviewer:
    def __init__(self, author: Person, yes: bool) -> None:
        self._author, self._yes, self._progress = author, yes, bars()
        self._day = date.min
        """What an edited date is counted from."""

    @contextmanager
    def reading(self, what: str, day: date) -> Iterator[None]:
        self._day = day
        with working(what) as self._progress:
            yield

    async def judge(self, reading: Reading, rival: Fact | None) -> Reading | None:
        with self._paused():
            return await self._judge(reading, rival)

    async def _judge(self, reading: Reading, rival: Fact | None) -> Reading | None:
        kind = "relation" if reading.relation else reading.kind
        kind += {Act.ASSERT: "", Act.REPORT: " (reported done)"}.get(reading.act, f" ({reading.act})")
        owned = reading.kind in (Kind.COMMITMENT, *PERSONAL) and not reading.unowned
        owner = f" — {reading.owner.name}" if owned else ""
        due = f" (due {reading.when.day or reading.when.words})" if reading.when else ""
        print(printable(f"\n{kind}: {reading.text}{owner}{due}"))
        print(printable(f"  excerpt: “{reading.excerpt}”\n  confidence: {reading.confidence}"))
        if reading.reason:
            print(printable(f"  reason: {reading.reason}"))
        if rival:
            print(printable(f"  replaces: {rival.text} (type B to keep both)"))
        promise = owned and reading.kind is Kind.COMMITMENT and not reading.about
        prompt = "[A]ccept, [R]eject, [E]dit or change the [O]wner? " if promise else "[A]ccept, [R]eject or [E]dit? "
        match await self._choice(prompt, "are" + "b" * bool(rival) + "o" * promise):
            case "o":
                name = redact(await self._line("Owner (“me” for you, Enter keeps it): "))
                changed = replace(reading, owner=owner_named(name, self._author)) if name else reading
                return await self._judge(changed, rival)
            case "r":
                return None
            case "e":
                text = await self._line("New text (Enter keeps it): ") or reading.text
                dated = reading.when or (reading.kind is Kind.COMMITMENT and reading.act is not Act.REPORT)
                return replace(reading, text=text, when=await self._new_date(reading.when) if dated else None)
            case "b":
                return replace(reading, facet=digest(reading.excerpt))
        return reading

    async def withdraws(self, claim: Claim, note: Note) -> bool:
        with self._paused():
            print(printable(f"\nNo longer in {note.path}: {claim.excerpt if claim.act is Act.REPORT else claim.text}"))
            return await self._choice("[W]ithdraw or [K]eep? ", "wk") == "w"

    def skipped(self, cause: str) -> None:
        with self._paused():
            print(printable(f"skipped {cause}"), file=sys.stderr)

    @contextmanager
    def _paused(self) -> Iterator[None]:
        """The progress line would draw over what is printed or typed."""
        shown = self._progress.live.is_started
        if shown:
            self._progress.stop()
        yield
        if shown:
            self._progress.start()

    async def _new_date(self, old: Dated | None) -> Dated | None:
        while typed := await self._line(f"New date, counted from {self._day} (Enter keeps it, - for none): "):
            if typed == "-":
                return None
            if len(found := find_dates(typed, day_start(self._day, "UTC"))) == 1 and found[0].due:
                print(f"  due {found[0].due}")
                return Dated(found[0].words, found[0].due, found[0].at)
            print("That names no one day. Try 2026-03-06, Friday or 3월 6일.")
        return old

    async def _choice(self, prompt: str, letters: str) -> str:
        while not self._yes:
            typed = (await self._line(prompt))[:1].lower()
            if (typed := {"y": letters[0], "n": letters[1]}.get(typed, typed)) and typed in letters:
                return typed
        return letters[0]

    async def _line(self, prompt: str) -> str:
        if (typed := await read_line(prompt)) is None:
            raise InputEndedError
        return typed.strip()


async def print_prompt(settings: Settings, paths: list[Path], day: str | None) -> None:
    zone = tzlocal.get_localzone_name() or "UTC"
    notes = [read_note(path, zone, read_day("--date", day, zone)) for path in find_notes(paths)]
    prompt = proposals([{"name": n.path.name, "date": str(n.day) if n.dated else "", "text": n.text} for n in notes])
    print(prompt.system, "Answer with only JSON that fits this schema:", sep="\n\n")
    print(
        json.dumps(prompt.schema.model_json_schema()), json.dumps(prompt.data, ensure_ascii=False, indent=1), sep="\n\n"
    )


async def ingest(
    settings: Settings, paths: list[Path], file: Path | None, day: str | None, yes: bool, user: str
) -> None:
    files, given = await aside(lambda: (find_notes(paths), list(read_candidates(file)) if file else None))
    async with open_local(settings, user) as daybook:
        services, model = daybook.services, daybook.services.reader
        author = (await services.directory.profile(user)).person
        reviewer = TerminalReviewer(author, yes)
        run, on = Ingest(services, author, reviewer), read_day("--date", day, author.zone)
        notes, faults = await aside(lambda: _read(files, author.zone, on))
        for fault in (*faults, *(f"{file}, {one}" for one in given or () if isinstance(one, str) and notes)):
            run.skip(fault)
        items = None
        if given is None and model is None:
            items = await aside(lambda: {note.path: list(task_items(note)) for note in notes})
            if not (any(items.values()) or [note for note in notes if await run.kept(note)]):
                raise BadInputError(
                    f"No model is set up, and no line is like `- [ ] Dana: write it by Friday`. {PROSE}"
                )
            print(f"No model is set up, so only task lists are read. {PROSE}", file=sys.stderr)
        sound = [one for one in given or () if not isinstance(one, str) and notes]
        candidates = await aside(lambda: by_note(sound, notes))
        try:
            for number, note in enumerate(sorted(notes, key=lambda note: note.day), 1):
                doubt = f"either {note.day} or {note.other_day}" if note.other_day else "no date"
                dated = f"dated {note.day}" if note.dated else f"{doubt}, so “by Friday” names no day; --date gives one"
                print(printable(f"{note.path}: {dated}"))
                day_of = note.day if note.dated else author.local(services.clock()).date()
                with reviewer.reading(f"Reading {note.path.name}, {number} of {len(notes)}", day_of):
                    if items is not None:
                        await run.from_task_list(note, items[note.path])
                    else:
                        await _one(run, note, None if given is None else candidates[note.path])
        except InputEndedError:
            print("\nThe input ended. The rest was not kept, and is offered again next time.")
        finally:
            keys = ("kept", "rejected", "known", "withdrawn", "skipped")
            print("\n" + ", ".join(f"{run.counts[key]} {key}" for key in keys), flush=True)
        with working("Indexing"):
            await services.jobs.run("index")  # after a signal, the next command does it


def _read(files: list[Path], zone: str, day: date | None) -> tuple[list[Note], list[str]]:
    notes, faults = [], []
    for path in files:
        try:
            notes.append(read_note(path, zone, day))
        except BadInputError as error:
            if len(files) == 1:
                raise
            faults.append(str(error))
    return notes, faults


async def _one(run: Ingest, note: Note, candidates: list[Candidate] | None) -> None:
    if candidates is not None or run.services.reader is None:
        return await run.from_file(note, candidates or [])
    try:
        return await run.from_model(note, run.services.reader)
    except ModelDownError as error:
        raise ExpectedError(f"The model could not be reached ({error}). What you accepted is kept.") from None
