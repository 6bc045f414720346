"""The contract of a kind of task, and a folder for each kind. Start at contract.py."""
