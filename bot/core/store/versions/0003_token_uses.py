"""Release 0.1 noted no use of an API token, so each counts as used now."""

import json
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    connection, update = op.get_bind(), sa.text("UPDATE options SET body = :body WHERE kind = 'person' AND id = :id")
    for key, body in connection.execute(sa.text("SELECT id, body FROM options WHERE kind = 'person'")).all():
        if tokens := (own := json.loads(body)).get("tokens"):
            own["tokens"] = dict.fromkeys(tokens, datetime.now(UTC).isoformat())
            connection.execute(update, {"id": key, "body": json.dumps(own)})
