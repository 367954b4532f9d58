"""`daybook ingest`: review in the terminal."""

import atexit
import gc
import json
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import tzlocal

from bot.cli.runtime import open_local
from bot.cli.terminal import aside, printable, read_line
from bot.cli.times import read_day
from bot.core.errors import BadInputError, ExpectedError
from bot.core.settings import Settings
from bot.transfer.notes.candidates import Candidate, by_note, read_candidates
from bot.transfer.notes.ingest import Ingest
from bot.transfer.notes.note import Note, find_notes, read_note
from memory.domain.claims import Act, Claim, Kind, Reading
from memory.domain.episodes import digest
from memory.domain.facts import Fact
from memory.domain.fold import PERSONAL
from memory.ports import ModelDownError
from prompts.notes import proposals


class InputEndedError(Exception):
    pass


class TerminalReviewer:
    def __init__(self, yes: bool) -> None:
        self._yes = yes

    async def judge(self, reading: Reading, rival: Fact | None) -> Reading | None:
        kind = "relation" if reading.relation else reading.kind
        kind += "" if reading.act is Act.ASSERT else f" ({reading.act})"
        owned = reading.kind in (Kind.COMMITMENT, *PERSONAL) and not reading.unowned
        owner = f" — {reading.owner.name}" if owned else ""
        due = f" (due {reading.when.day or reading.when.words})" if reading.when else ""
        print(printable(f"\n{kind}: {reading.text}{owner}{due}"))
        print(printable(f"  excerpt: “{reading.excerpt}”\n  confidence: {reading.confidence}"))
        if rival:
            print(printable(f"  replaces: {rival.text} (type B to keep both)"))
        match await self._choice("[A]ccept, [R]eject or [E]dit? ", "areb" if rival else "are"):
            case "r":
                return None
            case "e":
                return replace(reading, text=await self._line("New text: ") or reading.text)
            case "b":
                return replace(reading, facet=digest(reading.excerpt))
        return reading

    async def withdraws(self, claim: Claim, note: Note) -> bool:
        print(printable(f"\nNo longer in {note.path}: {claim.text}"))
        return await self._choice("[W]ithdraw or [K]eep? ", "wk") == "w"

    def skipped(self, cause: str) -> None:
        print(printable(f"skipped {cause}"), file=sys.stderr)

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
    atexit.register(gc.freeze)  # or Python spends over a second collecting, after a signal too
    files, given = await aside(lambda: (find_notes(paths), list(read_candidates(file)) if file else None))
    async with open_local(settings, user) as daybook:
        services, model = daybook.services, daybook.services.reader
        if given is None and model is None:
            raise BadInputError(
                "No model is set up. Paste the output of --print-prompt into any chat, "
                "and give its answer as --candidates-file."
            )
        author = (await services.directory.profile(user)).person
        run, on = Ingest(services, author, TerminalReviewer(yes)), read_day("--date", day, author.zone)
        notes, faults = await aside(lambda: _read(files, author.zone, on))
        for fault in (*faults, *(f"{file}, {one}" for one in given or () if isinstance(one, str) and notes)):
            run.skip(fault)
        sound = [one for one in given or () if not isinstance(one, str) and notes]
        candidates = await aside(lambda: by_note(sound, notes))
        try:
            for note in sorted(notes, key=lambda note: note.day):
                doubt = f"either {note.day} or {note.other_day}" if note.other_day else "no date"
                dated = f"dated {note.day}" if note.dated else f"{doubt}, so “by Friday” names no day; --date gives one"
                print(printable(f"{note.path}: {dated}"))
                await _one(run, note, None if given is None else candidates[note.path])
        except InputEndedError:
            print("\nThe input ended. The rest was not kept, and is offered again next time.")
        finally:
            keys = ("kept", "rejected", "known", "withdrawn", "skipped")
            print("\n" + ", ".join(f"{run.counts[key]} {key}" for key in keys), flush=True)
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
