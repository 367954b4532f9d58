"""Notes, and reading memory at a terminal."""

import asyncio
import json
import re
import shlex
import unicodedata
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import pytest

from bot.cli.commands import notes, queries, replay
from bot.cli.runtime import open_local, view_of
from bot.core.errors import BadInputError
from bot.core.settings import Settings
from bot.transfer.notes.candidates import read_candidates
from bot.transfer.notes.note import read_note
from memory.memory import Memory
from memory.sql.database import Database
from prompts import tokens
from tests.bot.transfer.test_import import DAY, bring, said
from tests.support.process import daybook, type_in
from tests.support.scripted_claude import KEY
from tests.support.scripted_reader import WEEKDAYS, claim
from tests.support.scripted_reader import date as parts

PAGE = (Path(__file__).parents[3] / "docs" / "notes.md").read_text()


@pytest.fixture
def cli(claude, monkeypatch, capsys):
    settings = Settings(
        daybook_home="home", daybook_embedder="off", anthropic_api_key=KEY, anthropic_base_url=claude.url
    )

    class Commands:
        async def ingest(self, *paths, typed="", file=None, user="local"):
            type_in(monkeypatch, typed)
            await notes.ingest(settings, list(map(Path, paths)), file and Path(file), None, not typed, user)
            return "".join(capsys.readouterr())

        async def read(self, command, *arguments, user="local", as_of=None, known_at=None):
            capsys.readouterr()
            await queries.read(settings, partial(command, *arguments), user, as_of, known_at, True)
            return json.loads(capsys.readouterr().out)

        async def demo(self):
            await replay.demo(Settings(), Path("home"))

    return Commands()


def idea(excerpt, **fields):
    return {"kind": "idea", "subject": excerpt, "text": excerpt, "excerpt": excerpt, **fields}


@pytest.mark.slow
async def test_the_walk_through_in_the_docs_works():
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL))
    Path("minutes.md").write_text(blocks["markdown"])
    Path("answer.json").write_text(f"Here you are:\n```json\n{blocks['json']}```\nAnything else?")
    for command, expected in re.findall(r"^\$ daybook (.*)\n((?:[^$].*\n)*)", blocks["console"], re.MULTILINE):
        ended = await daybook(*shlex.split(command), typed="a\nAccept\ny\n")
        assert ended.status == 0 and expected.strip() in ended.out, (command, ended)
    assert "Start with JSON" in Path("memory.html").read_text()


async def test_nothing_is_kept_without_a_yes_and_a_bad_candidate_stops_no_other(cli):
    note = "달력 연동을 검토한다\nquince sync\nwrapped\nline\nfig sync\npassword is Otter-9x!"
    Path("note.md").write_text(unicodedata.normalize("NFD", note).replace("\n", "\r\n"), "utf-8-sig")
    bad = [idea("invented"), {"kind": "poem"}, 7, idea("fig sync", kind="promise", when="Friday")]
    good = [
        idea("달력 연동을", kind=" IDEA.", confidence=None),
        idea("quince sync"),
        idea("wrapped line"),
        idea("fig sync"),
    ]
    Path("c.json").write_text(json.dumps({"candidates": bad + good}), "utf-8-sig")
    out = await cli.ingest("note.md", file="c.json", typed="?\na\nr\ne\nbetter words\n")
    assert "2 kept, 1 rejected, 0 known, 0 withdrawn, 4 skipped" in out
    assert "excerpt is not in the note" in out and "candidate 2: kind" in out and "The input ended" in out
    assert "better words" in str(await cli.read(queries.query, "wrapped", 10))
    stored = b"".join(path.read_bytes() for path in Path("home").rglob("*") if path.is_file())
    assert "달력".encode() in stored and not re.search(b"quince|fig sync|Otter", stored)
    assert "1 kept, 0 rejected, 3 known" in await cli.ingest("note.md", file="c.json")


