"""Copies of repositories: odd archives, the caps, and sharing a folder."""

import asyncio
import gzip
import io
import os
import tarfile
from contextlib import closing
from datetime import timedelta

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from integrations.github import GitHubError, archive
from integrations.github.archive import TooLargeError
from integrations.github.copies import MEGABYTE, Copies
from tests.support.team import start


def packed(*members):
    """Each is a name, its bytes, and other fields of its header."""
    with io.BytesIO() as stream:
        with tarfile.open(fileobj=stream, mode="w:gz") as tar:
            for name, data, *fields in members:
                member = tarfile.TarInfo(name)
                for field, value in {"size": len(data), **dict(*fields)}.items():
                    setattr(member, field, value)
                tar.addfile(member, io.BytesIO(data))
        return stream.getvalue()


class Host:
    def __init__(self, folder):
        self.folder, self.body, self.served, self.now = folder, packed(("r/a.py", b"x" * 800_000)), 0, start()

    def copies(self, **options):
        return Copies(self.folder, lambda: self.now, **{"each_mb": 2, "total_mb": 2, "plain_http": True} | options)

    async def serve(self, _):
        self.served += 1
        return web.Response(body=self.body)

    async def link(self):
        return self.url

    async def paths(self, copies, commit="c1"):
        self.now += timedelta(minutes=1)
        with closing(await copies.open("acme/web", commit, self.link)) as copy:
            return copy.paths


@pytest.fixture
async def host(tmp_path):
    host = Host(tmp_path / "copies")
    async with RawTestServer(host.serve, host="127.0.0.1") as server:
        host.url = str(server.make_url("/"))
        yield host


async def test_links_and_paths_that_lead_out_are_left_out_and_nothing_is_extracted(host, tmp_path):
    (tmp_path / "outside").write_text("quince")
    host.body = packed(
        ("r/a.py", "차".encode()),
        ("r/logo.png", b"\0PNG"),
        ("r/big.txt", b"x" * (MEGABYTE + 1)),
        ("r/soft", b"", {"type": tarfile.SYMTYPE, "linkname": str(tmp_path / "outside")}),
        ("r/hard", b"", {"type": tarfile.LNKTYPE, "linkname": "r/a.py"}),
        ("r/pipe", b"", {"type": tarfile.FIFOTYPE}),
        ("r/../../up", b"x"),
        (str(tmp_path / "absolute"), b"x"),
    )
    with closing(await host.copies().open("acme/web", "../c1", host.link)) as copy:
        assert {path: copy.text(path) for path in copy.paths} == {"a.py": "차", "logo.png": None, "big.txt": None}
    assert sorted(path.suffix or path.name for path in tmp_path.rglob("*")) == [".db", "copies", "outside"]


@pytest.mark.parametrize(
    "members",
    [
        lambda: [("r/noise", os.urandom(3 * MEGABYTE))],
        lambda: [("r/zeros", bytes(3 * MEGABYTE))],
        lambda: [("r/" + "long" * MEGABYTE, b"")],
        lambda: [("r/undecodable", b"\xff" * MEGABYTE)],
        lambda: [(f"r/{n}", b"") for n in range(11)],
    ],
)
async def test_an_archive_past_a_cap_leaves_nothing_on_disk(host, monkeypatch, members):
    monkeypatch.setattr(archive, "MOST_MEMBERS", 10)
    host.body = packed(*members())
    with pytest.raises(TooLargeError):
        await host.paths(host.copies())
    assert not list(host.folder.iterdir())


async def test_a_broken_or_insecure_download_is_an_error_and_is_not_kept(host):
    with pytest.raises(GitHubError):
        await host.paths(host.copies(plain_http=False))
    assert not host.served
    for body in (host.body[:-4], host.body[:200], b"<html>", gzip.compress(b"no tar")):
        host.body = body
        with pytest.raises(GitHubError):
            await host.paths(host.copies())
    assert not list(host.folder.iterdir())


async def test_the_least_recently_used_copy_makes_room_and_stays_readable_to_its_reader(host):
    copies = host.copies()
    with closing(await copies.open("acme/web", "c0", host.link)) as held:
        for commit in ("c1", "c2", "c1", "c3", "c1"):
            await host.paths(copies, commit)
        assert host.served == 4 and len(list(host.folder.iterdir())) == 2 and held.containing("xx") == ["a.py"]


async def test_reviews_share_a_copy_and_a_damaged_one_is_fetched_again(host):
    copies = host.copies()
    await asyncio.gather(*(host.paths(copies) for _ in range(3)))
    assert await host.paths(copies) == {"a.py"} and host.served == 1
    (file,) = host.folder.iterdir()
    file.write_bytes(b"damaged" * 1000)
    assert await asyncio.gather(host.paths(copies), host.paths(copies)) == [{"a.py"}] * 2
    assert list(host.folder.iterdir()) == [file]


async def test_a_copy_is_unreadable_on_disk_and_another_process_makes_its_own(host):
    host.body = packed(("r/a.py", b"password = 'Quince'"), ("r/empty.py", b""))
    for copies in (host.copies(), host.copies()):
        with closing(await copies.open("acme/web", "c1", host.link)) as copy:
            assert copy.containing("QUINCE") == ["a.py"] and copy.text("empty.py") == ""
    assert [b"Quince" in file.read_bytes() for file in host.folder.iterdir()] == [False, False]


async def test_what_a_killed_process_left_is_removed_and_so_is_all_once_copies_are_switched_off(host):
    await host.paths(host.copies())
    for name in ("old.partial", "new.partial"):
        (host.folder / name).touch()
    os.utime(host.folder / "old.partial", (0, 0))
    host.copies(each_mb=0).prune()
    assert [path.name for path in host.folder.iterdir()] == ["new.partial"]
