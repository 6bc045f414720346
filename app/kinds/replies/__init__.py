"""A language model's replies, for the kinds `text` and `classification`. Start at keys.py."""
