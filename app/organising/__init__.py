"""The organiser's acts."""
