"""Draws slack.png from the Block Kit that the demo's Slack stand-in receives, and graph.png from its memory.

It needs Chromium on PATH, and Debian's fonts-lato, fonts-noto-cjk and fonts-noto-color-emoji.
"""

import asyncio
import logging
import re
import shutil
import sys
from datetime import datetime
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from playwright.async_api import async_playwright

from bot.cli.runtime import open_local, view_of
from bot.core import logs
from bot.core.settings import Settings
from bot.reply.catalogue import Localizer
from bot.sandbox.demo.recording import Playback
from bot.sandbox.replay.play import Played
from bot.sandbox.replay.steps import Say, Users
from bot.sandbox.slack.blocks import Json
from bot.transfer.viz.data import picture
from bot.transfer.viz.page import page as viz_page

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
TAGS = {"rich_text": "div", "rich_text_section": "p", "rich_text_list": "ul", "context": "small", "actions": "nav"}
STYLE = """
body { margin: 0; width: 1040px; padding: 16px; background: #f1eff2; color: #1d1c1d; word-break: keep-all;
       font: 15px/1.47 Lato, "Noto Sans CJK KR", sans-serif;
       display: grid; grid-template-columns: 4fr 3fr; gap: 12px 16px }
section { background: white; border: 1px solid #ddd; border-radius: 8px; padding-bottom: 10px }
h2 { margin: 0 0 6px; padding: 10px 16px; border-bottom: 1px solid #ddd; font-size: 16px }
article { display: grid; grid-template-columns: 36px 1fr; gap: 8px; padding: 6px 16px }
i { height: 36px; border-radius: 6px; color: white; font: bold 17px/36px Lato, "Noto Sans CJK KR"; text-align: center }
p, ul { margin: 0 } ul { padding-left: 22px } a { color: #1264a3 } nav { margin: 8px 0 }
time, small, footer { color: #616061; font-size: 13px } small { display: block; margin-top: 4px }
button { margin-right: 8px; padding: 4px 12px; border: 1px solid #bbb; border-radius: 4px; background: white;
         font: bold 13px Lato, "Noto Color Emoji" }
footer { grid-column: span 2 }
"""
COLOURS = {"Daybook": "#4a154b", "Maya": "#b5541c", "지우": "#2b7a5b", "Theo": "#2d64a8"}


def drawn(node: Json) -> str:
    """A block that it does not know is an error, so that nothing is left out unseen."""
    match node["type"]:
        case "text" | "plain_text":
            return f"<b>{escape(node['text'])}</b>" if node.get("style", {}).get("bold") else escape(node["text"])
        case "link":
            return f"<a>{escape(node['text'])}</a>"
        case "mrkdwn":
            return re.sub(r"<[^|>]*\|([^>]*)>", r"<a>\1</a>", node["text"])
        case "button":
            return f"<button>{drawn(node['text'])}</button>"
    tag, parts = TAGS[node["type"]], map(drawn, node["elements"])
    inside = "".join(f"<li>{part}" for part in parts) if tag == "ul" else (" " * (tag == "small")).join(parts)
    return f"<{tag}>{inside}</{tag}>"


def page(story: list[Played]) -> str:
    people = {user.id: user for one in story if isinstance(one.step, Users) for user in one.step.users}
    said = [(one, one.step) for one in story if isinstance(one.step, Say)]

    def message(one: Played, step: Say, name: str, body: str) -> str:
        at = one.at.astimezone(ZoneInfo(people[step.user].tz))
        avatar = f'<i style="background: {COLOURS[name]}">{name[0]}</i>'
        return f"<article>{avatar}<div><p><b>{name}</b> <time>{at:%a %H:%M}</time></p>{body}</div></article>"

    def exchange(words: str) -> str:
        one, step = next((one, step) for one, step in said if words in step.say)
        replies = (message(one, step, "Daybook", "".join(map(drawn, reply.blocks))) for reply in one.outcome.replies)
        own = "" if step.is_command else message(one, step, people[step.user].name, escape(step.say))
        return own + "".join(replies)

    talk = "".join(map(exchange, ("the pilot opens", "금요일쯤", "23일", "still good")))
    return f"""<!doctype html><html lang="en"><meta charset="utf-8"><style>{STYLE}</style>
    <section><h2># lockers</h2>{talk}</section><section><h2>Maya types /today</h2>{exchange("/today")}</section>
    <footer>A rendering of the demo's Block Kit, not a screenshot of Slack. The team is fictional, some of its talk is
    left out, and the model's words are recorded.</footer>"""


async def graph_page(home: Path, at: datetime) -> str:
    """What `daybook viz --user U1` would write at that moment."""
    async with open_local(Settings.model_construct(daybook_home=home, daybook_embedder="off"), "U1") as daybook:
        maya = (await daybook.services.directory.profile("U1")).person
        facts = await (await view_of(daybook, "U1")).facts(history=True)
    return viz_page(picture(facts, Localizer("en", maya, at)))


async def main() -> None:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        sys.exit("Chromium is not on PATH.")
    story: list[Played] = []
    with TemporaryDirectory() as folder:
        await Playback().play(Settings.model_construct(), story.append, Path(folder))
        graph = await graph_page(Path(folder), story[-1].at)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=QUIET)
        tab = await browser.new_page(offline=True, device_scale_factor=2)
        await tab.set_content(page(story))
        await tab.locator("body").screenshot(path=Path(__file__).with_name("slack.png"))
        tab = await browser.new_page(offline=True, viewport={"width": 1400, "height": 790}, device_scale_factor=1.4)
        await tab.set_content(graph)
        await tab.locator("#promises").get_by_text("픽업 코드").click()
        await tab.locator("#graph[aria-busy=false]").wait_for()
        await tab.screenshot(path=Path(__file__).with_name("graph.png"))
        await browser.close()


if __name__ == "__main__":
    logs.configure(logging.WARNING)
    asyncio.run(main())
