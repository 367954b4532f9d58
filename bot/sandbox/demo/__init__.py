"""The demo: a story, and what a model answered when it was played."""
