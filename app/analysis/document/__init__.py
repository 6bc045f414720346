"""The findings as sections, tables and figures, and those as files."""
