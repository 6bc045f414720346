"""What the kinds with classes share."""
