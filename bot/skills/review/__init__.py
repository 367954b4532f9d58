"""A review of a pull request, and the buttons under it."""
