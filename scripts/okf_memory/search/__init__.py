"""Finding concepts by words, by path or by field."""
