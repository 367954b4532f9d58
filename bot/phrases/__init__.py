"""The exact commands and plain wordings that work with no model."""
