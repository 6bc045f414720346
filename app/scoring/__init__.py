"""Pure: grading, intervals and comparisons, for any kind of task."""
