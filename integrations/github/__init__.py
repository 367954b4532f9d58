"""GitHub, as Daybook reads it."""

from integrations.github.client import GitHub
from integrations.github.errors import GitHubError
from integrations.github.values import (
    Account,
    Change,
    Comment,
    Details,
    File,
    Installation,
    Item,
    Listed,
    Pull,
    Repository,
    Status,
)

__all__ = [
    "Account",
    "Change",
    "Comment",
    "Details",
    "File",
    "GitHub",
    "GitHubError",
    "Installation",
    "Item",
    "Listed",
    "Pull",
    "Repository",
    "Status",
]
