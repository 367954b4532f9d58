"""The write line: a message is journaled, waits for its conversation to pause, and is read."""
