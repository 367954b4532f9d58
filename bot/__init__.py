"""The application: Slack, the skills, background work and the terminal."""
