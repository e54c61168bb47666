"""The index on disk, and all of its SQL."""
