"""Clients for outside services: GitHub, Slack's directory, the model and the embedder."""
