"""The bundles beyond the project's own: user, local and shared."""
