"""Whether the code has changed since a concept was last checked against it."""
