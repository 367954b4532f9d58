"""Importing a Slack export, and learning from it afterwards."""

import json
import unicodedata
from datetime import datetime, timedelta
from itertools import permutations
from zipfile import ZipFile

import pytest

from bot.app import wall_clock
from bot.cli.commands import history as commands
from bot.cli.commands.operations import status
from bot.cli.runtime import open_local, view_of
from bot.core.errors import BadInputError, ExpectedError
from bot.core.settings import Settings
from bot.core.store.channel_ids import move_channel
from bot.core.store.roster import Roster
from bot.sandbox.replay.stage import aimed_at
from bot.slack.messages import episode_id
from bot.transfer.slack_export import archive, importer
from bot.transfer.slack_export.archive import open_archive
from bot.transfer.slack_export.export import Export
from bot.transfer.slack_export.importer import Counts, Importer, Origin
from bot.transfer.slack_export.learn import backlog, learn_backlog
from integrations.slack.directory import Channel
from memory.domain.episodes import Role
from tests.support.loopback_embedder import loopback_embedder
from tests.support.process import type_in
from tests.support.scripted_claude import KEY
from tests.support.team import seoul

USERS = [
    {"id": "U1", "name": "sam", "tz": "Asia/Seoul"},
    {"id": "U2", "name": "민지", "tz": "Asia/Seoul"},
    {"id": "U3", "name": "dana"},
    {"id": "U4", "name": "lee", "is_restricted": True},
    {"id": "UB", "name": "daybook", "is_bot": True},
]
LISTS = {"users.json": USERS, "channels.json": [{"id": "C2", "name": "standup", "members": ["U1", "U2"]}]}
DAY = "standup/2026-03-01.json"


def said(text, second=0, user="U1", at="03-01 10:00", **more):
    ts = f"{datetime.fromisoformat(seoul(at)).timestamp() + second:.6f}"
    return {"type": "message", "user": user, "text": text, "ts": ts, **more}


def zipped(path, files, wrapper=""):
    with ZipFile(path, "w") as made:
        for name, content in (LISTS | files).items():
            made.writestr(wrapper + name, content if isinstance(content, bytes) else json.dumps(content))
    return path


async def bring(services, path, files=None):
    with open_archive(path if files is None else zipped(path / "export.zip", files)) as found:
        export = Export(found, print)
        return await Importer(services, export, Origin("https://acme.slack.com/", export.bot_user)).run()


async def stored(services):
    return await (await services.memory.everywhere()).episodes()


@pytest.fixture
def settings(tmp_path, claude):
    return Settings(daybook_home=tmp_path / "home", daybook_embedder="off", anthropic_base_url=claude.url)


@pytest.fixture
async def local(settings):
    async with open_local(settings) as daybook:
        yield daybook


async def test_the_command_prints_only_counts_and_a_second_run_stores_nothing(settings, tmp_path, capsys):
    path = zipped(tmp_path / "e.zip", {DAY: [said("the kiwi rollout")], "standup/2026-03-02.json": b"[{"})
    for expected in ({"stored": 1, "duplicates": 0}, {"stored": 0, "duplicates": 1}):
        await commands.import_slack(settings, path, True, "https://acme.slack.com")
        out, err = capsys.readouterr()
        assert json.loads(out) == expected | {"skipped": 1}
        assert "2026-03-02.json': not JSON" in err
    async with open_local(settings) as daybook:
        assert await daybook.services.memory.index.lag() == 0
        assert (await stored(daybook.services))[0].source.startswith("https://acme.slack.com/archives/C2/p")


async def test_a_relative_date_resolves_against_the_message_and_learning_posts_nothing(team, tmp_path):
    await team.play(at="06-10 10:00")
    await bring(team.services, tmp_path, {DAY: [said("내일까지 초안 올릴게요", user="U2", at="03-03 00:30")]})
    assert not await team.job("watch")
    assert await team.facts() == []
    assert await team.hits("U3", "초안")
    await learn_backlog(team.services, await backlog(team.services.memory, team.services.reader, None))
    assert (await team.promise())["target_date"] == "2026-03-04"
    assert not await team.settle()
    assert await backlog(team.services.memory, team.services.reader, None) == []


