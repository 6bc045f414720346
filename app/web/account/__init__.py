"""A person's own pages, and the ways in."""
