"""A local stand-in for GitHub's REST and GraphQL APIs."""

from bot.sandbox.github.diffs import files_of
from bot.sandbox.github.server import GitHubSandbox

__all__ = ["GitHubSandbox", "files_of"]
