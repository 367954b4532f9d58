"""The work log, and reports that are made from it."""
