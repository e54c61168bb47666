"""Changing the dimensions of a part before it is inserted, and giving a solid a history."""
