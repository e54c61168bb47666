"""Descriptors -> ranking: fusion, re-ranking and what is learned about a user."""
