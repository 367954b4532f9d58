"""The stand-in's GraphQL endpoint."""
