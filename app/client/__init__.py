"""The Python API, and the connection to a site."""