async def test_a_page_and_the_summary_print_words_as_they_were_written(cli, capsys):
    words = "keep R&D's logs in <tenant>/*.gz [for now]"
    Path("note.md").write_text(words)
    await cli.ingest("note.md", file=answer(idea(words, kind="decision", subject="storage")))
    settings = Settings(daybook_home="home", daybook_embedder="off")
    for read in (partial(queries.about, "storage"), queries.summary):
        await queries.read(settings, read, "local", None, None, False)
        assert words in capsys.readouterr().out


async def test_a_long_note_goes_in_parts_and_a_changed_one_asks_only_about_what_changed(cli, claude):
    filler = "\n\n".join(f"Paragraph {number}. " + "Nothing much. " * 70 for number in range(20))
    note = f"---\ndate: 2026-03-02\n---\n{filler}\n\n## Actions\n\n- use Valkey\n- Dana ships the export by Friday\n"
    Path("notes").mkdir()
    Path("notes/a.md").write_text(note)

    claude.reads(
        claim("use Valkey", kind="idea"),
        *(claim(f"Dana ships the export by {day}", "Dana", text="ship the export", when=day) for day in WEEKDAYS[3:5]),
    )
    assert "2 kept" in await cli.ingest("notes")
    assert "0 kept" in await cli.ingest("notes") and len(claude.asked) == 2
    Path("notes/a.md").write_text(note.replace("Friday", "Thursday"))
    assert "1 kept, 0 rejected, 0 known, 1 withdrawn" in await cli.ingest("notes")
    assert "## Actions" in claude.asked[-1].text and "Paragraph" not in claude.asked[-1].text
    snapshot = (await cli.read(queries.context, "export", 500, as_of="2026-03-03"))["context"]
    assert (
        "ship the export | Dana | said by local | 2026-03-02 | planned | due 2026-03-05" in snapshot
        and "Valkey" not in snapshot
    )
    assert (await cli.read(queries.summary, known_at="2026-03-03"))["facts"] == 0


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("a.md", "---\nDate: 2026-03-02T09:00\n---"),
        ("a.md", "\n\n# 주간 회의\n- 일시: 2026. 3. 2. (월)"),
        ("a.md", "# Minutes, March 2, 2026"),
        ("20260302_minutes.md", "# Minutes\nShip by 2026-04-01"),
        ("2026-03-02.md", "# Launch plan\nLaunch: 2026-12-30"),
        ("2026-03-02.md", "# 3월 20일 출시 준비"),
        ("a.md", "---\ncreated: 2024-11-05T08:00:00+09:00\nmeeting_date: '2026-03-02'\n---"),
        ("a.md", "---\nupdated: 2026-03-09\ndue_date: 2026-03-20\ncreated_at: 2026-03-02T23:30:00-08:00\n---"),
        ("a.md", "---\ncreated: 2024-11-05\n" + "tag: kiln\n" * 50 + "---\n# Glazes, 2 March 2026"),
        ("a.md", '+++\ntitle = "Glazes"\ndate = 2026-03-02T09:00:00Z\n+++'),
        ("a.md", '---\ntitle: "Retro 2026-03-02"\ndate: "{{date}}"\n---'),
        ("a.md", "date:: [[2026-03-02]]"),
        ("a.md", "# Glazes\n**Date:** Monday, March 2nd, 2026 10:00–11:00 PST"),
        ("a.md", "# Glazes\n**Attendees**: Ines, Tom | **Date & time**: 2 Mar 2026, 3pm"),
        ("a.md", "# Glazes\n- Due date: 2026-04-01\n- 📅 When: 2026/03/02"),
        ("a.md", "# Glazes\n## Date\n2026-03-02"),
        ("a.md", "# Glazes\n*Monday, March 2, 2026*"),
        ("a.md", "# Glazes\n| Date | Room |\n|---|---|\n| 2026-03-02 | Attic |"),
        (
            "a.md",
            "# 회의록\n| 작성일 | 2026.03.04 |\n| **회의 일시** | 2026.03.02(월) 14:00~15:00 |",
        ),
        ("a.md", "# 회의록\n## 1. 개요\n1. 일 시 : '26. 3. 2.(월) 오후 2시"),
        ("a.md", "□ 회의일자: 26.03.02"),
        ("a.md", "# 2026년 3월 2일 주간 회의"),
        ("a.md", "# [260302] 가마 점검"),
        ("a.md", "Minutes for March 2, 2026\n====="),
        ("a.md", "# Notes from the 2026-03-02 meeting"),
        ("a.md", "---\ncreated: 2026-03-02\n---\n# Getting ready for 2026-04-15"),
        ("260302_회의록.md", "# 가마"),
        (unicodedata.normalize("NFD", "회의록_2026년 3월 2일.md"), "# 가마"),
        ("kiln_26.03.02_v2.md", "# Kiln"),
        ("kiln-2026_03_02-1400.md", "# Kiln"),
        ("202603021400 kiln.md", "# Kiln"),
        ("march-2-2026-kiln.md", "# Kiln"),
        ("2026-03-02-kiln.md", "# Launch (2026-04-15)"),
        ("2026-03-02-kiln.md", "# What went wrong in the 2026-02-20 outage"),
        ("2026-03-02-kiln.md", "# Kiln\nIt is hot.\n## Next meeting\nDate: 2026-03-09"),
        ("2026-03-02-kiln.md", "# Kiln\nDate: March 2\nWhen: 10:00"),
        ("download-2026-03-20.md", "# Kiln – 2026-03-02"),
        ("a.md", "---\ncreated: 2026-03-02\n---\n# Fair 2026-05-09 planning"),
        ("a.md", "---\ncreated: 2026-02-02\n---\n# 2026-03-02 주간 회의"),
        ("a.md", "---\ncreated: 2026-02-02\n---\n# Spring fair planning 2026-03-02"),
        ("a.md", "---\ncreated: 2024-11-05\n---\n# 2026-03-02 가마 점검 회의"),
        ("a.md", "# 2026-03-02 가마 점검 회의\n작성일: 2026-03-04"),
        ("2026-03-02.md", "# 2026-05-09 장터 준비 회의"),
        ("2026-03-02.md", "# Kiln\n\nSpring fair\n- Place: the square\n- Date: 2026-05-09"),
        ("2026-02-27.md", "# Kiln\nMeeting date: 2026-03-02"),
        ("sync-260302.md", "# Kiln"),
        ("KILN-250707_260302.md", "# Kiln"),
    ],
)
def test_a_notes_own_date_is_found_however_it_is_written(name, top):
    Path(name).write_text(f"{top}\n\nText of 2026-05-05, which is longer than a title.\n")
    note = read_note(Path(name), "UTC", None)
    assert (note.day, note.dated) == (date(2026, 3, 2), True)


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("a.md", "# 2026-05-09 장터 준비 회의\n작성일: 2026-03-02"),
        ("a.md", "---\ncreated: 2026-03-02\n---\n# 2026-05-09 fair planning"),
        ("a.md", "---\ncreated: 2026-03-02\n---\n# Kiln\nSpring fair\n- Date: 2026-05-09"),
        ("2026-03-02.md", "Spring fair\n- Date: 2026-05-09"),
        ("2026-05-09.md", "# 2026-03-02 가마 점검 회의"),
    ],
)
async def test_a_note_that_could_be_from_two_days_says_so_and_gives_friday_no_day(cli, name, top):
    line = "I will glaze the bowls by Friday"
    Path(name).write_text(f"{top}\n\n{line}")
    out = await cli.ingest(name, file=answer(idea(line, kind="commitment", when="Friday")))
    assert "(due Friday)" in out and "either 2026-03-02 or 2026-05-09, so" in out and "1 kept" in out
    settled = read_note(Path(name), "UTC", date(2026, 3, 2))
    assert settled.dated and not settled.other_day


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("a.md", "# Getting ready for the 2026-04-15 fair"),
        ("a.md", "# 4월 15일 출시 준비"),
        ("ticket-481516.md", "# Kiln\nLaunch date: 2026-04-15\n다음 회의 일시: 2026-03-09"),
        ("2026-03.md", "# Plan for March 2026"),
        ("a.md", "Ship 2026-04-15."),
        ("a.md", "# Fair 2026-05-09 planning"),
        *((f"{key}.md", "# Kiln") for key in ("KILN-250707", "kiln-250707 notes", "INC250707", "OPS-20250707")),
        *(("a.md", title) for title in ("# KILN-250707", "# Notes: KILN-250707", "# Cracked shelf #250707")),
        ("a.md", "| Task | Date |\n|---|---|\n| glaze | 2026-04-15 |\n| fire | 2026-04-16 |"),
    ],
)
def test_a_date_that_is_only_mentioned_does_not_date_a_note(name, top):
    Path(name).write_text(top)
    assert not read_note(Path(name), "UTC", None).dated


