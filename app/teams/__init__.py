"""Joining, leaving and merging teams. Each act can say beforehand what it will do."""
