"""One module for each kind of task, and the contract that they share. Start at contract.py."""
