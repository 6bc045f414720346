"""The baselines, and training."""
