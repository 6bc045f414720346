"""What organisers do with entries, up to the reveal and the export."""
