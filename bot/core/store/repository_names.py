"""A repository is renamed, or an issue is transferred. What names it follows, and people's own words stay."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import sqlalchemy as sa

from bot.core.store.options import ChannelOptions
from bot.core.store.tables import options
from memory.domain.claims import Claim
from memory.domain.episodes import Episode, Role, scope
from memory.domain.graph.network import task_entity
from memory.domain.tasks import REPOSITORY, Task, split_ref
from memory.journal.rows import body_of, insert_task, put_claims, read_claims, read_episodes, touch
from memory.journal.tables import TASK, claims, episodes, tasks

_REF = re.compile(rf"{REPOSITORY.pattern}#\d+")


@dataclass(frozen=True)
class _Names:
    new: Mapping[str, str]

    def ref(self, ref: str) -> str:
        repository, _, number = ref.partition("#")
        return self.new.get(ref) or (f"{self.new[repository]}#{number}" if repository in self.new else ref)

    def text(self, text: str) -> str:
        return _REF.sub(lambda found: self.ref(found[0]), text)

    def place(self, place: str, ref: str) -> str:
        return f"{place.partition(':')[0]}:{split_ref(self.ref(ref))[0]}"

    def url(self, url: str, ref: str) -> str:
        (repository, number), (host, *_, kind, _) = split_ref(self.ref(ref)), url.rsplit("/", 4)
        return f"{host}/{repository}/{kind}/{number}"

    def claim(self, claim: Claim) -> Claim:
        refs = tuple(map(self.ref, claim.tasks))
        moved = replace(
            claim,
            tasks=refs,
            blockers=tuple(map(self.ref, claim.blockers)),
            entities=tuple(e if self.ref(e.key) == e.key else task_entity(self.ref(e.key)) for e in claim.entities),
            scope=claim.scope if refs == claim.tasks else scope("task", refs[0]),
        )
        if name := self.new.get(claim.convention_for):
            return replace(moved, repository=name, text=claim.text.replace(claim.convention_for, name, 1))
        if claim.reader != "tracker" or refs == claim.tasks:
            return moved
        place, source = self.place(claim.place, claim.tasks[0]), self.url(claim.source, claim.tasks[0])
        return replace(moved, text=claim.text.replace(claim.tasks[0], refs[0], 1), place=place, source=source)

    def episode(self, episode: Episode, before: list[Claim]) -> Episode:
        repository = episode.repository and self.new.get(episode.repository, episode.repository)
        moved = replace(episode, repository=repository, shown=tuple(map(self.text, episode.shown)))
        if episode.role is not Role.OBSERVATION or not before:
            return moved
        claim = self.claim(before[0])
        text = episode.text.replace(before[0].tasks[0], claim.tasks[0], 1)
        return replace(moved, place=claim.place, scope=claim.scope, source=claim.source, text=text)

    def task(self, task: Task) -> Task:
        task = replace(task, closes=tuple(map(self.ref, task.closes)))
        if (ref := self.ref(task.ref)) == task.ref:
            return task
        return replace(task, ref=ref, place=self.place(task.place, task.ref), url=self.url(task.url, task.ref))


def rename(connection: sa.Connection, new: Mapping[str, str], unbound: frozenset[str] = frozenset()) -> None:
    """Each key is a repository or a task. All change at once, so two may swap. No binding follows those `unbound`."""
    names = _Names(new)

    def naming(table: sa.Table) -> sa.ColumnElement[bool]:
        return sa.or_(*(table.c.body.contains(old, autoescape=True) for old in new))

    keys = {*connection.scalars(sa.select(claims.c.episode).where(naming(claims)))}
    keys |= {*connection.scalars(sa.select(episodes.c.id).where(naming(episodes)))}
    for key in sorted(keys):
        for old in read_episodes(connection, episodes.c.id == key):
            before = read_claims(connection, claims.c.episode == key)
            episode, after = names.episode(old, before), list(map(names.claim, before))
            if (episode, after) != (old, before):
                put_claims(connection, after)
                touch(connection, key, place=episode.place, body=body_of(episode))

    stored = list(
        map(TASK.validate_json, connection.scalars(tasks.delete().where(naming(tasks)).returning(tasks.c.body)))
    )
    for task in sorted(map(names.task, stored), key=lambda task: task.updated_at):
        connection.execute(tasks.delete().where(tasks.c.ref == task.ref))
        insert_task(connection, task)

    is_channel = options.c.kind == "channel"
    for key, body in connection.execute(sa.select(*options.c["id", "body"]).where(is_channel, naming(options))).all():
        channel = ChannelOptions.model_validate_json(body)
        kept = {name: new.get(name, name) for name in channel.repositories if name not in unbound}
        binders = {kept[name]: user for name, user in channel.bound_while_public.items() if name in kept}
        bound = {"repositories": tuple(dict.fromkeys(kept.values())), "bound_while_public": binders}
        body = channel.model_copy(update=bound).model_dump_json(exclude_defaults=True)
        connection.execute(options.update().where(is_channel, options.c.id == key).values(body=body))
