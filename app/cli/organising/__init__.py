"""The commands of organisers and admins."""
