"""What a model call may cost, and how many may run."""
