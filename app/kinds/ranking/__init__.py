"""Documents in order for each query."""
