"""AGENTS.md: our managed block in it, its lint, and the client files that lead to it."""
