"""Whole files, which an organiser's scoring program scores."""
