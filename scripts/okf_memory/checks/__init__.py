"""Running the checks of rules. `engine` is the way in, and docs/checks.md has the semantics."""