@pytest.mark.parametrize("by_model", [False, True])
async def test_in_an_undated_note_only_a_day_written_in_full_is_a_deadline(cli, claude, by_model):
    lines = {"Friday": "I will glaze the bowls by Friday", "2031-04-15": "I will fire the kiln by 2031-04-15"}
    Path("a.md").write_text("\n".join(lines.values()))
    if by_model:
        in_full = [parts("2031-04-15", year=2031, month=4, day=15)]
        claude.reads(claim(lines["Friday"], when="Friday"), claim(lines["2031-04-15"], dates=in_full))
    given = (idea(line, kind="commitment", when=words) for words, line in lines.items())
    out = await cli.ingest("a.md", file=None if by_model else answer(*given))
    assert re.findall(r"\(due (.*)\)", out) == ["Friday", "2031-04-15"] and "no date" in out


@pytest.mark.slow
async def test_a_candidates_working_days_skip_its_authors_holidays(cli):
    await daybook("chat", typed="/daybook country KR\n")
    Path("2026-09-23.md").write_text(line := "3영업일 안에 가마를 예약하겠습니다")
    out = await cli.ingest("2026-09-23.md", file=answer(idea(line, kind="commitment", when="3영업일 안에")))
    assert "(due 2026-09-30)" in out


async def test_a_line_in_two_undated_notes_is_kept_from_each_and_once_however_they_are_edited_or_moved(cli):
    line = "I will sweep the studio"
    for name in ("kiln", "wheel"):
        Path(f"{name}.md").write_text(f"# The {name}\n{line}")
    file = answer(*[idea(line, kind="commitment")] * 2)
    assert "2 kept" in await cli.ingest("kiln.md", "wheel.md", file=file)
    Path("kiln.md").write_text(f"# The new kiln\n{line}")
    assert "0 kept, 0 rejected, 2 known" in await cli.ingest("kiln.md", "wheel.md", file=file)
    Path("kiln.md").rename("oven.md")
    assert "0 kept, 0 rejected, 2 known" in await cli.ingest("oven.md", "wheel.md", file=file)


