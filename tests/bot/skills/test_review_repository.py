"""A review that reads the repository: its tools, findings outside the diff, suggestions, and GitHub's refusals."""

from zipfile import ZipFile

import pytest

from bot.cli.commands.backups import backup
from bot.core.settings import Settings
from bot.skills.review import codebase, tools
from prompts.review import ROUNDS
from tests.support.reviews import added, checks, drafts, edited, finding, reviewed
from tests.support.scripted_claude import Raw, tool_use

FEES = "RATE = 3\n\n\ndef calc_fee(amount):\n    x = amount * RATE\n    fee = x / 100\n    log(fee)\n    return fee\n"
TUPLE = edited("pay/fees.py", FEES, FEES.replace("return fee", "return fee, RATE"))
PAYOUT = "from pay.fees import calc_fee\n\n\ndef payout(amount):\n    return amount - calc_fee(amount)\n"
FILES = {"pay/fees.py": FEES, "pay/payout.py": PAYOUT, "docs/notes.md": "recalc_fees is gone\n"}
CRASH = "It subtracts a tuple."
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
KEY_LINES = [f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8c{n:02}" for n in range(60)]
KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----", "after\n"])


def crash(**more):
    return finding(CRASH, **{"path": "pay/payout.py", "line": 5, "quote": "amount - calc_fee(amount)"} | more)


async def looks(team, *calls, files=FILES, diff=TUPLE):
    """The reply, and the results of these calls in one round."""
    blocks = [{"type": "tool_use", "id": f"t{n}", "name": name, "input": asks} for n, (name, asks) in enumerate(calls)]
    team.claude.will("Review", Raw(blocks, "tool_use"))
    reply = await reviewed(team, diff=diff, files=files)
    return reply, team.claude.prompts("Review")[-1].results


async def test_a_fault_in_an_untouched_caller_is_found_in_one_round_and_posted_in_the_body(team):
    elsewhere = crash(line=4), finding("Invented.", 5, path="pay/payout.py", quote="amount + calc_fee(amount)")
    reply = await reviewed(
        team, *elsewhere, finding("Untyped.", 8, "low", "pay/fees.py", quote="return fee"), diff=TUPLE, files=FILES
    )
    (first,), (second,) = team.claude.prompts("Review"), team.claude.prompts("Check")
    assert [each["path"] for each in first.data["uses"]["calc_fee"]["found"]] == ["pay/fees.py", "pay/payout.py"]
    assert second.data["other_code"][0]["lines"]["5"] == "    return amount - calc_fee(amount)"
    assert "pay/payout.py:5" in reply and "outside the diff" in reply and "Invented." not in reply
    assert "and no others (1): pay/payout.py" in reply

    assert "Posted to GitHub" in await team.click("U1", "post")
    (posted,) = team.hub.reviews
    assert [(comment["path"], comment["line"]) for comment in posted["comments"]] == [("pay/fees.py", 8)]
    assert f"/blob/{posted['commit_id']}/pay/payout.py#L5) {CRASH}" in posted["body"]


async def test_the_names_handed_over_are_those_redefined_changed_inside_or_removed(team):
    before = "TIMEOUT = 5\n\n\nclass Cart:\n    def __init__(self):\n        self.item_count = 0\n"
    after = before.replace("5", "5000").replace("item_count", "size") + "\n\ndef fresh():\n    return 1\n"
    await reviewed(team, diff=edited("cart.py", before, after), files={"cart.py": before})
    assert sorted(team.claude.prompts("Review")[0].data["uses"]) == ["Cart", "TIMEOUT", "item_count"]


async def test_a_finding_outside_the_diff_is_fixed_or_dismissed_like_any_other(team):
    await reviewed(
        team, crash(), finding("Stale.", 1, "low", "docs/notes.md", quote="recalc_fees is"), diff=TUPLE, files=FILES
    )
    assert "Finding 2 on acme/web#7 is dismissed" in await team.mention("U1", "dismiss 2", thread="ask")
    drafts(team, crash())
    checks(team, {CRASH: "repeats"}, fixed=[CRASH])
    assert f"still open · {CRASH}" in await team.mention("U1", "review again", thread="ask")

    await team.github(7, diff=TUPLE.replace("fee, RATE", "int(fee)"))
    checks(team, fixed=[CRASH])
    reply = await team.mention("U1", "review again", thread="ask")
    assert team.claude.prompts("Check")[-1].data["other_code"][0]["path"] == "pay/payout.py"
    assert f"fixed · {CRASH}" in reply and "Needs changes" not in reply


async def test_a_finding_outside_the_diff_is_not_fixed_while_its_file_cannot_be_read(team):
    await reviewed(team, crash(), diff=TUPLE, files=FILES)
    await team.github(7, diff=TUPLE.replace("fee, RATE", "RATE, fee"))
    team.hub.fail("/tarball", status=403)
    team.hub.fail("/contents", status=403, times=100)
    checks(team, fixed=[CRASH])
    reply = await team.mention("U1", "review again", thread="ask")
    assert f"still open · {CRASH}" in reply and "lacks read access to: Contents" in reply


@pytest.mark.parametrize("room", [2000, 0])
async def test_the_tools_read_the_head_from_a_copy_or_file_by_file(open_team, room):
    team = await open_team(daybook_repository_cache_mb=room)
    moved = "diff --git a/docs/notes.md b/docs/old.md\nrename from docs/notes.md\nrename to docs/old.md\n"
    reply, (read, listed, used, searched, literal, *nowhere) = await looks(
        team,
        ("read_file", {"path": "pay/fees.py", "first": 8}),
        ("list_files", {}),
        ("find_uses", {"name": "calc_fee"}),
        ("search", {"text": "CALC_FEE", "under": "docs/"}),
        ("search", {"text": "(.*)*%_"}),
        *(
            ("read_file", {"path": path})
            for path in ("docs/notes.md", "../../vault/contents/a", "/etc/hostname", "pay")
        ),
        diff=TUPLE + moved,
    )
    assert read == {"length": 8, "lines": {"8": "    return fee, RATE"}}
    assert listed == {"paths": ["docs/old.md", "pay/fees.py", "pay/payout.py"]}
    assert [each["path"] for each in used["found"]] == ["pay/fees.py", "pay/payout.py"]
    assert searched == {"found": [{"path": "docs/old.md", "lines": {"1": "recalc_fees is gone"}}]}
    assert literal == {"found": []} and all(result.keys() == {"error"} for result in nowhere)
    assert not any("vault" in path for _, path in team.hub.calls)
    assert ("one by one" in reply, len(team.hub.downloads)) == (not room, bool(room))


async def test_past_the_cap_a_search_is_limited_and_both_the_model_and_the_reply_are_told(open_team, monkeypatch):
    monkeypatch.setattr(codebase, "SEARCHED_FILES", 2)
    team = await open_team(daybook_repository_mb=1)
    files = FILES | {"far/job.py": "calc_fee(1)\n", "big.csv": "1,2\n" * 400_000}
    calls = ("find_uses", {"name": "calc_fee"}), ("find_uses", {"name": "calc_fee", "under": "far"})
    reply, (near, far) = await looks(team, *calls, files=files)
    assert (
        "limited" in near
        and "far/job.py" not in str(near)
        and far == {"found": [{"path": "far/job.py", "lines": {"1": "calc_fee(1)"}}]}
    )
    assert "one by one" in reply and "every use of these (1): calc_fee" in reply
    await team.github(7, diff=TUPLE.replace("fee, RATE", "RATE, fee"))
    await team.mention("U1", "review #7")
    assert len(team.hub.downloads) == 1 and not list((team.home / "repositories").iterdir())


async def test_with_a_cap_of_zero_only_the_diff_is_read(open_team):
    team = await open_team(daybook_repository_mb=0)
    reply = await reviewed(team, crash(), diff=TUPLE, files=FILES)
    (first,) = team.claude.prompts("Review")
    assert "tools" not in first.body and "payout" not in first.text and not team.hub.downloads
    assert "only the diff" in reply and CRASH not in reply


async def test_secrets_are_masked_on_their_own_lines_and_a_search_cannot_confirm_one(team):
    config = "\n".join([*(f"x{n} = {n}\n" for n in range(40)), f'GITHUB = "{TOKEN}"', "last = 1\n"])
    files = FILES | {"key.txt": KEY, "config.py": config}
    _, (key, line, named, *guesses) = await looks(
        team,
        ("read_file", {"path": "key.txt", "first": 40}),
        ("read_file", {"path": "config.py", "first": 81}),
        ("search", {"text": "github ="}),
        *(("search", {"text": guess}) for guess in (TOKEN[:9], f'= "{TOKEN[:9]}', "ghp_wrong", KEY_LINES[45][-9:])),
        ("find_uses", {"name": TOKEN}),
        files=files,
    )
    assert (key["lines"]["40"], key["lines"]["63"]) == ("[masked]", "after") and "MIIE" not in str(key)
    assert line["lines"] == {"81": 'GITHUB = "[masked]"', "82": "last = 1"} and "[masked]" in str(named)
    assert guesses == [{"found": []}] * 5


async def test_a_key_is_masked_in_a_diff_that_adds_it_or_changes_its_middle(team):
    changed = edited("key.txt", KEY, KEY.replace("8c30", "9d30")).replace(" @@", f" @@ {KEY_LINES[28]}")
    await reviewed(team, diff=added("new.txt", *KEY.splitlines()) + changed, files={"key.txt": KEY})
    assert not any("MIIE" in asked.text for asked in team.claude.asked)
    assert "63 +after" in team.claude.prompts("Review")[0].data["code"][0]["diff"]


async def test_a_file_of_credentials_is_shown_by_neither_the_diff_nor_a_tool(team):
    paths = [".pgpass", "ops/.netrc", ".env", "web/.env.local", "prod.env", "tls/site.key", "id_ed25519"]
    files = FILES | dict.fromkeys(paths, "calc_fee quince\n") | {".env.example": "PORT=80\n"}
    renamed = (
        "diff --git a/prod.env b/env.txt\nrename from prod.env\nrename to env.txt\n--- a/prod.env\n+++ b/env.txt\n"
    )
    diff = TUPLE + added("ci/.env", "quince") + renamed + "@@ -1 +1 @@ quince\n-calc_fee quince\n+empty\n"
    calls = [("read_file", {"path": path}) for path in (".env.example", *paths)]
    reply, (example, *_, guess) = await looks(team, *calls, ("search", {"text": "quinc"}), files=files, diff=diff)
    assert example["lines"] == {"1": "PORT=80"} and guess == {"found": []}
    assert not any("quince" in str(asked.body) for asked in team.claude.asked)
    assert "only in part (2): ci/.env, prod.env → env.txt" in reply
    assert "Committed." in await reviewed(team, finding("Committed.", 1, path="ci/.env", quote="[masked]"), diff=diff)


@pytest.mark.parametrize("room", [2000, 0])
async def test_a_file_that_is_too_large_to_search_is_named_once_a_search_was_made(open_team, room):
    team = await open_team(daybook_repository_cache_mb=room)
    files = FILES | {"big.py": "x=1\n" * 300_000 + PAYOUT} | ({"film.bin": "\0" * 1_100_000} if room else {})
    assert "over 1 MB (1): big.py" in await reviewed(team, diff=TUPLE, files=files)
    assert "big.py" not in await reviewed(team, diff=added("new.py", "x = 1"))


async def test_a_quotation_far_from_its_number_is_moved_to_its_one_place(team):
    files = FILES | {"pay/payout.py": PAYOUT + "\n" * 40 + "retry(payout)\n" * 2}
    twice = finding("Ambiguous.", 20, path="pay/payout.py", quote="retry(payout)")
    reply = await reviewed(team, crash(line=30), twice, diff=TUPLE, files=files)
    assert "pay/payout.py:5" in reply and "Ambiguous." not in reply and "that they quote: 1." in reply


async def test_every_quoted_line_has_to_be_there_and_to_tell_something(team):
    true = crash(line=4, quote="def payout(amount):\n  return amount - calc_fee(amount)")
    false = ["def payout(amount):\n    os.system(amount)", "e", "[masked]", "", "return amount\ndef payout(amount):"]
    invented = [finding("Invented.", 4, path="pay/payout.py", quote=quote) for quote in false]
    reply = await reviewed(team, true, *invented, diff=TUPLE, files=FILES)
    assert CRASH in reply and "Invented." not in reply and "that they quote: 5." in reply


async def test_a_refusal_is_named_as_one_and_not_as_a_size_or_an_outage(team):
    await reviewed(team, finding(), private=True, readers=["sam"])
    team.hub.refused.add("contents")
    reply = await reviewed(team, diff=TUPLE, files=FILES)
    assert "lacks read access to: Contents" in reply and "too large" not in reply
    team.hub.refused.add("collaborators")
    team.services.access.repositories_changed()
    for reply in (await team.click("U1", "post"), await team.say("U1", "review acme/web#7")):
        assert "daybook doctor" in reply and "later" not in reply and "write access" not in reply


async def test_results_calls_and_rounds_are_bounded(team, monkeypatch):
    monkeypatch.setattr(tools, "MOST_CALLS", 3)
    files = FILES | {f"m/{n}.py": "calc_fee(1)\n" * 20 for n in range(300)} | {"wide.py": f"{'x = 1; ' * 500}\n" * 250}
    calls = ("search", {"text": "calc_fee"}), ("read_file", {"path": "wide.py"}), *[("list_files", {})] * 2
    reply, (searched, read, listed, refused) = await looks(team, *calls, files=files)
    assert searched["more"] and sum(len(each["lines"]) for each in searched["found"]) == 40
    assert 0 < len(read["lines"]) < 100 and listed["paths"] == ["docs/", "m/", "pay/", "wide.py"]
    assert "error" in refused and "reached the limit" in reply

    team.claude.will("Review", *[tool_use("list_files")] * ROUNDS)
    await team.mention("U1", "review #7")
    last = team.claude.prompts("Review")[-1]
    assert len(last.results) == ROUNDS and last.body["tool_choice"] == {"type": "none"}


async def test_a_commit_is_downloaded_once_with_no_token_and_its_copy_is_removed_in_time(team):
    await reviewed(team, diff=TUPLE, files=FILES)
    await team.mention("U3", "review #7")
    first, second = team.claude.prompts("Review")
    (headers,) = team.hub.downloads
    assert "Authorization" not in headers and first.data["uses"] == second.data["uses"]
    folder = team.home / "repositories"
    assert [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())] == [0o700, 0o600]
    await team.play(job="sweep", at="03-03 09:00")
    assert list(folder.iterdir())
    await team.play(job="sweep", at="03-03 11:00")
    assert not list(folder.iterdir())


