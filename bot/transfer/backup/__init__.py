"""Backup and restore. The graph and the queue are left out, since the journal rebuilds both."""
