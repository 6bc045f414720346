"""The pages on which entries are sent, shown and edited."""
