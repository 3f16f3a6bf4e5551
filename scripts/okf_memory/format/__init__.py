"""Concepts, links, indexes, logs and bookkeeping files as text. Nothing here does any I/O."""
