"""Alembic's entry point. `Database.migrate` supplies the connection."""

from alembic import context

context.configure(context.config.attributes["connection"], version_table=context.config.attributes["history"])
context.run_migrations()
