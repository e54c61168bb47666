"""Folders -> parts -> the stored index, and the worker processes that build it."""