@pytest.mark.parametrize("form", ["NFC", "NFD"])
async def test_a_korean_channel_is_found_in_a_wrapped_zip_without_the_utf8_flag(local, tmp_path, form):
    name = unicodedata.normalize(form, "배포-공지").encode()
    files = {
        "channels.json": [{"id": "C7", "name": "배포-공지"}],
        f"{'@' * len(name)}/2026-03-02.json": [said("배포 시작")],
        "__MACOSX/._channels.json": b"\0",
    }
    path = zipped(tmp_path / "e.zip", files, "Acme export/")
    path.write_bytes(path.read_bytes().replace(b"@" * len(name), name))  # zipfile itself would set the flag
    assert await bring(local.services, path) == Counts(stored=1)
    assert (await stored(local.services))[0].place == "channel:C7"


async def test_an_unlisted_user_or_a_missing_field_does_not_stop_the_import(local, tmp_path):
    rows = [said("one"), said("two \ud83d", 1, "U9"), {"user": "U1", "ts": "1772326803.000000"}]
    assert await bring(local.services, tmp_path, {DAY: rows}) == Counts(stored=2, skipped=1)
    assert [episode.speaker.name for episode in await stored(local.services)] == ["sam", "U9"]
    assert await bring(local.services, tmp_path, {DAY: [7, said("x", ts="soon"), said(["x"])]}) == Counts(skipped=3)


async def test_without_slack_the_export_decides_who_sees_what(local, tmp_path):
    files = {
        "groups.json": [{"id": "G1", "name": "leads", "members": ["U1", "U4", "U9"]}, {"id": "G2", "name": "lost"}],
        "mpims.json": [{"id": "G3", "name": "trio", "members": ["U1", "U2", "U3"]}],
        "dms.json": [{"id": "D1", "members": ["U1", "U2"]}, {"id": "D2", "members": ["U1", "UB"]}],
    } | {f"{n}/2026-03-01.json": [said(n)] for n in ("standup", "leads", "lost", "trio", "D1", "D2", "unlisted")}
    assert await bring(local.services, tmp_path, files) == Counts(stored=6, skipped=1)
    for user, expected in {
        "U1": "standup leads trio D1 D2",
        "U2": "standup trio D1",
        "U3": "standup trio",
        "U4": "leads",
        "U9": "leads",
        "local": "standup",
    }.items():
        assert {episode.text for episode in await (await view_of(local, user)).episodes()} == set(expected.split())
    assert {e.text: e.place for e in await stored(local.services)}["D2"] == "user:U1"


async def seen(local, user):
    return {episode.text for episode in await (await view_of(local, user)).episodes()}


def listed(name, *members):
    return {"id": f"C{name}", "name": name, "members": members}


@pytest.mark.parametrize("order", list(permutations(range(3))))
async def test_the_newest_export_decides_access_in_any_order(local, tmp_path, order):
    def export(at, users, public, private):
        days = {
            f"{found['name']}/2026-01-01.json": [said(found["name"], at="01-01 10:00")] for found in public + private
        }
        days["hall/2026-03-01.json"] = [said("hall", at=at)]
        return {"users.json": users, "channels.json": public, "groups.json": private} | days

    hall, changed = listed("hall"), [*USERS[:2], USERS[2] | {"is_restricted": True}, {"id": "U5", "deleted": True}]
    everyone = [*USERS, {"id": "U5"}]
    exports = [
        export(
            "01-05 10:00",
            everyone,
            [hall, listed("closed", "U1", "U2"), listed("vanished", "U1")],
            [listed("leads", "U1", "U2"), listed("opened", "U1")],
        ),
        export("02-05 10:00", everyone, [hall, listed("closed", "U1", "U2")], []),
        export("03-05 10:00", changed, [hall, listed("opened")], [listed("closed", "U1"), listed("leads", "U1")]),
    ]
    for number in order:
        await bring(local.services, tmp_path, exports[number])
    assert await seen(local, "U1") == {"hall", "opened", "closed", "vanished", "leads"}
    assert await seen(local, "U2") == await seen(local, "local") == {"hall", "opened"}
    assert await seen(local, "U3") == await seen(local, "U5") == set()


@pytest.mark.parametrize("step", [1, -1])
async def test_of_two_exports_that_are_as_new_the_narrower_holds(local, tmp_path, step, capsys):
    private = {"channels.json": [], "groups.json": [{"id": "C2", "name": "standup", "members": ["U1"]}]}
    for lists in ({}, private)[::step]:
        await bring(local.services, tmp_path, lists | {DAY: [said("kiwi")]})
    assert [await seen(local, user) for user in ("U1", "U2", "local")] == [{"kiwi"}, set(), set()]
    assert "only to their members: 1" in capsys.readouterr().out


