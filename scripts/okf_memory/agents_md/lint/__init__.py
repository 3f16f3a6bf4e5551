"""What makes an AGENTS.md fail in practice. docs/agents-md.md lists the rules."""
