"""Task lists in notes, with no model. The people are fictional."""

import json
import unicodedata
from pathlib import Path

import pytest

from bot.cli.commands import notes, queries
from bot.core.errors import BadInputError
from bot.core.settings import Settings
from tests.support.process import type_in
from tests.support.scripted_claude import KEY
from tests.support.scripted_reader import claim

RUNBOOK = "- [ ] Dana: write the runbook by Thursday\n"


@pytest.fixture
def cli(monkeypatch, capsys):
    settings = Settings(daybook_home="home", daybook_embedder="off")

    class Commands:
        async def ingest(self, body, day="2026-03-02", typed="", saved=str.encode, **changed):
            Path(f"{day}.md").write_bytes(saved(body))
            type_in(monkeypatch, typed)
            await notes.ingest(settings.model_copy(update=changed), [Path(f"{day}.md")], None, None, not typed, "local")
            return capsys.readouterr().out

        async def facts(self):
            async def rows(reader):
                return [(f.owner.name, f.text, f.when and str(f.when.day), f.status) for f in await reader.facts()], ""

            await queries.read(settings, rows, "local", None, None, True, "journal")
            return [tuple(row) for row in json.loads(capsys.readouterr().out)]

    return Commands()


@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: unicodedata.normalize("NFD", text).replace("\n", "\r\n").encode("utf-8-sig")]
)
async def test_each_checkbox_line_gives_its_owner_its_work_and_its_day(cli, saved):
    body = f"""{RUNBOOK}    * [ ] **Dana Kim**: review the runbook (due: 3/6)
\t+ [x] Sam: book the room
* [ ] 민지님: 목요일까지 배포 문서 작성
- [ ] 도윤：로그 정리 (~3/5)
-[ ] prepare the Monday sync
- [ ] Fix login: move the Monday job by Friday @lee
1. [ ] TODO: renew the cert
   and the domain 📅 2026-03-20
- [ ] ~~called off~~
- [ ]
- [x](https://example.com) is a link
- Dana: no box by Friday

```
- [ ] Bob: only an example
```
"""
    assert "write the runbook — Dana (due 2026-03-05)" in await cli.ingest(body, saved=saved)
    assert [fact[:3] for fact in await cli.facts()] == [
        ("Dana", "write the runbook", "2026-03-05"),
        ("Dana Kim", "review the runbook", "2026-03-06"),
        ("Sam", "book the room", None),
        ("민지", "배포 문서 작성", "2026-03-05"),
        ("도윤", "로그 정리", "2026-03-05"),
        ("local", "prepare the Monday sync", None),
        ("lee", "Fix login: move the Monday job", "2026-03-06"),
        ("local", "renew the cert and the domain", "2026-03-20"),
    ]
    assert "0 kept, 0 rejected, 8 known" in await cli.ingest(body)


async def test_a_tick_reports_the_promise_done_and_taking_it_off_opens_it_again(cli):
    await cli.ingest(RUNBOOK)
    for body, status in ((RUNBOOK.replace("[ ]", "[x]"), "reported"), (RUNBOOK, "unconfirmed")) * 2:
        await cli.ingest(body)
        assert await cli.facts() == [("Dana", "write the runbook", "2026-03-05", status)]
    assert "1 withdrawn" in await cli.ingest("Nothing is left.")


async def test_a_later_note_continues_the_same_task_and_no_task_that_is_only_like_it(cli):
    await cli.ingest(RUNBOOK)
    await cli.ingest(RUNBOOK + "- [ ] Dana: write the runbook index\n", "2026-03-09")
    await cli.ingest("- [x] Dana: write the runbook\n", "2026-03-16")
    assert await cli.facts() == [
        ("Dana", "write the runbook", "2026-03-12", "reported"),
        ("Dana", "write the runbook index", None, "planned"),
    ]


async def test_edit_changes_or_clears_the_date_and_asks_again_for_one_that_it_cannot_read(cli):
    body = f"{RUNBOOK}- [ ] Sam: ship it by Friday\n- [ ] Lee: test it by Friday\n"
    assert "names no one day" in await cli.ingest(body, typed="e\n\nwhenever\n3월 10일\ne\n\n-\ne\ntest all\n\n")
    assert [fact[1:3] for fact in await cli.facts()] == [
        ("write the runbook", "2026-03-10"),
        ("ship it", None),
        ("test all", "2026-03-06"),
    ]


