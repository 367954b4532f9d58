"""Replay scripts: played through the real app, against the sandbox, on a virtual clock."""
