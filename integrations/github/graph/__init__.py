"""What Daybook asks over GraphQL, where one query serves many repositories or items."""
