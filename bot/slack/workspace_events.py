"""Changes to the workspace: its people, its channels and Daybook's own token. Slack tells only one replica of each."""

from slack_sdk.errors import SlackApiError

from bot.core.store.channel_ids import former_ids, move_channel
from bot.core.store.presence import Presence
from bot.services import Services
from bot.slack.connection import Slack, cause_of
from bot.slack.messages import Messages, Payload
from integrations.slack.directory import SlackDirectory

EVENTS = (
    "user_change|team_join|member_(joined|left)_channel|(channel|group)_(left|deleted)|channel_(un)?shared"
    "|channel_id_changed|tokens_revoked|app_uninstalled"
)
_DEAD = frozenset({"invalid_auth", "token_revoked", "token_expired", "account_inactive"})


class WorkspaceEvents:
    def __init__(self, services: Services, slack: Slack, directory: SlackDirectory, messages: Messages) -> None:
        self._services, self._slack, self._directory = services, slack, directory
        self._messages, self._followed = messages, Presence()

    async def heard(self, event: Payload) -> None:
        services = self._services
        match event["type"]:
            case "tokens_revoked" | "app_uninstalled":
                services.jobs.start("token")  # the token that is gone may be someone else's
            case "user_change" | "team_join":
                if event["user"].get("deleted"):
                    await services.deactivate(event["user"]["id"])
                if self._directory.user_changed(event["user"]):
                    await self._tell("people_changes")
            case name:
                if name in ("channel_left", "group_left"):  # a new invitation is no new consent
                    await services.channels.set(event["channel"], listen=False, round=None)
                elif name == "channel_id_changed":
                    database = services.memory.journal.database
                    old, new, at = event["old_channel_id"], event["new_channel_id"], float(event["event_ts"])
                    await database.transact(move_channel, old, new, at)
                    self._messages.former_ids = await former_ids(database)
                    services.jobs.start("index")
                self._directory.places_changed()
                await self._tell("directory_changes")

    async def start(self) -> None:
        self._followed = await self._services.presence.get("")
        self._messages.former_ids = await former_ids(self._services.memory.journal.database)
        self._services.jobs.start("people")

    async def follow(self, presence: Presence) -> None:
        """What the other replicas were told."""
        before, self._followed = self._followed, presence
        if presence.people_changes != before.people_changes:
            self._directory.changed()
            self._services.jobs.start("people")
        if presence.directory_changes != before.directory_changes:
            self._directory.places_changed()
            self._messages.former_ids = await former_ids(self._services.memory.journal.database)

    async def load_people(self, _: str) -> None:
        """Ahead of their messages, whose acks wait for no call to Slack."""
        await self._directory.everyone()
        await self._directory.channels()

    async def check_token(self, _: str) -> None:
        refused = None
        try:
            await self._slack.client.auth_test()
        except SlackApiError as error:
            if (refused := cause_of(error)) not in _DEAD:
                return
        await self._services.presence.set("", token_refused=refused)
        if refused:
            self._services.jobs.start("beat")

    async def _tell(self, counter: str) -> None:
        await self._services.presence.update("", lambda old: {counter: getattr(old, counter) + 1})
        self._followed = self._followed.model_copy(update={counter: getattr(self._followed, counter) + 1})
