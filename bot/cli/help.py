"""`daybook --help`: the commands in groups, each with its whole description."""

from typing import Any

from typer.core import TyperGroup

GROUPS = {
    "Start": ("init", "doctor", "serve", "demo"),
    "Ask": ("ask", "chat", "query", "about", "path", "summary", "context", "viz"),
    "Your work": ("plan", "worklog", "review"),
    "Bring in": ("ingest", "import", "learn"),
    "Connect": ("mcp", "token", "link"),
    "Operate": ("status", "retry", "backup", "restore", "reindex", "export"),
    "Test": ("replay", "eval"),
}


class Grouped(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), self.commands[name].help) for name in names])
