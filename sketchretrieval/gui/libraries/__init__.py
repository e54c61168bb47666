"""Choosing, indexing and watching the libraries."""
