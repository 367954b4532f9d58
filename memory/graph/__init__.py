"""The one Graphiti adapter. The graph is an index: all of it can be rebuilt from the journal."""

import os

from memory.graph.deferred import defer

# Both are read as Graphiti is imported. It would otherwise load any `.env` that lies above site-packages.
os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
os.environ["PYTHON_DOTENV_DISABLED"] = "1"

defer("neo4j")
defer("graphiti_core")
defer("graphiti_core.driver")
defer("graphiti_core.embedder", "client")
defer("graphiti_core.cross_encoder", "client")
defer("graphiti_core.llm_client", "client", "config", "errors")


class GraphError(Exception):
    """The graph could not be read or written. The message holds no query, and so nobody's words."""


class GraphRefusedError(GraphError):
    """The server is up, and would not run one query."""
