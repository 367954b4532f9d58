"""Settings, the GitHub link, consent and forgetting."""
