"""Alembic's entry point. `migrating.migrate` supplies the connection."""

from alembic import context

given = context.config.attributes
context.configure(given["connection"], version_table=given["history"], version_table_schema=given["schema"])
context.run_migrations()