def decisions(count):
    """A note for each day, and each replaces the decision of the day before."""
    folder = Path(f"notes{count}")
    folder.mkdir()
    for number in range(count):
        (folder / f"{date(2020 + count // 20, 1, 1) + timedelta(number)}.md").write_text(f"Fire at {count}{number:03}")
    return folder, answer(*(idea(f"Fire at {count}{n:03}", kind="decision", subject="kiln") for n in range(count)))


async def test_the_rows_that_ingest_reads_grow_as_its_notes_do(cli, monkeypatch):
    rows, read = Database.rows, []

    async def counted(self, query, **parameters):
        read.append(len(found := await rows(self, query, **parameters)))
        return found

    monkeypatch.setattr(Database, "rows", counted)
    totals = []
    for count in (20, 80):
        folder, file = decisions(count)
        assert (await cli.ingest(folder, file=file)).count("replaces: ") >= count - 1
        totals.append(sum(read) - sum(totals))
    assert totals[1] < 5 * totals[0]


async def test_a_stop_between_two_writes_leaves_nothing_half_stored(cli, monkeypatch):
    folder, file = decisions(20)
    record = Memory.record

    async def then_stopped(*arguments):
        await record(*arguments)
        running.cancel()

    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(Memory, "record", then_stopped)
        await (running := asyncio.create_task(cli.ingest(folder, file=file)))
    assert "19 kept, 0 rejected, 1 known" in await cli.ingest(folder, file=file)
    async with open_local(Settings(daybook_home="home", daybook_embedder="off")) as opened:
        assert await opened.services.memory.journal.verdict_counts("local") == {("decision", "accepted"): 20}


