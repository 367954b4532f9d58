"""`daybook viz`, in real Chromium."""

import os
import shutil
from dataclasses import replace
from datetime import date, timedelta

import pytest
from playwright.async_api import async_playwright, expect

from bot.cli import main
from bot.cli.commands import viz
from bot.core.settings import Settings
from bot.reply.catalogue import Localizer
from bot.transfer.viz.data import EPOCH, picture
from bot.transfer.viz.page import page as html
from memory.domain.claims import Act, Claim, Dated, Kind, Reading, day_end
from memory.domain.episodes import Person
from memory.domain.fold import fold
from tests.support.team import start

SAM, DANA = Person("U1", "Sam", "Asia/Seoul"), Person("U3", "Dana", "America/New_York")
NOW = start() + timedelta(days=20)
HOSTILE = "</script><!--<script><img src=x onerror=window.ran=1><b id=bold>$script"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def said(day, text, kind=Kind.COMMITMENT, *, by=SAM, due=None, **more):
    """A claim on this day of March, with the id `c<day>`."""
    at = start() + timedelta(days=day - 2)
    when = Dated("then", date(2026, 3, due)) if due else None
    reading = Reading(kind=kind, text=text, excerpt=f"“{text}”, word for word", subject=text, owner=by, when=when)
    origin = {"id": f"c{day}", "episode": f"e{day}", "position": 0, "reader": "rules", "speaker": by, "in_reply": False}
    place = {"place": "channel:C1", "scope": "", "thread": "", "source": f"https://slack.example/{day}"}
    return Claim(**vars(reading) | origin | place | more, said_at=at, recorded_at=at, kept_at=at)


STORY = [
    said(2, "publish the guide", due=4),
    said(3, "store it as JSON", Kind.DECISION, by=DANA, subject="storage"),
    said(6, "the guide slips", act=Act.MOVE, about="c2", due=9),
    said(7, "store it in SQLite", Kind.DECISION, by=DANA, subject="storage"),
    said(11, "the guide is out", act=Act.REPORT, about="c2", tasks=("acme/web#7",)),
    said(12, "merged acme/web#7", Kind.EVENT, act=Act.MERGED, tasks=("acme/web#7",), reader="tracker"),
]


def drawn(claims, reader=SAM, **options):
    return picture(fold(claims, NOW, NOW).facts, Localizer("en", reader, NOW), **options)


@pytest.fixture
async def show(tmp_path):
    """Opens a picture. Whatever a test then does, the page must make no request and raise no error."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    file, trouble = tmp_path / "graph.html", []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = await browser.new_page(offline=True)
        page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))

        async def open_(data):
            file.write_text(html(data), "utf-8")
            await page.goto(file.as_uri())
            return page

        yield open_
        await browser.close()
    assert trouble == []


async def point_at(page, part, words):
    """Rests the mouse on an edge's middle (0.5) or its first node (0), until its tooltip shows."""
    await expect(page.locator("#graph")).to_have_attribute("aria-busy", "false")
    spot = await page.evaluate(
        """([part, words]) => {
            const [a, b] = edges.find((edge) => edge.fact.text.includes(words)).ends;
            return graph.graph2ScreenCoords(a.x + (b.x - a.x) * part, a.y + (b.y - a.y) * part);
        }""",
        [part, words],
    )
    await page.locator("#graph canvas").hover(position=spot)
    await expect(page.locator(".float-tooltip-kap")).to_contain_text(words)


async def slide(page, day):
    await page.locator("#day").fill(str((date(2026, 3, day) - EPOCH).days))


async def labels(page):
    return await page.evaluate("nodes.filter(graph.nodeVisibility()).map((node) => node.label).sort()")


@pytest.mark.slow
async def test_search_filters_and_the_slider_each_narrow_the_graph(show):
    page = await show(drawn(STORY))
    assert await labels(page) == ["Dana", "Sam", "acme/web#7", "publish the guide", "storage"]
    await page.get_by_role("searchbox").fill("dana sqlite")
    assert await labels(page) == ["Dana", "storage"]
    await page.get_by_role("searchbox").fill("")
    await page.locator("#kinds").get_by_text("decision").click()
    assert await labels(page) == ["Sam", "acme/web#7", "publish the guide"]
    await slide(page, 2)
    assert await labels(page) == ["Sam", "publish the guide"]
    await page.locator("#kinds").get_by_text("decision").click()
    for day, status, storage in ((4, "planned", "JSON"), (5, "unconfirmed", "JSON"), (7, "changed", "SQLite")):
        await slide(page, day)
        await expect(page.locator("#promises .badge")).to_have_text(status)
        await expect(page.locator(".fact", has_text="store it")).to_contain_text(storage)
    await page.get_by_label("Show what has ended").check()
    await expect(page.locator(".fact", has_text="JSON")).to_contain_text("ended")


