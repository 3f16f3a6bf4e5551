"""Typed links between concepts, their vocabulary, and what follows from them."""
