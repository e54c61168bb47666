"""Rebuilding one feature of a part on the user's own Body."""
