"""Organisers' own scorers: their versions, and the jobs that run them."""
