"""The read line: a request gets its viewer, its skill and its one reply."""
