"""What every other package uses: refusals, text, settings, and a file's rows in memory."""
