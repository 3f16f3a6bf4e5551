"""Which rules govern a file, and what only a person may change."""
