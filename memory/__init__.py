"""A temporal memory that knows nothing of Slack or GitHub.

`memory.memory.Memory` is its front door. It is not imported here, so that the pure domain stays free of
the database and the graph.
"""
