"""The parts that skills and jobs share. `app.py` builds them."""

from dataclasses import dataclass

from bot.access import Access
from bot.reply.outbox import Outbox
from bot.store.options import ChannelOptions, Options, PersonOptions
from integrations.directory import Directory
from integrations.github import GitHub
from memory.memory import Memory
from memory.ports import Clock, Model


@dataclass(frozen=True, kw_only=True)
class Services:
    clock: Clock
    memory: Memory
    access: Access
    directory: Directory
    outbox: Outbox
    people: Options[PersonOptions]
    channels: Options[ChannelOptions]
    model: Model | None
    github: GitHub | None
    embedder_failed: bool
