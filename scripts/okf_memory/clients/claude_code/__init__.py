"""Claude Code: its settings, its hook payloads and replies, and where it keeps its own files."""
