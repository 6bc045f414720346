"""Looks for hidden labels in a data file."""
