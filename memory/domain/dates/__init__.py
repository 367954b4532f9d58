"""Reads dates and periods from Korean and English text, and abstains rather than guess."""

from memory.domain.dates.reading import find_dates, read_range, vague_words
from memory.domain.dates.when import Lean, When

__all__ = ["Lean", "When", "find_dates", "read_range", "vague_words"]
