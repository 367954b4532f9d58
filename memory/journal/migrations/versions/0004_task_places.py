"""A place can hold tasks and no episode, so the list of places looks at tasks too."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_index("ix_tasks_place", "tasks", ["place"])
