"""Asking GitHub who may read what, and what `doctor` says of the token."""

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.cli.commands.doctor_github import check_github
from bot.core.errors import ExpectedError
from bot.core.settings import Settings


async def doctor(team, **values):
    return await check_github(Settings(github_api_url=team.hub.url, **values or {"github_token": team.hub.token}))


async def test_a_reader_of_many_repositories_costs_a_point_for_each_hundred(offline):
    for number in range(120):
        offline.hub.put(f"acme/r{number}", 1, private=True, readers=["sam"] if number % 2 else ["minji"])
    await offline.step(job="github")
    assert len(await (await offline.view("U2")).tasks()) == 60
    before = offline.hub.limits.spent.copy()
    for _ in range(2):
        assert {task.ref for task in await (await offline.view("U1")).tasks()} == {
            f"acme/r{n}#1" for n in range(1, 120, 2)
        }
    assert offline.hub.limits.spent - before == {"graphql": 2, "core": 1}


async def test_a_token_that_may_not_ask_who_reads_keeps_it_closed_and_says_so(offline):
    offline.hub.refused = {"collaborators"}
    await offline.github(1, "acme/vault", title="Alder", author="sam", private=True)
    await offline.github(1, "acme/api", title="Birch", author="sam")
    plan = await offline.say("U1", "/today")
    assert "Alder" not in plan and "Birch" in plan and "could not check who may read" in plan
    assert "could not check" in await offline.say("U1", "/daybook bind acme/vault", "C2")
    with pytest.raises(ExpectedError, match=r"who can read acme/vault.*write access"):
        await doctor(offline)


async def test_doctor_names_each_permission_that_is_missing(offline):
    offline.hub.put("acme/vault", 1, private=True)
    assert await doctor(offline) == "signed in as daybook-bot"
    offline.hub.refused, offline.hub.token_kind = {"checks", "teams"}, "fine_grained"
    said = await doctor(offline)
    assert all(name in said for name in ("Checks: read", "Members: read", "Pull requests: write"))
    offline.hub.refused = {"contents"}
    with pytest.raises(ExpectedError, match="Contents: read for acme/vault"):
        await doctor(offline)
    assert {path for verb, path in offline.hub.calls if verb != "GET"} == {"/graphql"}


async def test_doctor_knows_whether_an_app_may_post_reviews(offline, tmp_path):
    key, pem, sign_in = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM, offline.hub.sign_in
    (tmp_path / "key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    sign_in.app_public_key = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    offline.hub.put("acme/vault", 1, private=True)
    app = {"github_app_id": 1, "github_app_installation_id": 2, "github_app_key_file": tmp_path / "key"}
    assert await doctor(offline, **app) == "signed in as app 1"
    sign_in.app_permissions["pull_requests"] = "read"
    assert "needs Pull requests: write" in await doctor(offline, **app)
