"""Where work runs: uploads in a pool of processes, and what outlives a request as a job."""
