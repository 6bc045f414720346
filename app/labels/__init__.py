"""From a dataset's files to each task's checked labels. Start at loading.py."""
