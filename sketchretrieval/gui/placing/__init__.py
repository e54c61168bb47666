"""Putting a match into the user's document."""
