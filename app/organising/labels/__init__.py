"""Loading and fixing gold labels."""
