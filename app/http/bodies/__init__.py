"""Receiving the bodies of requests."""