async def test_prose_is_refused_with_no_model_and_is_left_for_one_that_comes_later(cli, claude):
    with pytest.raises(BadInputError, match="--print-prompt"):
        await cli.ingest("We use Valkey.")
    await cli.ingest(body := f"We use Valkey.\n\n{RUNBOOK}")
    claude.reads(claim("We use Valkey", kind="decision"))
    key = Settings(anthropic_api_key=KEY).anthropic_api_key
    assert "1 kept" in await cli.ingest(body, anthropic_api_key=key, anthropic_base_url=claude.url)
    assert len(await cli.facts()) == 2


async def test_a_line_that_is_not_indented_is_no_part_of_the_task_above_and_any_box_is_a_task(cli):
    body = """- [x] Sam: book the room
☐ Dana: write the runbook by Friday
Next meeting: March 11
[ ] Ana: call the printer
□ 참고 사항
ㆍ[ ] 도윤: 로그 정리
☑️ Lee: order lunch
"""
    await cli.ingest(body)
    assert await cli.facts() == [
        ("Sam", "book the room", None, None),
        ("Dana", "write the runbook", "2026-03-06", "unconfirmed"),
        ("Ana", "call the printer", None, "planned"),
        ("도윤", "로그 정리", None, "planned"),
        ("Lee", "order lunch", None, None),
    ]
    assert "0 kept, 0 rejected, 5 known" in await cli.ingest(body)


async def test_owners_and_dates_as_minutes_have_them(cli):
    read = {
        "김 대리: 2026. 3. 12.까지 계약서 검토": ("김 대리", "계약서 검토", "2026-03-12"),
        "인증서 갱신 (담당: 수현, 기한: 3/16)": ("수현", "인증서 갱신", "2026-03-16"),
        "call fire() once (due 3/9, owner: Ana)": ("Ana", "call fire() once", "2026-03-09"),
        "Dana, Sam: pick a kiln": ("Dana, Sam", "pick a kiln", None),
        "이번 주 중 보안 점검": ("local", "보안 점검", "2026-03-06"),
        "내일 중간 보고": ("local", "중간 보고", "2026-03-03"),
        "submit the report by Feb 20": ("local", "submit the report", "2026-02-20"),
        "renew the lease by Nov 20": ("local", "renew the lease", "2026-11-20"),
        "explain the outage on Feb 24": ("local", "explain the outage on Feb 24", None),
        "2/24 장애 회고 작성": ("local", "2/24 장애 회고 작성", None),
        "move the sync from Monday to Tuesday": ("local", "move the sync from Monday to Tuesday", None),
        "water the plants on Friday": ("local", "water the plants", "2026-03-06"),
    }
    await cli.ingest("".join(f"- [ ] {line}\n" for line in read))
    assert [fact[:3] for fact in await cli.facts()] == list(read.values())


async def test_the_owner_can_be_changed_and_stays_so_through_a_tick(cli):
    await cli.ingest("- [ ] 긴급: 결제 오류 수정\n", typed="o\n민지\na\n")
    await cli.ingest("- [x] 긴급: 결제 오류 수정\n")
    assert await cli.facts() == [("민지", "결제 오류 수정", None, "reported")]


async def test_a_new_date_on_a_line_moves_its_promise_and_the_old_date_takes_the_move_back(cli):
    await cli.ingest(RUNBOOK + "- [ ] Sam: ship it\n", typed="e\nwrite the guide\n\n")
    for words, day, withdrawn in (("Mar 20", 20, 0), ("Mar 27", 27, 0), ("Mar 20", 20, 1)):
        assert f"{withdrawn} withdrawn" in await cli.ingest(RUNBOOK.replace("Thursday", words))
        assert [fact[:3] for fact in await cli.facts()] == [("Dana", "write the guide", f"2026-03-{day}")]
    assert "2 withdrawn" in await cli.ingest("Nothing is left.")
    assert await cli.facts() == []


async def test_a_line_that_went_after_a_reading_was_stopped_is_withdrawn(cli):
    await cli.ingest(RUNBOOK + "- [ ] Sam: ship it\n", typed="a\n")
    assert "1 withdrawn" in await cli.ingest("- [ ] Sam: ship it\n")
