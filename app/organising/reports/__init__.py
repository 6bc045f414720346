"""A hosted phase's report: what it is made from, the job that makes it, and who reads it."""
