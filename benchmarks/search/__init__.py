"""Speed at scale."""
