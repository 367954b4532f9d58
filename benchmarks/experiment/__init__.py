"""A fictional team's twelve weeks, and four ways to build a context from them."""
