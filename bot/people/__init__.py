"""What is a person's own: consent, erasure, preferences, tokens and their GitHub link."""
