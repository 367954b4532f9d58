"""SQLite or PostgreSQL: connections, transactions and locks."""
