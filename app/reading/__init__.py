"""From bytes to tables, and from tables to predictions and labels. Start at formats.py."""
