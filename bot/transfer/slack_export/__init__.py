"""A team's past: reading a Slack export, importing it, and learning from it."""
