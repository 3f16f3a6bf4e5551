"""Giving concepts back: one in full, the brief, and quotations for a model."""
