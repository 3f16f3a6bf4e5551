"""Finding credentials in text, and keeping them from going any further."""
