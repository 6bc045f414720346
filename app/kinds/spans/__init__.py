"""Stretches of characters in each row's text."""