@pytest.mark.parametrize(
    ("content", "cause"), [(b"date: 01/02/2026", "which day"), ("메모".encode("cp949"), "not UTF-8")]
)
def test_a_note_that_cannot_be_read_names_the_cause(content, cause):
    Path("a.md").write_bytes(content)
    with pytest.raises(BadInputError, match=cause):
        read_note(Path("a.md"), "UTC", None)


def test_a_note_in_utf_16_is_read():
    Path("a.md").write_bytes("메모\r\n".encode("utf-16"))
    assert read_note(Path("a.md"), "UTC", None).text == "메모\n"


def test_every_answer_in_a_candidates_file_is_read():
    answers = (f"```json\n{json.dumps({'candidates': [idea(words)]})}\n```" for words in ("tea", "rice"))
    Path("a.json").write_text("\nAnd for the next note {sic}:\n".join(answers))
    assert [candidate.text for candidate in read_candidates(Path("a.json"))] == ["tea", "rice"]


async def test_a_replays_memory_can_be_read_afterwards_by_each_person_as_far_as_they_may(cli):
    steps = [
        {"users": [{"id": "U1"}, {"id": "U2"}]},
        {"user": "U2", "at": "2026-03-02T10:00:00+09:00", "say": "내일까지 이동 신청서를 제출하겠습니다"},
    ]
    Path("script.jsonl").write_text("\n".join(map(json.dumps, steps)))
    await replay.replay(Settings(daybook_embedder="off"), Path("script.jsonl"), True, Path("home"))
    assert (await cli.read(queries.query, "이동 신청서", 10, user="U1"))["hits"] == []
    assert (await cli.read(queries.query, "이동 신청서", 10, user="U2"))["hits"] != []


async def test_the_demos_memory_can_be_read_afterwards(cli):
    await cli.demo()
    assert (await cli.read(queries.summary))["statuses"]["confirmed"] == 1
    path = (await cli.read(queries.path, "Theo", "acme/lockers#11"))["path"]
    assert [step["to"] for step in path] == ["acme/lockers#11"]
    snapshot = (await cli.read(queries.context, "", 200))["context"]
    assert tokens(snapshot) <= 200 and "confidence high | https://" in snapshot and "did not fit" in snapshot


async def test_the_snapshot_is_offered_in_slack(team):
    await team.say("U1", "I'll book the Otter interview")
    assert "commitment: book the Otter interview" in await team.say("U1", "/daybook context interview")
    assert "Otter" not in await team.mention("U1", "context")


def answer(*candidates):
    Path("c.json").write_text(f"다음은 결과입니다.\n{json.dumps({'candidates': candidates})}\nAnything else?")
    return "c.json"


async def test_a_line_that_is_taken_out_and_put_back_is_offered_again(cli):
    for turn, line in enumerate(["use quince", "use fig", "use quince", "use fig"]):
        Path("a.md").write_text(f"# 2026-03-02\n{line}\n")
        assert f"1 kept, 0 rejected, 0 known, {min(turn, 1)} withdrawn" in await cli.ingest(
            "a.md", file=answer(idea(line))
        )
        assert [hit["text"] for hit in (await cli.read(queries.query, "use", 10))["hits"]] == [f"local: {line}"]


@pytest.mark.parametrize(("typed", "holding"), [("a\n", 1), ("b\n", 2)])
async def test_review_says_what_a_decision_would_replace_and_can_keep_both(cli, typed, holding):
    Path("2026-03-02.md").write_text("Use Redis")
    Path("2026-03-09.md").write_text("Entries last five minutes")
    await cli.ingest("2026-03-02.md", file=answer(idea("Use Redis", kind="decision", subject="cache")))
    later = answer(idea("Entries last five minutes", kind="decision", subject="cache"))
    assert "replaces: Use Redis" in await cli.ingest("2026-03-09.md", file=later, typed=typed)
    assert (await cli.read(queries.summary))["facts"] == holding


