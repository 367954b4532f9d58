"""Each command's work."""