async def test_an_old_export_does_not_reopen_what_an_undated_roster_has_as_private(local, tmp_path):
    await bring(local.services, tmp_path, {DAY: [said("kiwi", at="03-05 10:00")]})
    roster = Roster(local.services.memory.journal.database)
    await roster.conversations.reset("C2", channel=Channel("C2", "standup", False, False), members={"U1"})
    await bring(local.services, tmp_path, {DAY: [said("plum")]})
    assert [await seen(local, user) for user in ("U1", "U2")] == [{"kiwi", "plum"}, set()]


async def test_what_slack_has_as_private_stays_so_whatever_an_export_says(team, tmp_path):
    await team.say("U1", "heard live", "C3")
    await bring(team.services, tmp_path, {"channels.json": [{"id": "C3", "name": "leads"}]})
    assert not (await Roster(team.services.memory.journal.database).channels())["C3"].public


async def test_a_grid_export_shows_each_workspaces_channels_to_its_own_people(local, tmp_path, capsys):
    ines, tom = {"id": "U1", "name": "ines", "team_id": "T1"}, {"id": "U2", "name": "tom", "team_id": "T2"}
    both = {"id": "U3", "name": "ravi", "team_id": "T2", "enterprise_user": {"teams": None}}
    files = {
        "org_users.json": [ines, tom, both],
        "users.json": [],
        "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
        "D1/2026-03-01.json": [said("direct")],
        DAY: [said("everyone")],
    }
    for name, users in (("ash", [ines, both]), ("elm", [tom, both])):
        files[f"teams/{name}/users.json"] = users
        files[f"teams/{name}/channels.json"] = [{"id": f"C{name}", "name": "general"}]
        files[f"teams/{name}/general/2026-03-01.json"] = [said(name)]
    assert await bring(local.services, zipped(tmp_path / "e.zip", files, "Grid/")) == Counts(stored=4)
    assert await seen(local, "U1") == {"everyone", "direct", "ash"}
    assert await seen(local, "U2") == {"everyone", "direct", "elm"}
    assert await seen(local, "U3") == await seen(local, "local") == {"everyone", "ash", "elm"}
    assert "no longer" not in capsys.readouterr().out


async def test_people_and_public_channels_get_their_names(local, tmp_path):
    rows = [
        said("ask <@U9> in <#C2> or <#C2|>, not <#G1>", user_profile={"real_name": "Someone Else"}, user="U6"),
        said("here", 1, "U9", user_profile={"display_name": "", "real_name": "Ines Marsh"}),
    ]
    users = [*USERS, {"id": "U6", "profile": {"real_name": "Tom Reed"}}]
    await bring(
        local.services, tmp_path, {DAY: rows, "users.json": users, "groups.json": [{"id": "G1", "name": "sale"}]}
    )
    assert [(episode.speaker.name, episode.text) for episode in await stored(local.services)] == [
        ("Tom Reed", "ask @Ines Marsh in #standup or #standup, not #G1"),
        ("Ines Marsh", "here"),
    ]


async def test_what_a_person_posts_through_an_app_is_theirs(local, tmp_path):
    rows = [said(user, number, user, bot_id="B1") for number, user in enumerate(("U1", "U7", "U8", "UB"))]
    files = {DAY: rows, "users.json": [*USERS, {"id": "U7", "is_bot": True}]}
    assert await bring(local.services, tmp_path, files) == Counts(stored=1, skipped=3)
    assert await seen(local, "U1") == {"U1"}


async def test_exports_from_either_side_of_a_change_of_id_fill_one_channel(local, tmp_path):
    def export(key, *rows):
        return {"groups.json": [{"id": key, "name": "leads", "members": ["U1"]}], "leads/2026-03-01.json": rows}

    rows = [said("one"), said("two", 1), said("three", 2)]
    await bring(local.services, tmp_path, export("G1", rows[0]))
    await local.services.memory.journal.database.transact(move_channel, "G1", "C9", float(said("", 9)["ts"]))
    assert await bring(local.services, tmp_path, export("G1", *rows)) == Counts(stored=2, duplicates=1)
    later = export("C9", *rows[:2], said("Deleted.", 2, subtype="tombstone"), said("four", 20))
    assert await bring(local.services, tmp_path, later) == Counts(stored=1, duplicates=2, skipped=1)
    assert {episode.place for episode in await stored(local.services)} == {"channel:C9"}
    assert await seen(local, "U1") == {"one", "two", "four"}


