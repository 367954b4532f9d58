"""GitHub, as Daybook reads it."""

from integrations.github.client import GitHub
from integrations.github.errors import GitHubError
from integrations.github.values import Account, Change, Comment, File, Installation, Item, Pull, Repository

__all__ = [
    "Account",
    "Change",
    "Comment",
    "File",
    "GitHub",
    "GitHubError",
    "Installation",
    "Item",
    "Pull",
    "Repository",
]
