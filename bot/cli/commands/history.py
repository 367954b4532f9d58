"""The commands that bring in a team's history and learn from it."""

import asyncio
import json
import re
import sys
from dataclasses import asdict
from datetime import datetime
from functools import partial
from pathlib import Path

from bot.cli.costs import confirmed, estimated_cost
from bot.cli.progress import bars, indexing
from bot.cli.runtime import open_local
from bot.core.errors import BadInputError
from bot.core.settings import Settings
from bot.slack.connection import sign_in
from bot.transfer.slack_export.archive import open_archive
from bot.transfer.slack_export.export import Export
from bot.transfer.slack_export.importer import Importer, Origin
from bot.transfer.slack_export.learn import backlog, estimate, learn_backlog, mark_unread
from memory.graph.embedding import BATCH
from memory.graph.index import Index
from memory.ports import EmbedderDownError


async def import_slack(settings: Settings, path: Path, as_json: bool, url: str | None) -> None:
    if url and not re.fullmatch(r"https?://[\w.:-]+/?", url):
        raise BadInputError("--url: give the workspace's address, such as https://team.slack.com")
    with open_archive(path) as files:
        export = Export(files, _tell)
        if connected := bool(settings.slack_bot_token and settings.slack_app_token):
            slack = await sign_in(settings)
            origin = Origin(slack.url, slack.bot_user)
        else:
            origin = Origin(f"{(url or 'https://slack.com').rstrip('/')}/", export.bot_user)
        async with open_local(settings.model_copy(update={"anthropic_api_key": None}), ask_slack=connected) as daybook:
            index = daybook.services.memory.index
            async with daybook.services.locks.hold("import"):
                with bars() as progress:
                    importer = Importer(daybook.services, export, origin)
                    counts = await importer.run(partial(progress.track, description="Reading"))
                await indexing(index, index.catch_up)
            stored = f"{counts.stored:,} message{'s' * (counts.stored != 1)}"
            summary = f"Stored {stored}; {counts.duplicates:,} known already; {counts.skipped:,} skipped."
            print(json.dumps(asdict(counts)) if as_json else summary, flush=True)
            if counts.stored:
                _tell("They can be searched now. To find promises and facts in them, run `daybook learn`.")
            await _embed(index)


async def learn(settings: Settings, since: datetime | None, yes: bool, again: bool = False) -> None:
    async with open_local(settings, ask_slack=True) as daybook:
        services = daybook.services
        if again and not services.reader:
            raise BadInputError("--again rereads with a model, and none is set up.")
        if not (stretches := await backlog(services.memory, services.reader, since, again=again)):
            print("There is nothing to learn.")
            return
        cost = "With no key the rules read them, which is free."
        if services.reader:
            usage, model = await estimate(services.memory, stretches), services.reader.model
            price = estimated_cost([(model, usage.tokens_in, usage.tokens_out)])
            cost = f"About {usage.tokens_in:,} tokens in and {usage.tokens_out:,} out on {model}. Cost: {price}."
        if not await confirmed(f"Messages to learn from: {sum(map(len, stretches)):,}. {cost}", yes, sys.stdout):
            print("Nothing was learned. Answer y, or pass --yes.")
            return
        await mark_unread(services.memory, stretches)
        with bars() as progress:
            await learn_backlog(services, progress.track(stretches, description="Learning"))
        await indexing(services.memory.index, services.memory.index.catch_up)
        print("Done.", flush=True)
        if left := sum(map(len, await backlog(services.memory, services.reader, since))):
            print(
                f"The model could not read {left:,} of them. `daybook status` says why, and `learn` tries them again."
            )
        await _embed(services.memory.index)


async def _embed(index: Index) -> None:
    try:
        if due := await index.vectors_due():
            _tell(f"Adding search by meaning to {due:,} messages and facts, newest first. Ctrl-C is safe here.")
        with bars() as progress:
            bar = progress.add_task("Embedding", total=due, visible=bool(due))
            while await index.embed_some(wait=True):
                progress.advance(bar, BATCH)
            progress.update(bar, completed=due)
    except (asyncio.CancelledError, EmbedderDownError):
        _tell("Search by keyword works. A server, or this command again, adds the rest of search by meaning.")


def _tell(line: str) -> None:
    print(line, file=sys.stderr)
