"""`daybook viz`, in real Chromium. The people are fictional."""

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
from memory.domain.claims import Act, Claim, Dated, Kind, Reading, Trait, day_end
from memory.domain.episodes import Person
from memory.domain.fold import fold
from memory.domain.graph.entities import Entity
from memory.domain.graph.network import Network
from memory.domain.graph.page import page_of
from tests.support.team import start

SAM, DANA = Person("U1", "Sam", "Asia/Seoul"), Person("U3", "Dana", "America/New_York")
MINJI = Person("U2", "민지", "Asia/Seoul")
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


def related(day, source, relation, target, **more):
    ends = tuple(
        Entity.person(end, "") if isinstance(end, Person) else Entity.named(end, "channel:C1", "service")
        for end in (source, target)
    )
    text = f"{ends[0].name} {relation} {ends[1].name}"
    return said(day, text, Kind.CONCEPT, relation=(relation, ends[1].name), entities=ends, linked=True, **more)


CHECKOUT = Entity.named("checkout", "channel:C1", "project")
SHOP = [
    said(2, "ship coupons", by=MINJI, entities=(CHECKOUT,), linked=True),
    related(3, "checkout", "same_as", "새 결제"),
    related(4, "새 결제", "depends_on", "gateway"),
    related(5, DANA, "owns", "checkout"),
    said(6, "", by=MINJI, act=Act.BLOCK, about="c2", condition="the keys", waits_on=DANA, linked=True),
    related(9, MINJI, "owns", "checkout", about="c5"),
    said(10, "", by=MINJI, act=Act.UNBLOCK, about="c2", linked=True),
    said(16, "write the notice", act=Act.REQUEST, owner=MINJI, linked=True),
]


def drawn(claims, reader=SAM, language="en", **options):
    return picture(fold(claims, NOW, NOW).facts, Localizer(language, reader, NOW), **options)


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
    """Rests the mouse on an edge's middle (0.5) or on one of its nodes (0, 1), until its tooltip shows."""
    await expect(page.locator("#graph")).to_have_attribute("aria-busy", "false")
    spot = await page.evaluate(
        """([part, words]) => {
            const { x, y } = along(scene.links.find((edge) => edge.facts[0]?.text.includes(words)), part);
            return graph.graph2ScreenCoords(x, y);
        }""",
        [part, words],
    )
    await page.locator("#graph canvas").hover(position=spot)
    await expect(page.locator(".float-tooltip-kap")).to_be_visible()


async def slide(page, day):
    await page.locator("#day").fill(str((date(2026, 3, day) - EPOCH).days))


async def labels(page):
    return await page.evaluate("scene.nodes.filter(graph.nodeVisibility()).map((node) => node.label).sort()")


async def arrows(page):
    return await page.evaluate("scene.links.filter(graph.linkVisibility()).map(sentence).sort()")


async def written(page):
    """What one frame writes on the canvas."""
    await expect(page.locator("#graph")).to_have_attribute("aria-busy", "false")
    return await page.evaluate(
        """() => new Promise((resolve) => {
            const [pen, texts] = [$("#graph canvas").getContext("2d"), []];
            pen.fillText = (text) => texts.push(text);
            graph.onRenderFramePre(() => queueMicrotask(() => resolve([...texts])));
            render();
        })"""
    )


def chip(page, name):
    return page.locator("nav").get_by_role("button", name=name)


def under(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True)).get_by_role("button")


def statuses(claims):
    """Of the first claim's fact, by the day of March on which each began."""
    (fact,) = (fact for fact in drawn(claims)["facts"] if fact["id"] == claims[0].id)
    return {(EPOCH + timedelta(days=phase["day"])).day: phase["status"] for phase in fact["phases"]}


