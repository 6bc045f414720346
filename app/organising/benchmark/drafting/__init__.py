"""A benchmark file, drafted from labels. All guessing about a task is done here."""
