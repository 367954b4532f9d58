"""Slack: thin listeners, and the one renderer from a Reply to Block Kit."""
