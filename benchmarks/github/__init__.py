"""What Daybook costs GitHub, and how fast it reads a repository."""
