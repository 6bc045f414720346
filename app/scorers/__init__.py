"""Runs organisers' own scorers, in a sandbox. Start at session.py."""
