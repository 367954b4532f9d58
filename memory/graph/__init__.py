"""The one Graphiti adapter. The graph is an index: all of it can be rebuilt from the journal."""

import os

# Both are read as Graphiti is imported. It would otherwise load any `.env` that lies above site-packages.
os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
os.environ["PYTHON_DOTENV_DISABLED"] = "1"


class GraphError(Exception):
    """The graph could not be read or written. The message holds no query, and so nobody's words."""


class GraphRefusedError(GraphError):
    """The server is up, and would not run one query."""
