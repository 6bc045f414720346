"""Simple models, trained on a download, that write a valid submission."""
