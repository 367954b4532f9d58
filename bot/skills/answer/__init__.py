"""Questions: the answer, its reasons, and feedback on it."""