async def test_an_import_adds_nothing_to_what_was_heard_edited_or_deleted_live(team, tmp_path):
    for name in ("kept", "edited", "deleted"):
        await team.say("U1", f"the {name} words", "C2", id=name)
    rows = [said(e.text, ts=e.origin.split(":")[1]) for e in await stored(team.services) if e.place == "channel:C2"]
    await team.step(edit="edited", say="the newer words")
    await team.step(delete="deleted")
    assert await bring(team.services, tmp_path, {DAY: rows}) == Counts(duplicates=3)
    assert not team.holds("the edited words") + team.holds("the deleted words")


async def test_a_later_export_brings_its_edits_and_deletions(local, tmp_path):
    await bring(local.services, tmp_path, {DAY: [said("old"), said("gone", 1)]})
    later = [said("new", edited={"ts": "1772400000.000000"}), said("Deleted.", 1, "USLACKBOT", subtype="tombstone")]
    assert await bring(local.services, tmp_path, {DAY: later}) == Counts(stored=1, skipped=1)
    assert await bring(local.services, tmp_path, {DAY: [said("old"), said("gone", 1)]}) == Counts(duplicates=2)
    assert [episode.text for episode in await stored(local.services)] == ["new"]
    assert await backlog(local.services.memory, local.services.reader, None) == [(episode_id("C2", later[0]["ts"]),)]


async def test_history_obeys_masking_consent_and_retention(team, tmp_path):
    services, secret = team.services, "ghp_" + "a1B2" * 9
    await services.people.set("U2", opted_out=True)
    await services.threads.set("C2:1.1", holds={"U1": "off_record"})
    await services.threads.set("C2:2.2", holds={"U1": "isolated"})
    await services.channels.set("C2", retention_days=30)
    rows = [
        said(f"use {secret}"),
        said("<@UB> what did Dana promise?", 1),
        said("apart", 2, thread_ts="2.2"),
        said("off", 3, thread_ts="1.1"),
        said("opted out", 4, "U2"),
        said("<@UB> forget the kiwi", 5),
        said("expired", at="01-01 10:00"),
    ]
    assert await bring(services, tmp_path, {DAY: rows}) == Counts(stored=3, skipped=4)
    masked, question, isolated = await stored(services)
    assert masked.masked and not team.holds(secret)
    assert (question.role, isolated.place) == (Role.REQUEST, "channel:C2:C2:2.2")


async def test_an_interrupted_import_of_a_folder_goes_on(local, tmp_path, monkeypatch):
    days = {f"standup/2026-03-0{day}.json": [said("words", day)] for day in (1, 2, 3)}
    with ZipFile(zipped(tmp_path / "e.zip", days)) as made:
        made.extractall(tmp_path / "export")

    def interrupted(days):
        yield from days[:2]
        raise InterruptedError

    monkeypatch.setattr(importer, "BATCH", 1)
    with open_archive(tmp_path / "export") as files, pytest.raises(InterruptedError):
        await Importer(local.services, Export(files, print), Origin("", "")).run(interrupted)
    assert await bring(local.services, tmp_path / "export") == Counts(stored=1, duplicates=2)


@pytest.mark.parametrize(
    ("files", "limit", "cause"),
    [
        ({"../up.json": []}, None, "outside"),
        ({"/root.json": []}, None, "outside"),
        ({"a\\..\\..\\up.json": []}, None, "outside"),
        ({"users.json": b"{"}, None, "users.json: not JSON"),
        ({}, "MOST_BYTES", "expands past the limit"),
        ({}, "MOST_FILE_BYTES", "larger than the limit"),
        ({}, "MOST_FILES", "more than the limit"),
    ],
)
async def test_a_bad_archive_is_refused_before_anything_is_stored(settings, tmp_path, monkeypatch, files, limit, cause):
    if limit:
        monkeypatch.setattr(archive, limit, 1)
    with pytest.raises(BadInputError, match=cause):
        await commands.import_slack(settings, zipped(tmp_path / "e.zip", files), False, None)
    assert not settings.daybook_home.exists()


