"""Bringing existing notes into a bundle."""
