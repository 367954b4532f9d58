"""The real GitHub client against the sandbox."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial

import aiohttp
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.sandbox.github import files_of
from bot.sandbox.github.graph.endpoint import answer
from bot.sandbox.github.sign_in import CLIENT_ID, INSTALLATION_TOKEN
from integrations.github import Account, GitHub, GitHubError, Installation, Pull
from integrations.github.device import DeviceFlow
from tests.support.faulty import FaultyGitHub

START = datetime(2026, 3, 2, 16, tzinfo=UTC)  # already 3 March in Seoul
REPO = "acme/web"
EDIT = "--- a/cart.py\n+++ b/cart.py\n@@ -4,2 +4,2 @@\n total = 0\n-if n < 3:\n+if n <= 3:\n"
BINARY = "diff --git a/logo.png b/logo.png\nBinary files a/logo.png and b/logo.png differ\n"


def added(path: str, lines: int = 1) -> str:
    return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{lines} @@\n" + "+tea\n" * lines


@dataclass
class Clock:
    now: datetime = START
    slept: list[float] = field(default_factory=list)

    async def sleep(self, seconds: float) -> None:
        self.slept.append(seconds)
        self.now += timedelta(seconds=seconds)


@pytest.fixture
def clock() -> Clock:
    return Clock()


@pytest.fixture
async def hub(clock: Clock) -> AsyncIterator[FaultyGitHub]:
    async with FaultyGitHub(lambda: clock.now) as sandbox:
        sandbox.put(REPO, 1, title="Fix the cart", author="minji", diff=EDIT)
        yield sandbox


@pytest.fixture
async def github(hub: FaultyGitHub, clock: Clock) -> AsyncIterator[GitHub]:
    with closing(GitHub(hub.token, hub.url, sleep=clock.sleep)) as client:
        client.limits.clock = lambda: clock.now
        yield client


@pytest.fixture
async def pull(github: GitHub) -> Pull:
    return await github.pull(REPO, 1)


async def cause_of(call) -> str:
    with pytest.raises(GitHubError) as caught:
        await call
    return caught.value.cause


async def numbers(github: GitHub, words: str, *, pulls: bool = True) -> list[int]:
    return [item.number for item in (await github.search(words, "acme", pulls=pulls))[0]]


async def test_accounts_are_found_by_any_case_of_the_login_and_by_id(hub, github):
    minji = Account(hub.account("MINJI"), "minji")
    assert await github.account("Minji") == await github.account_by_id(minji.id) == minji
    assert await github.account("nobody") is await github.account_by_id(7) is None
    assert (await github.whoami())[1] == {"repo"}


async def test_only_a_public_repository_is_public(hub, github):
    hub.put_repository("Acme/Vault", private=True)
    hub.put_repository("acme/inside", internal=True)
    found = await github.repositories_named([REPO, "ACME/vault", "acme/inside"])
    assert [(one.name, one.public) for one in found.values()] == [
        (REPO, True),
        ("acme/vault", False),
        ("acme/inside", False),
    ]
    assert {name: await github.repository(name) for name in found} == found
    assert await github.repository("acme/none") is None


async def test_a_private_repository_is_read_by_its_participants_until_readers_are_named(hub, github):
    minji, sam = (Account(hub.account(login), login) for login in ("minji", "sam"))
    hub.put_repository(REPO, private=True)
    assert [await github.can_read(REPO, who) for who in (minji, sam)] == [True, False]
    hub.put_repository(REPO, readers=["sam"])
    assert [await github.can_read(REPO, who) for who in (minji, sam)] == [False, True]
    assert not await github.can_read(REPO, Account(minji.id, "sam")), "a reused login grants nothing"
    hub.fail("/permission", status=403)
    assert await cause_of(github.can_read(REPO, sam)) == "refused"


@pytest.mark.parametrize(
    ("kind", "state", "expected"),
    [
        ("pr", "merged", "merged"),
        ("pr", "closed", "abandoned"),
        ("issue", "closed", "closed"),
        ("issue", "not_planned", "abandoned"),
    ],
)
async def test_an_ending_reads_the_same_in_the_item_and_its_history(hub, github, kind, state, expected):
    hub.put("Acme/Docs", 2, type=kind, author="sam", state=state)
    item = await github.item("acme/docs", 2)
    assert (item.ref, item.state, item.created_at) == ("acme/docs#2", expected, START)
    assert hub.calls == [("GET", "/repos/acme/docs/issues/2")]
    assert [change.what for change in await github.changes(item)] == ["opened", expected]
    assert (await github.pull("acme/docs", 2) is None) == (kind == "issue")


async def test_history_is_oldest_first_with_stable_keys_and_no_self_review(hub, github, clock, pull):
    hub.put(REPO, 1, assignees=["ada"], reviewers=["sam"], state="closed")
    earlier = await github.changes(pull.item)
    clock.now += timedelta(hours=1)
    hub.put(REPO, 1, state="open", title="Mend the cart", review={"by": "minji", "state": "commented"})
    clock.now += timedelta(hours=1)
    hub.put(REPO, 1, review={"by": "ada", "state": "pending"})
    hub.put(REPO, 1, state="merged", review={"by": "sam", "state": "approved"})
    changes = await github.changes(await github.item(REPO, 1))
    assert [(change.what, change.who.login, change.detail) for change in changes] == [
        ("opened", "minji", ""),
        ("assigned", "ada", ""),
        ("review_requested", "sam", ""),
        ("abandoned", "minji", ""),
        ("renamed", "minji", "Mend the cart"),
        ("reopened", "minji", ""),
        ("reviewed", "sam", "approved"),
        ("merged", "minji", ""),
    ]
    assert changes[:4] == earlier
    assert len({change.key for change in changes}) == len(changes)


async def test_a_search_takes_words_and_no_qualifiers(hub, github):
    hub.put(REPO, 2, type="issue", title="Cart is:open crashes")
    hub.put(REPO, 3, type="issue", title="Cart is slow")
    assert await numbers(github, "cart") == [1]
    assert await numbers(github, 'cart" is:open', pulls=False) == [2]
    assert await cause_of(github.search("cart", "acme/none", pulls=True)) == "refused"


async def test_a_search_that_timed_out_keeps_what_came(hub, github):
    hub.search_times_out = True
    items, complete = await github.search("cart", "acme", pulls=True)
    assert [item.number for item in items] == [1] and not complete


async def test_a_spent_limit_stops_its_own_calls_until_it_is_lifted(hub, github, clock):
    hub.rate_limits = True
    for _ in range(30):
        await numbers(github, "cart")
    assert await cause_of(numbers(github, "cart")) == "rate_limit" and len(hub.calls) == 30
    assert await github.item(REPO, 1)
    clock.now += timedelta(seconds=61)
    assert await numbers(github, "cart") == [1]


async def test_a_spent_graphql_limit_is_a_limit_though_it_comes_as_http_200(hub, github):
    hub.rate_limits = True
    hub.limits.spend("graphql", 5000)
    assert [await cause_of(github.details([f"{REPO}#1"])) for _ in range(2)] == ["rate_limit"] * 2
    assert len(hub.calls) == 1


async def test_an_unchanged_answer_is_free_and_a_new_page_is_still_found(hub, github, pull):
    for _ in range(100):
        hub.put(REPO, 1, review={"by": "sam", "state": "commented"})
    await github.changes(pull.item)
    spent = hub.limits.spent["core"]
    assert await github.pull(REPO, 1) and len(await github.changes(pull.item, reviews=False)) == 1
    assert hub.limits.spent["core"] == spent
    hub.put(REPO, 1, review={"by": "sam", "state": "approved"})
    assert len(await github.changes(pull.item)) == 102


async def test_a_query_that_times_out_is_asked_in_parts(hub, github):
    for number in range(2, 11):
        hub.put(REPO, number)
    hub.fail("/graphql", status=502, times=3)
    assert len(await github.details([f"{REPO}#{number}" for number in range(1, 11)])) == 10


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ("stars", "Cannot query field"),
        ("issues { nodes { id } }", "first"),
        ("issues(first: 101) { nodes { id } }", "100"),
    ],
)
def test_the_stand_in_refuses_a_query_that_github_would(hub, fields, fault):
    body, _ = answer(hub, f'{{ repository(owner: "acme", name: "web") {{ {fields} }} }}', {})
    assert "data" not in body and fault in body["errors"][0]["message"]


def test_the_stand_in_counts_points_by_the_connections_that_a_query_could_open(hub):
    inner = "... on Repository { issues(first: 50) { nodes { labels(first: 60) { nodes { name } } } } }"
    assert answer(hub, f"query($ids: [ID!]!) {{ nodes(ids: $ids) {{ {inner} }} }}", {"ids": ["R"] * 100})[1] == 51


@pytest.mark.parametrize(
    ("status", "headers", "slept"),
    [(403, {"Retry-After": "70"}, [70] * 3), (429, {}, [60] * 3), (403, {"Retry-After": "71"}, [])],
)
async def test_patience_has_an_end(hub, github, clock, status, headers, slept):
    hub.fail("/issues", status=status, headers=headers, times=9)
    assert await cause_of(github.item(REPO, 1, patient=True)) == "rate_limit"
    assert clock.slept == slept


async def test_a_read_is_tried_three_times(hub, github):
    hub.fail("/issues", times=2)
    assert (await github.item(REPO, 1)).title == "Fix the cart"
    hub.down = True
    assert await cause_of(github.item(REPO, 1)) == "down"
    assert len(hub.calls) == 6


async def test_a_lost_connection_is_an_outage_that_does_not_quote_the_search(clock):
    async with FaultyGitHub(lambda: clock.now) as stopped:
        pass
    with closing(GitHub(stopped.token, stopped.url, sleep=clock.sleep)) as github:  # noqa: SIM117
        with pytest.raises(GitHubError, match=r"^down: ConnectionError$"):
            await numbers(github, "quince")
    assert len(clock.slept) == 2


async def test_a_bad_token_is_an_auth_error(hub):
    with closing(GitHub("wrong", hub.url)) as github:
        assert await cause_of(github.repository(REPO)) == "auth"


NONSENSE = {
    "html": "<html>Sign in to the proxy</html>",
    "cut": '{"total_count": 1, "items": [{"num',
    "empty": "",
    "null": "null",
    "object": "{}",
    "numbers": "[7]",
    "nested": "[" * 100_000,
    "wrong types": '{"total_count": 0, "incomplete_results": false, "items": {}, "id": 1, "login": null, '
    '"html_url": null, "statuses": [{"context": null, "state": 1}], "check_runs": [], "access_token": 7}',
}


@pytest.mark.parametrize("body", NONSENSE.values(), ids=NONSENSE)
async def test_a_nonsense_body_is_an_outage(hub, github, pull, body):
    hub.fail("/", status=200, times=99, body=body)
    flow = DeviceFlow(CLIENT_ID, hub.url)
    for call in (
        github.check,
        partial(github.account, "minji"),
        partial(github.repository, REPO),
        partial(github.can_read, REPO, pull.item.author),
        partial(numbers, github, "cart"),
        partial(github.details, [f"{REPO}#1"]),
        partial(github.repositories_named, [REPO]),
        partial(github.item, REPO, 1),
        partial(github.changes, pull.item),
        partial(github.pull, REPO, 1),
        partial(github.files, pull),
        partial(github.comments, pull),
        partial(github.checks, pull),
        partial(github.post_review, pull, "Fine.", []),
        flow.begin,
        partial(flow.poll, "code"),
    ):
        assert await cause_of(call()) == "down", call


@pytest.mark.parametrize("wrong", [{"title": None}, {"number": "one"}, {"state": None}, {"body": ["x"]}])
async def test_one_field_of_the_wrong_type_is_an_outage(hub, github, wrong):
    async with aiohttp.ClientSession(headers={"Authorization": f"token {hub.token}"}) as http:
        good = await (await http.get(f"{hub.url}/repos/{REPO}/issues/1")).json()
    hub.fail("/", status=200, body=json.dumps(good | wrong))
    assert await cause_of(github.item(REPO, 1)) == "down"


@pytest.mark.parametrize("fault", [{"status": 429}, *({"status": 201, "body": body} for body in ("<p>", "{}", "[7]"))])
async def test_an_app_that_got_nonsense_for_a_token_asks_again(hub, clock, fault):
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    hub.sign_in.app_public_key = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    hub.fail("/access_tokens", **fault)
    with closing(GitHub(Installation(1, 2, private.decode()), hub.url, sleep=clock.sleep)) as github:
        with suppress(GitHubError):
            await github.check()
        for _ in range(8):  # each thread has a token of its own
            await github.check()
        assert await github.owners() == {"acme"} and ("GET", "/user") not in hub.calls


async def test_a_tokens_owners_are_found_whatever_its_kind(hub, github):
    hub.put("minji/hobby", 1)
    hub.put("upstream/lib", 1)
    hub.other_organisations.add("upstream")
    assert await github.owners() == {"daybook-bot", "acme"}
    hub.fail("/user/orgs", status=403)
    assert await github.owners() == {"daybook-bot", "acme"}
    hub.token_kind = "fine_grained"
    assert await github.owners() == {"daybook-bot", "acme"}
    with closing(GitHub(INSTALLATION_TOKEN, hub.url)) as pasted:
        assert await pasted.owners() == {"acme"}


async def test_a_profile_is_not_read_under_a_login_that_has_changed_hands(hub, github):
    hub.bios["minji"] = "tea"
    assert "tea" in await github.profile_text(Account(hub.account("minji"), "minji"))
    assert await github.profile_text(Account(7, "minji")) == ""


async def test_concurrent_calls_get_their_own_answers(hub, github):
    for number in range(2, 40):
        hub.put(REPO, number, author="sam")
    items = await asyncio.gather(*(github.item(REPO, number) for number in range(1, 40)))
    assert [item.number for item in items] == list(range(1, 40))


async def test_a_pull_too_big_for_one_diff_is_read_from_its_file_list(hub, github):
    hub.put(REPO, 1, diff=BINARY + added("huge.txt", 20_001) + "".join(added(f"{n}.py") for n in range(3000)))
    pull = await github.pull(REPO, 1)
    files = await github.files(pull)
    assert (pull.changed_files, len(files)) == (3002, 3000)
    assert [file.path for file in files if file.patch is None] == ["logo.png", "huge.txt"]
    headers = {"Authorization": f"Bearer {hub.token}", "Accept": "application/vnd.github.diff"}
    async with aiohttp.request("GET", f"{hub.url}/repos/{REPO}/pulls/1", headers=headers) as response:
        assert response.status == 406


async def test_a_new_diff_moves_the_head_and_only_the_changed_files_sha(hub, github):
    seen = []
    for diff in (EDIT, EDIT.replace("<=", ">=")):
        hub.put(REPO, 1, diff=diff + added("new.py"))
        pull = await github.pull(REPO, 1)
        seen.append([pull.head_sha, *(file.sha for file in await github.files(pull))])
    assert [before == after for before, after in zip(*seen, strict=True)] == [False, False, True]


async def test_content_is_read_at_a_ref_and_never_from_another_repository(hub, github):
    hub.put(REPO, 1, diff=added("안내 #1.md"), files={"README.md": "차", "big.txt": "x" * 2_000_000})
    hub.put("acme/vault", 1, files={"plan.md": "quince"})
    pull = await github.pull(REPO, 1)
    assert await github.content(REPO, "README.md", pull.base_sha) == "차"
    assert await github.content(REPO, "안내 #1.md", pull.head_sha) == "tea\n"
    for path in ("안내 #1.md", "big.txt", "../../vault/contents/plan.md"):
        assert await github.content(REPO, path, pull.base_ref) is None


async def test_checks_join_runs_and_statuses_and_are_empty_only_when_forbidden(hub, github, pull):
    outcomes = {"tests": "failure", "lint": "in_progress", "deploy": "pending"}
    hub.put(REPO, 1, checks=outcomes)
    assert await github.checks(pull) == outcomes
    hub.fail("/commits", status=403, times=2)
    assert await github.checks(pull) == {}
    hub.fail("/commits", status=403, headers={"Retry-After": "5"})
    assert await cause_of(github.checks(pull)) == "rate_limit"


async def test_a_posted_review_joins_the_three_lists_of_comments(hub, github, pull):
    hub.put(REPO, 1, comment={"by": "sam", "body": "Why?"}, review={"by": "sam", "state": "approved"})
    url = await github.post_review(pull, "One doubt", [("cart.py", 5, "Off by one?")])
    comments = await github.comments(pull)
    assert [(each.kind, each.body, each.line) for each in comments] == [
        ("review", "One doubt", None),
        ("line", "Off by one?", 5),
        ("issue", "Why?", None),
    ]
    assert url == comments[0].url
    assert [(each["event"], each["commit_id"]) for each in hub.reviews] == [("COMMENT", pull.head_sha)]


async def test_a_comment_outside_a_hunk_refuses_the_whole_review(hub, github, pull):
    assert await cause_of(github.post_review(pull, "Hm", [("cart.py", 6, "Here")])) == "refused"
    assert hub.reviews == []


async def test_a_review_is_never_sent_twice(hub, github, pull):
    hub.fail("/reviews", status=502, after_effect=True)
    assert await cause_of(github.post_review(pull, "Fine", [])) == "down"
    assert len(hub.reviews) == 1


@pytest.mark.parametrize(
    ("diff", "expected"),
    [
        (EDIT, ("cart.py", None, "modified", "@@ -4,2 +4,2 @@\n total = 0\n-if n < 3:\n+if n <= 3:")),
        (BINARY, ("logo.png", None, "modified", None)),
        ("diff --git a/x y b/z y\nrename from x y\nrename to z y", ("z y", "x y", "renamed", None)),
        ("diff --git a/x b/z\ncopy from x\ncopy to z", ("z", "x", "copied", None)),
        ("diff --git a/run b/run\nold mode 100644\nnew mode 100755", ("run", None, "changed", None)),
        (
            'diff --git "a/\\354\\260\\250" "b/\\354\\260\\250"\ndeleted file mode 100644',
            ("차", None, "removed", None),
        ),
    ],
)
def test_a_diff_becomes_githubs_file_list(diff, expected):
    assert [(file.path, file.previous_path, file.status, file.patch) for file in files_of(diff)] == [expected]


@pytest.mark.parametrize(
    ("diff", "cause"),
    [("hello", "no file header"), (EDIT.replace("+4,2", "+4,9"), "shorter"), (EDIT + "+more\n", "longer")],
)
def test_a_broken_diff_names_its_fault(diff, cause):
    with pytest.raises(ValueError, match=cause):
        files_of(diff)
