"""A benchmark's file: drafting it, and changing it."""
