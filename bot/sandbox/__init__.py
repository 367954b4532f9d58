"""Slack and GitHub on loopback, for the demo, replay scripts and the tests."""
