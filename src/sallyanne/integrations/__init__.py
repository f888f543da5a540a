"""Other people's tools: an MCP server, Inspect tasks and lm-evaluation-harness."""
