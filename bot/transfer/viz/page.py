"""The page, its library and its data as one file that can make no request."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from string import Template

from bot.transfer.viz.data import Json

# The library adds a style element of its own, so styles cannot go by hash as scripts do.
POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'"
SCRIPTS = ("select.js", "layout.js", "canvas.js", "panels.js", "page.js")
"""They run as one script, and each uses only those before it, but for `go`."""


def page(picture: Json) -> str:
    library, script = _read("vendor/force-graph.min.js"), "\n".join(map(_read, SCRIPTS))
    allowed = " ".join(f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'" for code in (library, script))
    return Template(_read("page.html")).substitute(
        policy=f"{POLICY}; script-src {allowed}",
        language=picture["language"],
        style=_read("page.css"),
        # With no "<" left in it, no text can close its element or open a comment.
        picture=json.dumps(picture, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        licences=f"{_read('vendor/LICENSE')}\n{_read('vendor/NOTICES')}",
        library=library,
        script=script,
    )


def _read(name: str) -> str:
    return (files("bot.transfer.viz") / name).read_text("utf-8")


def is_page(file: Path) -> bool:
    with file.open("rb") as stream:
        head = stream.read(2000)
    return (
        head.startswith(b"<!doctype html>") and b"Content-Security-Policy" in head and b"<title>Daybook</title>" in head
    )
