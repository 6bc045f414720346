"""Boards and entries as files."""
