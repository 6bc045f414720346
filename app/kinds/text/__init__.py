"""A short text for each row."""
