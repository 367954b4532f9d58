"""Over seeded random workspaces: what a viewer may not see changes nothing that they, or their prompts, get."""

import json
import random
import re

import pytest

from bot.api.operations import run
from bot.assistant.registry import tools
from tests.support.relations import relation
from tests.support.scripted_claude import Raw, tool_use
from tests.support.team import seoul

WORK = ["order export", "signing keys", "refund docs"]
SAYINGS = [
    "I'll ship the {work} by Friday. {mark}",
    "I'm moving the {work} to March {day} because of {mark}",
    "I finished the {work}. {mark}",
    "I'm dropping the {work}. {mark}",
    "I prefer {mark} meetings",
    "the {work} needs {mark}",
]
QUESTIONS = ["what about the order export?", "what changed since Monday?", "today", "worklog this week", "who am I?"]
QUESTIONS += ["what does the falcon need?", "/daybook about", "/daybook about heron", "/daybook about order export"]
USERS = ["U1", "U2", "U3", "G"]

# Whatever a tool takes is filled in from these, so a new tool is tried too. Most name what the viewer may not see.
WORDS = {
    "channel": ["K0", "K1", "K2", "K3", "K4"],
    "name": ["falcon", "signing keys"],
    "person": USERS,
    "owner": USERS,
    "promise": ["E1"],
    "thread_of": ["E1"],
    "evidence": ["E1"],
    "ref": ["acme/web#1"],
    "repository": ["acme/web"],
}
FORMATS = {"date": "2026-03-03", "date-time": "2026-03-04T00:00:00+09:00", "time": "23:00"}


def calls_of(tool):
    """Its required arguments alone, and then with each value of each argument that can name something."""
    schema = tool.takes.model_json_schema()

    def values(name, spec):
        spec = next((one for one in spec.get("anyOf", ()) if one.get("type") != "null"), spec)
        spec = schema["$defs"][spec["$ref"].rpartition("/")[2]] if "$ref" in spec else spec
        if spec["type"] == "array":
            return [[value] for value in values(name, spec["items"])]
        if spec["type"] == "string":
            return spec.get("enum", [])[:1] or (
                [FORMATS[spec["format"]]] if "format" in spec else WORDS.get(name, [" ".join(WORK)])
            )
        return {"integer": [max(1, spec.get("minimum", 1))], "boolean": [True]}.get(spec["type"], [])

    choices = {name: values(name, spec) for name, spec in schema["properties"].items()}
    needed = {name: choices[name][0] for name in schema.get("required", ())}
    further = (needed | {name: value} for name, found in choices.items() for value in found)
    return [needed, *(call for call in further if call != needed)]


async def through_every_tool(team, user, channel):
    """What each returns to a program or to the model, and what it prints."""
    seen = []
    for tool in sorted(tools().values(), key=lambda tool: tool.effect != "reads"):
        if tool.for_assistant:
            blocks = [tool_use(tool.name, **call).content[0] | {"id": f"t{n}"} for n, call in enumerate(calls_of(tool))]
            team.claude.will("Prose", Raw(blocks, "tool_use"), "Here.")
            reply = await team.say(user, "@daybook what about the order export?", channel)
            assert len(team.claude.asked[-1].results) == len(blocks) and "steps failed" not in reply
            public = (one.text for one in reply.all if not channel or one.to == "channel")  # the rest is theirs alone
            seen.append(sorted("\n".join(public).splitlines()))
        elif tool.effect == "reads" and channel is None:
            results = [await run(team.services, user, tool, tool.takes(**call)) for call in calls_of(tool)]
            seen.append(sorted(re.findall(r"[\w-]+", str(results))))
    return seen


def workspace(chance):
    """Channels, a viewer, and the places that the audience table gives that viewer."""
    channels = [{"id": "K0", "kind": "public", "members": USERS[:3]}]
    for number in range(1, 5):
        kind = chance.choice(["public", "private", "group", "shared"])
        channels.append({"id": f"K{number}", "kind": kind, "members": chance.sample(USERS, chance.randint(2, 3))})
    public = {channel["id"] for channel in channels if channel["kind"] == "public"}
    here = chance.choice(channels)
    user = chance.choice(here["members"])
    if chance.random() < 0.5:
        own = {channel["id"] for channel in channels if user in channel["members"]}
        return channels, user, None, {user, *own, *(() if user == "G" else public)}
    outsiders = here["kind"] == "shared" or "G" in here["members"]
    return channels, user, here["id"], {here["id"], *(() if outsiders else public)}


async def observed(team, channels, said, user, channel):
    await team.play(users=[{"id": "G", "guest": True, "tz": "Asia/Seoul"}])
    await team.play(channels=[{**spec, "listen": True} for spec in channels])
    for step in said:
        team.claude.reads(*([step["read"]] if "read" in step else ()))
        await team.play(**step | {"read": None})
        await team.stage.read_overheard()
    team.claude.asked.clear()
    seen = [
        await team.facts(user, channel, history=True, at="03-08 10:00"),
        sorted(await team.hits(user, " ".join(WORK), channel, 100)),
    ]
    for down in (True, False):
        team.claude.down = down
        for question in QUESTIONS:
            seen.append(sorted((await team.say(user, f"@daybook {question}", channel)).text.splitlines()))
    seen.append(await through_every_tool(team, user, channel))
    # Word statistics are shared by the whole index, so the order of evidence may differ. Its content may not.
    prompts = [
        re.sub(r'"id": "E\d+"', "", json.dumps([asked.data, asked.results], ensure_ascii=False))
        for asked in team.claude.asked
    ]
    return seen, [sorted(re.findall(r"[\w-]+", prompt)) for prompt in prompts]


@pytest.mark.parametrize("seed", range(3))
async def test_a_viewer_gets_the_same_with_and_without_what_they_may_not_see(open_team, tmp_path, seed):
    chance = random.Random(seed)
    channels, user, channel, allowed = workspace(chance)
    said = []
    for number in range(24):
        speaker = chance.choice([user, user, *USERS])
        place = chance.choice([None, *(spec["id"] for spec in channels if speaker in spec["members"])])
        words = chance.choice(SAYINGS[:1] + SAYINGS).format(
            work=chance.choice(WORK), day=9 + number % 9, mark=f"mark{number}x"
        )
        said.append(
            {"user": speaker, "channel": place, "say": words, "id": f"m{number}", "at": seoul(f"03-03 {number:02}:00")}
        )
    for number in range(24, 40):
        speaker, ends = chance.choice([user, user, *USERS]), chance.sample([*WORK, "falcon", "heron", "ibis"], 2)
        place = chance.choice([None, *(spec["id"] for spec in channels if speaker in spec["members"])])
        link = chance.choice(["depends_on", "depends_on", "part_of", "same_as", "differs_from"])
        _, words, read = relation(f"{ends[0]} {link} {ends[1]} mark{number}x", ends[0], link, ends[1])
        at = seoul(f"03-04 10:{number}")
        said.append({"user": speaker, "channel": place, "say": words, "id": f"m{number}", "at": at, "read": read})
    visible = [step for step in said if (step["channel"] or step["user"]) in allowed]
    assert 0 < len(visible) < len(said)
    worlds = []
    for name, steps in (("whole", said), ("visible", visible)):
        team = await open_team(daybook_home=tmp_path / name)
        worlds.append(await observed(team, channels, steps, user, channel))
        await open_team.close()
    assert worlds[0] == worlds[1]
    assert worlds[0][0][0], "the viewer should have seen some facts"
