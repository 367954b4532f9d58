"""Encodes what a person types as Slack's message text."""

import html
import re
from collections.abc import Mapping


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def encode(typed: str, mentions: Mapping[str, str]) -> str:
    """`mentions` maps a lower-case "@name", "<@id>" or "#name" to its markup."""
    names = "|".join(map(re.escape, sorted(mentions, key=len, reverse=True)))
    # Word boundaries are ASCII only, since a Korean particle follows a name with no space.
    pattern = rf"(?P<url>https?://[^\s<>]*[^\s<>.,;:!?)'\"])|<@\w+>|(?<!(?a:[\w.]))(?:{names})(?!(?a:[\w-]))|[&<>]"

    def replace(match: re.Match[str]) -> str:
        if match["url"]:
            return f"<{escape(match[0])}>"
        return mentions.get(match[0].lower(), escape(match[0]))

    return re.sub(pattern, replace, typed, flags=re.IGNORECASE)
