"""Any JSON value for each row."""