async def test_learning_states_its_cost_and_calls_no_model_without_a_yes(
    settings, tmp_path, claude, capsys, monkeypatch
):
    keyed = Settings(**settings.model_dump(exclude_unset=True), anthropic_api_key=KEY)
    rows = [said("I'll ship the kiwi page", at="02-01 10:00"), said("I'll ship the plum page")]
    await commands.import_slack(keyed, zipped(tmp_path / "e.zip", {DAY: rows}), False, None)
    type_in(monkeypatch, "n\n")
    await commands.learn(keyed, None, False)
    assert "Cost: about $" in capsys.readouterr().out
    assert not claude.asked
    await commands.learn(keyed, datetime.fromisoformat(seoul("02-15 00:00")), True)
    assert "Messages to learn from: 1." in capsys.readouterr().out
    assert len(claude.asked) == 1


async def test_learning_stops_in_an_outage_and_goes_on_oldest_first(team, tmp_path):
    services, claude = team.services, team.claude
    await bring(services, tmp_path, {DAY: [said("I'll ship the plum page", 1), said("I'll ship the kiwi page")]})
    claude.down = True
    with pytest.raises(ExpectedError, match="not answering"):
        await learn_backlog(services, await backlog(services.memory, services.reader, None))
    claude.down = False
    await learn_backlog(services, await backlog(services.memory, services.reader, None))
    assert [[text.split()[3] for text in asked.new] for asked in claude.asked] == [["kiwi", "plum"]]


async def test_beside_a_server_links_name_the_workspace_that_slack_reports(team, settings, tmp_path):
    await team.say("U1", "heard live", "C2")
    path = zipped(tmp_path / "e.zip", {DAY: [said("the kiwi rollout")]})
    await commands.import_slack(aimed_at(settings, team.slack, team.hub), path, True, "https://other.slack.com")
    old, live = [episode.source for episode in await stored(team.services) if episode.place == "channel:C2"]
    assert old.rpartition("/")[0] == live.rpartition("/")[0]
    await team.play(at=(wall_clock() + timedelta(minutes=1)).isoformat())  # the command records by the real clock
    assert await team.hits("U3", "kiwi")


async def test_a_message_past_the_limit_is_skipped_and_the_rest_are_stored(team, tmp_path):
    await bring(team.services, tmp_path, {DAY: [said("kiln " * 40_001), said("The shed is open", at="03-02 09:30")]})
    assert [episode.text for episode in await stored(team.services)] == ["The shed is open"]


async def test_vectors_follow_an_import(settings, tmp_path):
    messages = [said(f"the kiwi rollout, step {number}", number) for number in range(70)]
    async with loopback_embedder() as url:
        settings = settings.model_copy(update={"daybook_embedder": "openai", "openai_base_url": url})
        await commands.import_slack(settings, zipped(tmp_path / "e.zip", {DAY: messages}), True, None)
        async with open_local(settings) as daybook:
            counts = await daybook.graph.run("MATCH ()-[e:RELATES_TO]->() RETURN count(e.code) AS made")
    assert counts == [{"made": 70}]


@pytest.mark.parametrize(("wish", "apart"), [("off the record", []), ("isolate this thread", [True, True])])
async def test_a_thread_that_was_restricted_in_the_export_is_so_in_a_new_journal(local, tmp_path, wish, apart):
    thread = {"thread_ts": (parent := said("We may sell Heron"))["ts"]}
    rows = [
        parent,
        said(f"<@UB> {wish}", 1, **thread),
        said("Heron? No", 2, "U2", **thread),
        said("Lunch?", 3),
    ]
    for _ in range(2):
        await bring(local.services, tmp_path, {DAY: rows})
        kept = await stored(local.services)
        assert [one.place != "channel:C2" for one in kept if "Heron" in one.text] == apart
        assert "Lunch?" in [one.text for one in kept]


async def test_status_says_how_much_of_an_import_waits_for_its_vectors(settings, tmp_path, capsys):
    messages = [said(f"the kiwi rollout, step {number}", number) for number in range(70)]
    async with loopback_embedder() as url:
        working = settings.model_copy(update={"daybook_embedder": "openai", "openai_base_url": url})
        broken = working.model_copy(update={"openai_base_url": f"{url}/absent"})
        for used, left in ((broken, True), (working, False)):
            await commands.import_slack(used, zipped(tmp_path / "e.zip", {DAY: messages}), True, None)
            capsys.readouterr()
            await status(used, False)
            assert ("Search by meaning: 70 messages and facts to go" in capsys.readouterr().out) == left
