"""A set of classes for each row."""
