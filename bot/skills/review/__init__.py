"""A review of a pull request, from its diff, its comments and what memory holds about it."""

from collections.abc import Sequence

from bot.reply import Reply, Row, Span, row, say
from bot.reply.catalogue import Voice
from bot.reply.check import emphasis
from bot.reply.plain import links, plain
from bot.reply.sheet import Sheet
from bot.skills import Request
from bot.skills.review.diff import within
from integrations.github import File, GitHub, GitHubError, Pull
from memory.domain.episodes import scope
from memory.domain.tasks import find_tasks, split_ref
from memory.domain.words import shorten
from memory.recall.evidence import identity, words_of
from memory.recall.recipes import REVIEW, Query
from prompts import review as prompt

DIFF_TOKENS = 40_000
NAMED_FILES = 15


async def review(request: Request) -> Reply:
    voice, services = request.voice, request.services
    said = (request.episode, *reversed(request.conversation))
    ref = next((ref for episode in said for ref in find_tasks(episode.text, request.episode.repository)), None)
    if ref is None:
        return say(voice("review.which"))
    if services.github is None:
        return say(voice("review.no_github"))
    repository, number = split_ref(ref)
    try:
        # An unknown pull request and a forbidden one look the same.
        pull = await services.access.may_read(repository, request.to) and await services.github.pull(repository, number)
        return await _review(request, services.github, pull) if pull else say(voice("review.not_found"))
    except GitHubError:
        return say(voice("review.github_down"))


async def _review(request: Request, github: GitHub, pull: Pull) -> Reply:
    voice, item = request.voice, pull.item
    files, comments = await github.files(pull), await github.comments(pull)
    query = Query(
        text=f"{item.title}\n{item.body}",
        tasks=(item.ref,),
        repositories=(item.repo,),
        scopes=(scope("task", item.ref),),
    )
    memory = (await request.recall(REVIEW, query)).evidence
    read, unread = within(files, DIFF_TOKENS)
    sheet = Sheet(REVIEW.tokens)
    data = {
        **request.setting,
        "title": item.title,
        "description": item.body[:4000],
        "comments": [{"by": c.author, "path": c.path, "line": c.line, "text": c.body[:500]} for c in comments[-30:]],
        "memory": sheet.add(memory),
        "files": {shown.file.path: shown.text for shown in read},
    }
    output = await request.ask(prompt.review(data))
    size = voice(
        "review.size",
        author=item.author.login,
        files=pull.changed_files,
        added=pull.additions,
        removed=pull.deletions,
    )
    rows = [
        row("heading", Span(f"{item.ref} {item.title}", item.url)),
        row("text", f"{voice(f'task.{item.state}')} · {size}"),
    ]
    if output is None:
        known = [known for known in memory if item.ref in find_tasks(words_of(known), item.repo)][:5]
        rows += [_files("review.files", files, voice), row("text", voice("review.no_line_review"))]
        rows += [row("heading", voice("review.memory")), *(plain(fact, voice) for fact in known)] if known else []
        return Reply(tuple(rows), tuple(map(identity, known)))
    rows.append(row("text", *emphasis(output.summary)))
    lines = {shown.file.path: shown.lines for shown in read}
    for finding in output.findings:
        if finding.line in lines.get(finding.path, ()):
            where = Span(f"{finding.path}:{finding.line}", f"{item.url}/files")
            cited = [
                span for label in finding.evidence if label in sheet.items for span in links(sheet.items[label], voice)
            ]
            rows.append(row("bullet", where, " ", *emphasis(f"{finding.problem} {finding.fix}"), *cited))
    return Reply((*rows, *([_files("review.unread", unread, voice)] if unread else [])))


def _files(key: str, files: Sequence[File], voice: Voice) -> Row:
    names = [shorten(file.path, 200) for file in files[:NAMED_FILES]] + ["…"] * (len(files) > NAMED_FILES)
    return row("text", voice(key, count=len(files), names=", ".join(names)))
