"""Entities, the links that facts make between them, and their pages."""
