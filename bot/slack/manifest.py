"""The scopes and events that `manifest.yml` asks for. The sandbox grants these and no others."""

from pathlib import Path

import yaml

_MANIFEST = yaml.safe_load(Path(__file__).with_suffix(".yml").read_text("utf-8"))
SCOPES = frozenset[str](_MANIFEST["oauth_config"]["scopes"]["bot"])
AGENT_SCOPE = "assistant:write"
FILES_SCOPE, REACTIONS_SCOPE = "files:read", "reactions:read"
OPTIONAL_SCOPES = {
    AGENT_SCOPE: "replies are not streamed",
    FILES_SCOPE: "files are not read",
    REACTIONS_SCOPE: "reactions are not heard",
}
"""Each with what is lost without it."""
EVENTS = frozenset[str](_MANIFEST["settings"]["event_subscriptions"]["bot_events"])
COMMANDS = frozenset[str](command["command"] for command in _MANIFEST["features"]["slash_commands"])