@pytest.mark.slow
async def test_search_and_the_slider_each_narrow_the_graph(show):
    page = await show(drawn(STORY))
    assert await labels(page) == ["Dana", "Sam", "acme/web", "acme/web#7", "storage"]
    await page.get_by_role("searchbox").fill("dana sqlite")
    assert await labels(page) == ["Dana", "storage"]
    await page.get_by_role("searchbox").fill("")
    await slide(page, 2)
    assert await labels(page) == ["Sam", "publish the guide"]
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
    thing = Entity.named("thing", "channel:C1", HOSTILE)
    names = (thing, replace(thing, name=f"{HOSTILE}2"))
    promise = said(2, HOSTILE, by=person, source="javascript:window.ran=1", entities=names)
    page = await show(drawn([promise], person))
    for part in (0, 0.5, 1):
        await point_at(page, part, HOSTILE)
        await expect(page.locator(".float-tooltip-kap")).to_contain_text(HOSTILE)
        assert await page.locator("img, #bold").count() == 0
    await page.locator(".entity", has_text="thing").click()
    await expect(page.locator("aside")).to_contain_text(f"Also called {HOSTILE}2")
    await page.locator(".fact").click()
    await expect(page.locator("blockquote")).to_contain_text(HOSTILE)
    assert await page.locator("img, #bold, a").count() == 0
    assert await page.evaluate("window.ran") is None


@pytest.mark.slow
async def test_the_page_says_when_memory_is_empty_or_only_the_newest_is_drawn(show):
    await expect((await show(drawn([]))).get_by_text("Memory holds nothing")).to_be_visible()
    page = await show(drawn(STORY, limit=2))
    await expect(page.locator("#notice")).to_have_text("Only the newest 2 of 4 facts are drawn.")
    assert await labels(page) == ["Sam", "acme/web", "acme/web#7"]


@pytest.mark.slow
async def test_the_picture_says_who_is_waiting_on_whom_on_each_day(show):
    page = await show(drawn(SHOP))
    await expect(page.locator(".wait b")).to_have_text(["Sam → 민지"])
    await chip(page, "Who is waiting on whom").click()
    for day, waits in ((5, []), (6, ["민지 —waits on→ Dana"]), (10, []), (16, ["Sam —waits on→ 민지"])):
        await slide(page, day)
        assert await arrows(page) == waits
        await expect(page.locator(".wait")).to_have_count(len(waits))


@pytest.mark.slow
async def test_an_entity_is_drawn_once_with_its_type_and_its_relations_in_the_readers_language(show):
    page = await show(drawn(SHOP[:4], language="ko"))
    assert await arrows(page) == ["Dana —담당→ checkout", "checkout —의존→ gateway", "민지 —약속→ checkout"]
    nodes = ["checkout", "프로젝트", "gateway", "서비스", "Dana", "사람", "민지", "사람"]
    assert sorted(await written(page)) == sorted([*nodes, "담당", "의존", "약속"])


@pytest.mark.slow
async def test_search_finds_an_alias_and_a_status_of_that_day_in_either_language(show):
    page = await show(drawn(SHOP))
    await page.get_by_role("searchbox").fill("새결제")
    assert await labels(page) == ["checkout", "gateway", "민지"]
    page = await show(drawn(STORY))
    await slide(page, 5)
    for words, found in (("unconfirmed", 1), ("결과 미확인", 1), ("confirmed", 0), ("planned", 0)):
        await page.get_by_role("searchbox").fill(words)
        await expect(page.locator(".fact")).to_have_count(found)
    await slide(page, 7)
    await page.get_by_role("searchbox").fill("ended")
    await expect(page.locator(".fact")).to_contain_text(["store it as JSON"])


@pytest.mark.slow
async def test_a_click_on_an_entity_shows_its_page_and_neighbours_as_of_the_day(show):
    page = await show(drawn(SHOP))
    await page.get_by_role("searchbox").fill("gateway")
    await point_at(page, 0, "depends_on")
    await page.mouse.down()
    await page.mouse.up()
    await expect(page.locator("aside")).to_contain_text("Also called 새 결제")
    await expect(under(page, "Owned by")).to_contain_text(["민지 owns"])
    await expect(under(page, "Recent changes")).to_contain_text(["Dana owns"])
    assert await labels(page) == ["checkout", "gateway", "민지"]
    await slide(page, 5)
    await expect(under(page, "Owned by")).to_contain_text(["Dana owns"])
    await expect(under(page, "Recent changes")).to_have_count(0)
    await under(page, "Neighbours").filter(has_text="gateway").click()
    await expect(under(page, "Needed by")).to_contain_text(["depends_on gateway"])


