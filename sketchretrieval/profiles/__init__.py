"""A user's choices, their file format and its migrations."""
