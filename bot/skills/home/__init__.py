"""App Home, and the commands that show a part of it."""
