"""The page about one match."""
