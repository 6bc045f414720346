"""The report on a contest: which systems differ, how, and what looks wrong. See `report.py`."""
