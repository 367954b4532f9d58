"""What an export says of access enters the roster. The newest evidence holds, and of two as new, the narrower."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from bot.core.places import channel_of
from bot.core.store.options import Options
from bot.core.store.roster import Conversation, Listed, Member, Roster, Workspace
from bot.transfer.slack_export.export import Export
from integrations.slack.directory import Directory
from memory.domain.episodes import Role
from memory.memory import Memory


async def update_roster(memory: Memory, directory: Directory, export: Export, new_ids: Mapping[str, str]) -> None:
    """`new_ids` has the present id of each channel whose id has changed."""
    roster, as_of = Roster(memory.journal.database), export.as_of
    undated = await _last_heard(memory)
    # That an export does not list someone says nothing against one that does.
    strangers = {user for found in export.conversations.values() for user in found.members}
    members = {user: Member(profile=export.profile(user), as_of=0) for user in strangers}
    members |= {user: Member(profile=export.profile(user), as_of=as_of) for user in export.people}
    conversations = {}
    for key, found in export.conversations.items():
        if found.channel and key in new_ids:  # only a private channel gets a new id
            found = found.model_copy(update={"channel": replace(found.channel, id=new_ids[key], public=False)})
        conversations[new_ids.get(key, key)] = found.model_copy(update={"as_of": as_of})
    if not isinstance(directory, Roster):
        for key, channel in (await directory.channels()).items():
            if key in conversations and not channel.public:
                present, now = await directory.members(key), memory.clock().timestamp()
                conversations[key] = Conversation(channel=channel, members=present, as_of=now)
    # The order keeps a run that is cut short from showing more than a whole one would.
    workspaces = {key: found.model_copy(update={"as_of": as_of}) for key, found in export.workspaces.items()}
    await _merge(roster.workspaces, workspaces, undated, _narrower_workspace)
    for key, found in (await roster.conversations.all()).items():
        if found.as_of is None and key not in conversations and len(workspaces) == 1 and as_of > undated:
            await roster.conversations.set(key, workspace=next(iter(workspaces)), as_of=undated)
    await _merge(roster.conversations, conversations, undated, _narrower_conversation)
    await _merge(roster.users, members, undated, _narrower_member)


async def _last_heard(memory: Memory) -> float:
    """An entry with no date may be as new as the newest message of a channel."""
    channels = [place for place in await memory.journal.places() if channel_of(place)]
    last = await (await memory.everywhere()).episodes(places=channels, roles=[Role.STATEMENT], newest=1)
    return last[0].said_at.timestamp() if last else 0


async def _merge[T: Listed](
    store: Options[T], listed: Mapping[str, T], undated: float, narrower: Callable[[T, T], dict[str, object]]
) -> None:
    stored = await store.all()
    for key, new in listed.items():
        old, at = stored.get(key), new.as_of or 0
        if old is None or at > (since := undated if old.as_of is None else old.as_of):
            await store.set(key, **dict(new))
        elif (at == since or (old.as_of is None and at)) and old != new:
            await store.set(key, **narrower(old, new), as_of=since)


def _narrower_member(old: Member, new: Member) -> dict[str, object]:
    if not (old.profile and new.profile):
        return {}
    return {
        "profile": replace(
            new.profile,
            outsider=old.profile.outsider or new.profile.outsider,
            deactivated=old.profile.deactivated or new.profile.deactivated,
            admin=old.profile.admin and new.profile.admin,
        )
    }


def _narrower_conversation(old: Conversation, new: Conversation) -> dict[str, object]:
    """Who had joined a channel while it was public says nothing of who is in it as a private one."""
    private = [one for one in (old, new) if not (one.channel and one.channel.public)] or [old, new]
    last = private[-1]
    return {"channel": last.channel, "members": private[0].members & last.members, "workspace": new.workspace}


def _narrower_workspace(old: Workspace, new: Workspace) -> dict[str, object]:
    limits = [one.members for one in (old, new) if one.members is not None]
    return {"public": old.public & new.public, "members": limits[0] & limits[-1] if limits else None}
