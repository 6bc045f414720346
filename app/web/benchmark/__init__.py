"""A benchmark's public pages."""
