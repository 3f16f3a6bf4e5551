"""Running git, and reading what it knows of branches, worktrees and ignored files."""
