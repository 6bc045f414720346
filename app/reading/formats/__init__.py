"""From a file's bytes to a table, with a module for each format. Start at any_file.py."""
