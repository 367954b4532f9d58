"""GitHub on the write line: what changed there becomes tasks and episodes."""
