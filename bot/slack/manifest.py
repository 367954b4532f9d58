"""The scopes and events that `manifest.yml` asks for. The sandbox grants these and no others."""

import json
from pathlib import Path
from urllib.parse import quote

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


def new_app_link() -> str:
    """Opens Slack's page for making an app, with the manifest filled in."""
    manifest = json.dumps(_MANIFEST, ensure_ascii=False, separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(manifest, safe='')}"
