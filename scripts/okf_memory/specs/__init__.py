"""Specs and tasks, and how far along each is."""