@pytest.mark.slow
async def test_a_click_on_an_edge_shows_a_promises_words_sources_and_timeline(show):
    page = await show(drawn(STORY))
    await point_at(page, 0.5, "publish the guide")
    await page.mouse.down()
    await page.mouse.up()
    steps = page.locator("aside li")
    await expect(steps).to_contain_text(["First target: Wed, Mar 4", "New target: Mon, Mar 9", "finished", "merged"])
    await expect(steps.first.locator("blockquote")).to_have_text("“publish the guide”, word for word")
    await expect(steps.first.get_by_role("link")).to_have_attribute("href", "https://slack.example/2")


@pytest.mark.slow
async def test_text_from_memory_stays_text_even_in_tooltips(show):
    person = replace(SAM, name=HOSTILE)
    page = await show(drawn([said(2, HOSTILE, by=person, source="javascript:window.ran=1")], person))
    for part in (0, 0.5):
        await point_at(page, part, HOSTILE)
        await expect(page.locator(".float-tooltip-kap")).to_have_text(f"promise: {HOSTILE}" if part else HOSTILE)
        assert await page.locator("img, #bold").count() == 0
    await page.locator(".fact").click()
    await expect(page.locator("blockquote")).to_contain_text(HOSTILE)
    assert await page.locator("img, #bold, a").count() == 0
    assert await page.evaluate("window.ran") is None


@pytest.mark.slow
async def test_the_page_says_when_memory_is_empty_or_only_the_newest_is_drawn(show):
    await expect((await show(drawn([]))).get_by_text("Memory holds nothing")).to_be_visible()
    page = await show(drawn(STORY, limit=2))
    await expect(page.locator("#notice")).to_have_text("Only the newest 2 of 4 facts are drawn.")
    assert await labels(page) == ["Sam", "acme/web#7", "publish the guide"]


@pytest.mark.parametrize("reader", [SAM, DANA], ids=lambda reader: reader.zone)
def test_a_promise_stands_on_each_of_the_readers_days_as_the_fold_says(reader):
    claims = [*STORY, said(8, "I meant the 8th", act=Act.CORRECT, about="c2", due=8)]
    (phases,) = (fact["phases"] for fact in drawn(claims, reader)["facts"] if fact["kind"] == "commitment")
    for day in (date(2026, 3, number) for number in range(2, 15)):
        shown = [phase["status"] for phase in phases if phase["day"] <= (day - EPOCH).days][-1]
        assert shown == fold(claims, day_end(day, reader.zone), NOW).facts[0].status, day


def test_the_file_forbids_requests_and_carries_the_librarys_licence():
    text = html(drawn([]))
    assert "default-src 'none'" in text
    assert "Copyright (c) 2018 Vasco Asturiano" in text
    assert "sourceMappingURL" not in text


async def test_each_person_gets_only_what_they_may_see_in_their_language(team, tmp_path):
    await team.mention("U1", "I'll publish the guide by Friday")
    await team.mention("U1", "I'll draft the reorg by Friday", "C3")
    await team.say("U1", "I'll book the dentist by Friday")
    await team.stage.leave_roster()
    settings = Settings(daybook_home=team.home)
    for user, language, visible in (("U1", "en", 3), ("U2", "ko", 2), ("U3", "en", 1)):
        await viz.viz(settings, tmp_path / "graph.html", user)
        text = (tmp_path / "graph.html").read_text("utf-8")
        assert f'<html lang="{language}">' in text
        assert [words in text for words in ("the guide", "reorg", "dentist")] == [n < visible for n in range(3)]


def test_an_unwritable_file_is_one_line_and_bad_usage(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DAYBOOK_HOME", "home")
    monkeypatch.setattr("sys.argv", ["daybook", "viz", "--out", "missing/graph.html", "--home", "elsewhere"])
    monkeypatch.setattr("os.umask", lambda mask: mask)  # it would outlast the test
    with pytest.raises(SystemExit, match="2"):
        main()
    assert (
        capsys.readouterr().err
        == "daybook: missing/graph.html cannot be written: name a file in a folder that exists.\n"
    )
    assert list(tmp_path.iterdir()) == []
