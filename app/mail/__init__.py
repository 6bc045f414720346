"""The outbox, and talking to a mail server."""
