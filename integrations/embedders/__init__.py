"""The embedders, local and remote."""
