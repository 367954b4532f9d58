"""What GitHub holds about a pull request. All of it is open to the repository's readers, and none is memory."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from bot.skills.request import Request
from bot.skills.review.codebase import Codebase
from bot.skills.review.diff import Piece, is_generated, is_withheld, parts, pieces
from integrations.github import File, GitHub, GitHubError, Item, Pull
from integrations.github.pulls import Checks
from integrations.github.values import Details
from memory.domain.tasks import find_tasks, split_ref

PART_TOKENS = 30_000
MOST_PARTS = 6
SURROUNDED_FILES = 20
LISTED_FILES = 400
MOST_COMMENTS = 60
MOST_ISSUES = 3
MARKER = "<!-- daybook-review"
GUIDELINES = (
    *("CONTRIBUTING.md", ".github/CONTRIBUTING.md", "docs/CONTRIBUTING.md"),
    *("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"),
)


@dataclass(frozen=True)
class Change:
    pull: Pull
    files: list[File]
    checks: Checks
    details: Details | None
    """None if they could not be read."""


async def read_change(github: GitHub, pull: Pull) -> Change:
    files, checks, details = await github.files(pull), await github.checks(pull), None
    with suppress(GitHubError):
        details = (await github.details([pull.item.ref])).get(pull.item.ref)
    return Change(pull, files, checks, details)


async def read_code(codebase: Codebase, change: Change, seen: Collection[str]) -> tuple[list[list[Piece]], set[str]]:
    """The parts that fit the budget, and the paths that are wholly in them. `seen` are unchanged since last time."""
    files = sorted(change.files, key=lambda f: (is_generated(f.path), f.status == "removed", f.path in seen))
    edited = [f.path for f in files if f.patch and f.status not in ("added", "removed") and not is_generated(f.path)]
    texts = dict(zip(edited, await asyncio.gather(*map(codebase.source, edited[:SURROUNDED_FILES])), strict=False))
    split = parts((piece for file in files for piece in pieces(file, texts.get(file.path))), PART_TOKENS)
    read = await asyncio.to_thread(list, islice(split, MOST_PARTS + 1))
    read, cut = read[:MOST_PARTS], {piece.path for part in read[MOST_PARTS:] for piece in part}
    return read, {piece.path for part in read for piece in part} - cut - {f.path for f in files if is_withheld(f)}


async def read_background(request: Request, github: GitHub, change: Change) -> dict[str, object]:
    pull, item = change.pull, change.pull.item
    linked = [
        ref for ref in find_tasks(f"{request.argument}\n{item.title}\n{item.body}", item.repo) if ref != item.ref
    ][:MOST_ISSUES]
    issues = [issue for ref in linked if (issue := await _issue(request, github, ref, item.repo))]
    # From the base branch, so that a pull request cannot rewrite the rules that it is held to.
    guidelines = await _guidelines(github, pull)
    return {
        **request.setting,
        "about_asker": [],  # it is memory, and what is written from this background may be posted
        "request": request.argument[:1000],
        "repository": item.repo,
        "title": item.title,
        "description": item.body[:6000],
        "issues": [{"ref": issue.ref, "title": issue.title, "text": issue.body[:3000]} for issue in issues],
        "checks": change.checks.outcomes,
        **({"some_checks_are_unreadable": True} if change.checks.refused else {}),
        "comments": [
            {"by": comment.author, "path": comment.path, "line": comment.line, "text": _abridged(comment.body)}
            for comment in (await github.comments(pull))[-MOST_COMMENTS:]
        ],
        "guidelines": {path: text[:6000] for path, text in guidelines.items()},
        "files": [f"{file.status} {label(file)}" for file in change.files[:LISTED_FILES]],
    }


def _abridged(comment: str) -> str:
    """A posted review has several findings in its body."""
    return comment[: 6000 if comment.startswith(MARKER) else 600]


def label(file: File) -> str:
    return f"{file.previous_path} → {file.path}" if file.previous_path else file.path


async def _issue(request: Request, github: GitHub, ref: str, home: str) -> Item | None:
    async def quotable(repository: str) -> bool:
        if repository == home:
            return True
        found = await request.services.access.may_read(repository, request.to) and await github.repository(repository)
        return bool(found and found.public)

    repository, number = split_ref(ref)
    issue = await github.item(repository, number) if await quotable(repository) else None
    # GitHub redirects to an issue that was transferred, which may be into a private repository.
    return issue if issue and (issue.repo == repository or await quotable(issue.repo)) else None


async def _guidelines(github: GitHub, pull: Pull) -> dict[str, str]:
    try:
        texts = await asyncio.gather(*(github.content(pull.item.repo, path, pull.base_ref) for path in GUIDELINES))
    except GitHubError as error:
        if error.cause == "refused" and error.status == 403:  # the diff can still be reviewed
            return {}
        raise
    return {path: text for path, text in zip(GUIDELINES, texts, strict=True) if text}