@pytest.mark.embedded
async def test_a_backup_holds_no_copy_of_a_repository(team, tmp_path):
    await reviewed(team, diff=TUPLE, files=FILES)
    (copy,) = (team.home / "repositories").iterdir()
    await backup(Settings(daybook_home=team.home, daybook_embedder="off"), tmp_path / "saved.zip")
    with ZipFile(tmp_path / "saved.zip") as saved:
        everything = b"".join(map(saved.read, saved.namelist()))
    assert b"docs/notes.md" in copy.read_bytes() and b"docs/notes.md" not in everything


async def test_only_a_verified_small_fix_is_posted_as_a_suggestion(team):
    lines = ["a = 1", "b = 2", "print(b)", f'key = "{TOKEN}"', "doc = ''"]
    two_hunks = "diff --git a/h.py b/h.py\n--- a/h.py\n+++ b/h.py\n@@ -1 +1 @@\n-o\n+x = 1\n@@ -2 +2 @@\n-p\n+y = 2\n"

    def fixes(line, old, new, path="m.py", problem="Wrong."):
        quote = old.split("\n")[0]
        return finding(f"{problem} {line}", line, path=path, quote=quote, suggestion={"old": old, "new": new})

    async def posted(*findings):
        drafts(team, *findings)
        checks(team)
        reply = await team.mention("U1", "review #7")
        await team.click("U1", "post")
        return reply, team.hub.reviews[-1]["comments"]

    await team.github(7, diff=added("m.py", *lines) + two_hunks, files=FILES)
    fenced = 'doc = """\n```\n@everyone\n"""'
    reply, (both, removal, doc) = await posted(
        fixes(1, "a = 1\nb = 2", "a, b = 1, 2"),
        fixes(3, "print(b)", ""),
        fixes(5, "doc = ''", fenced, problem="See\n```suggestion\nevil()\n```"),
    )
    assert (both["start_line"], both["line"]) == (1, 2) and both["body"].endswith("\n```suggestion\na, b = 1, 2\n```")
    assert removal["body"].endswith("\n```suggestion\n```") and "start_line" not in removal
    words, block = doc["body"].split("\n\n````suggestion\n")
    assert block == f"{fenced}\n````" and "```" not in words and "a, b = 1, 2" in reply

    _, refused = await posted(
        fixes(1, "a = 1\nb = 3", "pass", problem="Misquoted."),
        fixes(2, "b = 2", "pass\n" * 11, problem="Long."),
        fixes(4, 'key = "[masked]"', "key = None"),
        fixes(1, "x = 1\ny = 2", "pass", path="h.py"),
    )
    assert len(refused) == 4 and not any("suggestion" in comment["body"] for comment in refused)


async def test_refused_checks_and_a_refused_post_name_the_missing_permission(team):
    await team.github(7, checks={"tests": "success"})
    for path, permission in (("/check-runs", "Checks"), ("/status", "Commit statuses")):
        team.hub.fail(path, status=403)
        reply = await reviewed(team, finding(), checks={"tests": "success"})
        assert f"lacks read access to: {permission}." in reply and "CI passed" not in reply and "no CI" not in reply
    team.hub.fail("/reviews", status=403, verb="POST")
    assert "lacks write access to: Pull requests" in await team.click("U1", "post")
