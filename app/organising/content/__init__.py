"""Data files and announcements."""