@pytest.mark.slow
async def test_an_edge_that_several_facts_share_lists_them(show):
    page = await show(drawn([said(day, f"fix {day}", entities=(CHECKOUT,), linked=True) for day in (2, 3)]))
    assert "promise \N{MULTIPLICATION SIGN}2" in await written(page)
    await point_at(page, 0.5, "fix")
    await page.mouse.down()
    await page.mouse.up()
    await expect(page.locator("aside h2")).to_have_text("Sam —promise→ checkout")
    await expect(page.locator(".fact")).to_contain_text(["fix 3", "fix 2"])


@pytest.mark.slow
async def test_a_click_on_a_kind_shows_only_that_kind(show):
    page = await show(drawn(STORY))
    await chip(page, "decision").click()
    assert await labels(page) == ["Dana", "storage"]
    await chip(page, "decision").click()
    assert "Sam" in await labels(page)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["its own", "the browser's", "from another page"])
async def test_back_brings_back_the_controls_with_their_picture(show, way):
    page = await show(drawn(STORY))
    await chip(page, "decision").click()
    await slide(page, 4)
    await page.get_by_role("searchbox").fill("store")
    if way == "from another page":
        await page.goto("about:blank")
    else:
        await page.locator(".entity", has_text="Dana").click()
        await slide(page, 12)
    await (page.get_by_text("← Back").click() if way == "its own" else page.go_back())
    await expect(page.get_by_role("searchbox")).to_have_value("store")
    await expect(page.locator("#day")).to_have_value(str((date(2026, 3, 4) - EPOCH).days))
    await expect(page.locator("nav [aria-pressed=true]")).to_have_text(["decision"])
    await expect(page.locator(".fact")).to_contain_text(["store it as JSON"])
    assert await labels(page) == ["Dana", "storage"]


@pytest.mark.slow
async def test_a_tooltip_is_only_as_large_as_its_words(show):
    page = await show(drawn(STORY))
    await point_at(page, 0, "publish the guide")
    box = await page.locator(".float-tooltip-kap").bounding_box()
    assert box["width"] < 80 and box["height"] < 40


@pytest.mark.slow
async def test_of_3000_facts_the_waits_are_drawn_every_node_is_named_and_the_rest_can_be_found(show):
    people = [Person(f"U{n}", f"Person {n}", "UTC") for n in range(10, 50)]
    crowd = [said(20, f"job {n}x", by=people[n % 40], id=f"j{n}", linked=True) for n in range(3000 - len(SHOP))]
    page = await show(drawn([*SHOP, *crowd]))
    assert "Sam —waits on→ 민지" in await arrows(page)
    names = await labels(page)
    assert len(names) > 12 and set(names) <= set(await written(page))
    assert not await page.evaluate("scene.nodes.some((a) => scene.nodes.some((b) => a !== b && overlap(a, b)))")
    await expect(page.locator("#partly")).to_contain_text("of 2,997 edges are drawn")
    await page.get_by_text("Draw more").click()
    assert len(await labels(page)) > len(names)
    await page.get_by_role("searchbox").fill("job 1234x")
    assert await arrows(page) == ["Person 44 —promise→ job 1234x"]


@pytest.mark.slow
async def test_the_keyboard_reaches_a_page_and_its_focus_is_always_shown(show):
    page = await show(drawn(SHOP))
    focused = page.locator(":focus")
    for _ in range(12):
        await page.keyboard.press("Tab")
        await expect(focused).to_have_css("outline-style", "solid")
        if "checkout" in await focused.inner_text():
            break
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="checkout")).to_be_focused()


