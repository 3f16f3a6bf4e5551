"""`okf mcp --http`. Only that command imports this package, which needs the MCP SDK."""
