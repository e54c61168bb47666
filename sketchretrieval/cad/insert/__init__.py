"""Putting an indexed part into a document."""