FAINT_TEXTS = """() => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    const light = (colours) => {
        for (const fillStyle of colours) Object.assign(pen, { fillStyle }).fillRect(0, 0, 1, 1);
        const linear = (c) => (c <= 10 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4);
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(linear);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (item) => (item ? [...behind(item.parentElement), getComputedStyle(item).backgroundColor] : []);
    $("aside").append(...Object.keys(TINTS).map((name) => badge(name, name)));
    return [...document.querySelectorAll("body *")]
        .filter((item) => item.checkVisibility() && [...item.childNodes].some((child) => child.data?.trim()))
        .filter((item) => {
            const ratio = light(behind(item)) / light([...behind(item), getComputedStyle(item).color]);
            return Math.max(ratio, 1 / ratio) < 4.5;
        })
        .map((item) => item.textContent);
}"""


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_text_has_the_contrast_of_wcag_aa(show, scheme):
    page = await show(drawn(STORY, limit=3))
    await page.emulate_media(color_scheme=scheme)
    assert await page.evaluate(FAINT_TEXTS) == []
    await slide(page, 3)
    await page.locator("#promises .row").click()
    assert await page.evaluate(FAINT_TEXTS) == []


@pytest.mark.slow
async def test_on_a_phone_the_parts_lie_one_under_another_at_full_width(show):
    page = await show(drawn(SHOP))
    await page.set_viewport_size({"width": 360, "height": 740})
    bottom = 0
    for part in ("#search", "#graph", "#day", "aside", "#promises .name", "#promises .track", "#axis"):
        box = await page.locator(part).first.bounding_box()
        assert box["width"] > 280 and box["x"] + box["width"] <= 360 and box["y"] >= bottom - 1, part
        bottom = box["y"] + box["height"]


@pytest.mark.slow
async def test_a_leave_that_is_over_is_drawn_only_with_what_has_ended(show):
    page = await show(drawn([said(2, "off", Kind.STATE, traits=(Trait.AWAY,), due=4)]))
    assert await labels(page) == []
    await page.get_by_label("Show what has ended").check()
    assert await labels(page) == ["Sam", "off"]


def test_a_leave_a_blocker_and_a_request_do_not_stay_current():
    def state(day, trait, **more):
        return said(day, trait.value, Kind.STATE, traits=(trait,), **more)

    assert statuses([state(2, Trait.AWAY)]) == {2: "holds", 3: "lapsed"}
    assert statuses([state(2, Trait.AWAY, due=6)]) == {2: "holds", 7: "lapsed"}
    assert statuses([state(2, Trait.AWAY, due=30), state(5, Trait.BACK)]) == {2: "holds", 5: "ended"}
    assert statuses([state(2, Trait.AWAY, when=Dated("next sprint"))]) == {2: "announced"}
    assert statuses([state(2, Trait.BLOCKED)]) == {2: "holds", 10: "lapsed"}
    assert statuses([state(2, Trait.BLOCKED), state(4, Trait.UNBLOCKED)]) == {2: "holds", 4: "ended"}
    request = said(2, "write it", act=Act.REQUEST, owner=MINJI, linked=True, lapses=date(2026, 3, 16))
    assert statuses([request]) == {2: "requested", 16: "ended"}


def test_todays_page_of_each_entity_is_the_one_that_the_bot_shows():
    claims = SHOP[:-1]
    data, network = drawn(claims), Network(fold(claims, NOW, NOW).facts)
    names = [node["label"] for node in data["nodes"]]
    pictured = {
        (names[node], section, fact["id"])
        for fact in data["facts"]
        for node, sections in fact["phases"][-1]["places"].items()
        for section in sections
    }
    pages = [page_of(network, entity) for entity in network.entities]
    assert len(pictured) > 5
    assert pictured == {(p.entity.name, name, f.id) for p in pages for name, facts in p.sections.items() for f in facts}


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
    monkeypatch.setattr("sys.argv", ["daybook", "viz", "--out", "missing/graph.html"])
    monkeypatch.setattr("os.umask", lambda mask: mask)  # it would outlast the test
    with pytest.raises(SystemExit, match="2"):
        main()
    assert (
        capsys.readouterr().err
        == "daybook: missing/graph.html cannot be written: name a file in a folder that exists.\n"
    )
    assert list(tmp_path.iterdir()) == []
