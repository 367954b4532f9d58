"""Measurements of Daybook on public data."""
