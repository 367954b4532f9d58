"""Daybook under load."""
