"""Memory in and out as files: notes, Slack exports, backups and the picture."""
