"""A text of any length for each row."""
