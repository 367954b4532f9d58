"""A picture of one person's view of memory, as a single HTML file."""
