"""What can be asked of okf. The command line, batches and MCP share these types."""
