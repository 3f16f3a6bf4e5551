"""What happened to a bundle, from its log and from git."""
