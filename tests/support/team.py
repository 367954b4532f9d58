"""A fictional team on the real app. Each call plays one step of a replay script."""

from dataclasses import dataclass
from datetime import datetime

from bot.sandbox.replay.script import parse_step
from bot.sandbox.replay.steps import Placed
from bot.sandbox.slack import shown_text
from bot.transfer.backup.tables import TABLES
from tests.support.scripted_claude import Raw

MONDAY = "2026-03-02T10:00:00+09:00"
PEOPLE = [
    {"id": "U1", "name": "Sam", "tz": "Asia/Seoul", "github": "sam", "admin": True},
    {"id": "U2", "name": "민지", "tz": "Asia/Seoul", "locale": "ko-KR", "github": "minji"},
    {"id": "U3", "name": "Dana", "tz": "Asia/Seoul"},
]
CHANNELS = [
    {"id": "C1", "name": "web", "repos": ["acme/web"]},
    {"id": "C2", "name": "standup", "listen": True},
    {"id": "C3", "name": "leads", "kind": "private", "members": ["U1", "U2"]},
]


def lines(table):
    return [cell.strip() for line in table.strip().splitlines() for cell in line.split(" | ")]


def seoul(day_and_time):
    """A time such as 03-05 15:00, in 2026 and in the zone of the team."""
    return f"2026-{day_and_time.replace(' ', 'T')}:00+09:00"


@dataclass
class Replies:
    all: list

    @property
    def text(self):
        return "\n".join(reply.text for reply in self.all)

    @property
    def buttons(self):
        return [name for reply in self.all for name in reply.buttons]

    def __contains__(self, words):
        return words in self.text

    def __len__(self):
        return len(self.all)


class Team:
    def __init__(self, stage, claude, home):
        self.stage, self.claude, self.home = stage, claude, home
        self.slack, self.hub, self.daybook = stage.slack, stage.github, stage.daybook
        self.services = stage.daybook.services

    async def play(self, **step):
        if len(step.get("at", "")) == len("03-02 10:00"):
            step["at"] = seoul(step["at"])
        return await self.stage.play(parse_step({key: value for key, value in step.items() if value is not None}))

    async def step(self, **step):
        return Replies((await self.play(**step)).replies)

    async def say(self, user, text, channel=None, **step):
        return await self.step(user=user, say=text, channel=channel, **step)

    async def talk(self, *lines, channel="C2"):
        """Each line is a speaker, their words, and the claims that the reader finds in them."""
        for user, words, *claims in lines:
            self.claude.reads(*claims)
            await self.say(user, words, channel, id=words)

    async def mention(self, user, text, channel="C1", **step):
        return await self.say(user, f"@daybook {text}", channel, **step)

    async def ask_the_rules(self, user, text, channel="C1", **step):
        """A question that the model declines, so that code answers it from what the model has read."""
        self.claude.will("Prose", Raw(stop_reason="refusal"))
        return await self.mention(user, text, channel, **step)

    async def click(self, user, name, value=None, form=None):
        """Fails if there is no such button. `value` picks among several."""
        await self.stage.read_overheard()
        await self.play()
        await self.slack.click(user, name, value=value)
        await self.daybook.jobs.idle()
        if form is not None:
            await self.slack.submit(user, form)
        return await self.settle()

    async def settle(self):
        await self.daybook.jobs.idle()
        return Replies(self.slack.take())

    async def job(self, name):
        self.daybook.jobs.start(name)
        return await self.settle()

    async def github(self, number, repo="acme/web", at=None, **item):
        return await self.step(github={"repo": repo, "number": number, **item}, **({"at": at} if at else {}))

    async def facts(self, user="U1", channel=None, kind=None, at=None, **times):
        times = {key: seoul(value) if isinstance(value, str) else value for key, value in times.items()}
        facts = (await self.play(user=user, channel=channel, facts=times, **({"at": at} if at else {}))).facts
        return [fact for fact in facts if kind in (None, fact["kind"])]

    async def promise(self, user="U1", channel=None, **times):
        """The one commitment that can be seen."""
        (fact,) = await self.facts(user, channel, "commitment", **times)
        return fact

    async def hits(self, user, query, channel=None, limit=10):
        hits = (await self.play(user=user, channel=channel, recall=query, limit=limit)).hits
        return [source for hit in hits for source in hit["sources"]]

    async def open_home(self, user, *presses):
        """The Home's text, after pressing the buttons with these names or with these words in their value."""
        await self.stage.read_overheard()
        await self.slack.open_home(user)
        await self.settle()
        for value in presses:
            await self.click(user, "home", value)
        return self.screen(user)

    def screen(self, user):
        return shown_text(self.slack.homes[user]["blocks"])

    async def view(self, user, channel=None):
        return await self.stage.view(Placed(user=user, channel=channel))

    def holds(self, words):
        """The files in the data folder with these words in their bytes, or the tables in PostgreSQL."""
        if (database := self.services.memory.journal.database).url:
            with database.snapshot() as reader:
                return [table.name for table in TABLES if words in str([*map(tuple, reader.execute(table.select()))])]
        files = [path for path in self.home.rglob("*") if path.is_file()]
        return [path.name for path in files if words.encode() in path.read_bytes()]


def start():
    return datetime.fromisoformat(MONDAY)
