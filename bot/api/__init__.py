"""The same memory for other programs: six operations, served as HTTP routes and as MCP tools."""
