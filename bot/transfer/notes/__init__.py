"""Markdown notes: the model proposes, the validator checks, and a person says yes."""
