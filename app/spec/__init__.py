"""The benchmark file, and the submission that it asks for."""