async def test_a_repeated_line_dates_from_each_of_its_notes_and_two_dates_make_no_deadline(cli):
    weekly, two = "I will send the report by Friday", "I fix login on Monday and Bob deploys on Thursday"
    Path("2026-04-06.md").write_text(weekly)
    Path("2026-04-13.md").write_text(f"{weekly}\n{two}")
    file = answer(*(idea(line, kind="commitment") for line in (weekly, weekly, two)))
    out = await cli.ingest("2026-04-06.md", "2026-04-13.md", file=file)
    assert "3 kept" in out and re.findall(r"due ([\d-]+)", out) == ["2026-04-10", "2026-04-17"]


@pytest.mark.parametrize("command", ["summary", "token"])
@pytest.mark.slow
async def test_someone_whom_the_roster_does_not_list_is_refused(cli, command):
    await cli.demo()
    ended = await daybook(command, "--user", "U99")
    assert (ended.status, ended.out) == (2, "") and "knows no user U99" in ended.err


async def test_an_unlisted_id_keeps_its_notes_and_sees_nothing_else(cli):
    Path("a.md").write_text("try a celadon glaze")
    await cli.ingest("a.md", file=answer(idea("try a celadon glaze")), user="ines")
    async with open_local(Settings(daybook_home="home", daybook_embedder="off")) as opened:
        directory = opened.services.directory
        assert (await directory.profile("ines")).admin
        await bring(opened.services, Path(), {DAY: [said("the kiwi rollout")]})
        for user, text, admin in (("ines", "try a celadon glaze", False), ("local", "the kiwi rollout", True)):
            assert [episode.text for episode in await (await view_of(opened, user)).episodes()] == [text]
            assert (await directory.profile(user)).admin is admin
    assert (await cli.read(queries.summary, user="ines"))["facts"] == 1


async def test_relations_from_notes_make_paths_and_pages_and_a_later_note_hands_over(cli):
    async def note(day, *relations):
        Path(f"{day}.md").write_text("\n\n".join([f"# Sync, {day}", *relations]))
        rows = [dict(zip(("from", "type", "to"), line.split(), strict=True), excerpt=line) for line in relations]
        Path("found.json").write_text(json.dumps({"candidates": [], "relations": rows}))
        await cli.ingest(f"{day}.md", file="found.json")

    async def hits(words):
        return " ".join(hit["text"] for hit in (await cli.read(queries.query, words, 10))["hits"])

    await note("2026-01-05", "CKO same_as 새결제", "cko depends_on billing", "Dana owns billing", "Lee owns billing")
    assert "Dana" in await hits("새결제는 누구한테 막혀 있어?") and "Lee" in await hits("who can unblock CKO?")
    assert not await hits("kubernetes")
    await note("2026-04-06", "Priya owns Billing", "Lee owns billing")
    now = await hits("who can unblock CKO?")
    assert "Priya" in now and "Lee" in now and "Dana" not in now
    assert "Dana" in await hits("who could unblock CKO on 2026-03-10?")
    assert [step["type"] for step in (await cli.read(queries.path, "새결제", "Priya"))["path"]] == [
        "depends_on",
        "owns",
    ]
    page = (await cli.read(queries.about, "billing", as_of="2026-03-10"))["text"]
    assert "Dana" in page and "Priya" not in page
    await note("2026-04-20", "Lee owns Billing")
    assert "Priya owns" in (await cli.read(queries.summary))["overview"]
    await note("2026-05-04", "Dana owns BILLING")
    for day, owners in (("2026-04-25", {"Lee", "Priya"}), ("2026-05-05", {"Dana"})):
        held = (await cli.read(queries.about, "billing", as_of=day))["text"].partition("Needed by")[0]
        assert {name for name in ("Dana", "Lee", "Priya") if name in held} == owners
