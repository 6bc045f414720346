"""Moving in from CodaLab and Codabench. Start at importing.py."""
